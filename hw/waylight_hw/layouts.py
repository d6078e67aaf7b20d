"""Ways to arrange units: a ring of tilted tubes, and an insect's dorsal rim area."""

import numpy as np

from waylight.arrays import Array
from waylight.geometry import azimuth_elevation, direction
from waylight.sky.receptors import analyser
from waylight.sky.rig import Unit

INNER_ROW = 0.4  # of the outer ellipse


def ring(
    azimuths_deg: list[float], elevation_deg: float, acceptance_deg: float, polarizers_deg: list[float]
) -> list[Unit]:
    """Identical units, with their channels numbered one unit after another."""
    size = len(polarizers_deg)
    return [
        Unit(
            azimuth,
            elevation_deg,
            acceptance_deg,
            list(range(index * size, (index + 1) * size)),
            polarizers_deg,
        )
        for index, azimuth in enumerate(azimuths_deg)
    ]


def dorsal_rim(
    length_deg: float,
    width_deg: float,
    offset_deg: float,
    acceptance_deg: float,
    rows: int,
    per_row: int = 36,
) -> list[Unit]:
    """Two eyes, each with concentric ellipses of crossed pairs, centred `offset_deg` left and right of the zenith.

    The outer ellipse has these half axes, fore-and-aft and across, on the equidistant chart of the sky.
    Each pair's first polarizer is at right angles to its ellipse.
    """
    phase = np.linspace(0, 2 * np.pi, per_row, endpoint=False)
    units: list[Unit] = []
    for side in (-1, 1):
        for scale in np.linspace(1, INNER_ROW, rows):
            views, onward = (
                _from_chart(scale * length_deg * np.cos(at), side * (offset_deg + scale * width_deg * np.sin(at)))
                for at in (phase, phase + 1e-4)
            )
            azimuths, elevations = np.round(azimuth_elevation(views), 2)
            tangents = np.angle((analyser(azimuths, elevations) * (onward - views)).sum(axis=-1), deg=True)
            for azimuth, elevation, tangent in zip(azimuths % 360, elevations, tangents, strict=True):
                polarizers = [round(float(tangent + turn) % 180, 2) for turn in (90, 0)]
                channels = [2 * len(units), 2 * len(units) + 1]
                units.append(Unit(round(float(azimuth), 2), float(elevation), acceptance_deg, channels, polarizers))
    return units


def _from_chart(ahead_deg: Array, right_deg: Array) -> Array:
    return direction(np.degrees(np.arctan2(right_deg, ahead_deg)), 90 - np.hypot(ahead_deg, right_deg))
