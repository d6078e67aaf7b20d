"""A fisheye lens that looks straight up, with the top of its picture toward the nose."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, Struct

from waylight.arrays import Array
from waylight.geometry import azimuth_elevation

FORMAT = 1


class Lens(Struct, frozen=True, forbid_unknown_fields=True):
    zenith_px: tuple[Annotated[float, Meta(ge=0, le=1e5)], Annotated[float, Meta(ge=0, le=1e5)]]  # column and row
    horizon_radius_px: Annotated[float, Meta(ge=10, le=1e5)]
    projection: Literal["equidistant", "equisolid", "stereographic"]
    format: int = FORMAT

    def pixels(self, rays: Array) -> tuple[Array, Array]:
        """The column and row of each ray. Seen from below, the vehicle's right is the picture's left."""
        azimuth, elevation = np.radians(azimuth_elevation(rays))
        half = (np.pi / 2 - elevation) / 2
        shares = {"equidistant": half * 4 / np.pi, "equisolid": np.sin(half) * 2**0.5, "stereographic": np.tan(half)}
        radius = self.horizon_radius_px * shares[self.projection]
        return self.zenith_px[0] - radius * np.sin(azimuth), self.zenith_px[1] - radius * np.cos(azimuth)
