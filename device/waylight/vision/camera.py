"""A pinhole camera and how it is mounted."""

import math
from typing import Annotated, Literal, TypeAlias

import msgspec
import numpy as np

from waylight.arrays import Array

FORMAT = 1

Facing: TypeAlias = Literal["forward", "down"]

# The optical frame is image right, image down, and along the lens.
_BODY_FROM_OPTICAL = {
    "forward": np.array([[0.0, 0, 1], [1, 0, 0], [0, 1, 0]]),
    "down": np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]]),
}


def half_extent(fov_deg: float) -> float:
    """Half the width of a field of view, at unit distance."""
    return math.tan(math.radians(fov_deg) / 2)


def body_from_pixel(facing: Facing, size: tuple[int, int], extent: tuple[float, float]) -> Array:
    """From (column, row, 1) to a ray, for an image of this (width, height) and these half extents."""
    (width, height), (across, down) = size, extent
    optical_from_pixel = [
        [2 * across / width, 0, across * (1 / width - 1)],
        [0, 2 * down / height, down * (1 / height - 1)],
        [0, 0, 1],
    ]
    rays: Array = _BODY_FROM_OPTICAL[facing] @ optical_from_pixel
    return rays


class Camera(msgspec.Struct, frozen=True):
    horizontal_fov_deg: Annotated[float, msgspec.Meta(ge=10, le=160)]
    facing: Facing
    aspect_ratio: Annotated[float, msgspec.Meta(ge=0.3, le=4)] = 4 / 3  # used only where there is no picture to show it
    format: int = FORMAT

    def extent(self, image: Array | None = None) -> tuple[float, float]:
        """Half the width and height of the field at unit distance. Pixels are square."""
        across = half_extent(self.horizontal_fov_deg)
        return across, across / (self.aspect_ratio if image is None else image.shape[1] / image.shape[0])
