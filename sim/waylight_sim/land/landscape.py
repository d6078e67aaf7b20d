"""Terrain, its colours and its lights. Maps are centred on the origin, with north up."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from waylight.arrays import Array
from waylight.places import Place

TEXTURE_LEVELS = 5


@dataclass(slots=True)
class Landscape:
    origin: Place
    size_m: tuple[float, float]  # north to south, and west to east
    heights_m: Array  # with buildings
    colours: Array  # blue, green and red; at any resolution
    lights_m: Array = field(default_factory=lambda: np.zeros((0, 3), np.float32))  # north, east and height
    light_colours: Array = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    _ground_m: Array = field(init=False)
    _atlas: Array = field(init=False)
    _level_columns: Array = field(init=False)

    def __post_init__(self) -> None:
        coarse = [max(2, round(side / 100)) for side in self.size_m[::-1]]
        self._ground_m = cv2.resize(self.heights_m, coarse, interpolation=cv2.INTER_AREA)
        levels = [self.colours]
        for _ in range(TEXTURE_LEVELS - 1):
            levels.append(cv2.pyrDown(levels[-1]))
        rows = len(self.colours)
        self._atlas = np.hstack([np.pad(level, ((0, rows - len(level)), (0, 1), (0, 0)), "edge") for level in levels])
        self._level_columns = np.cumsum([0] + [level.shape[1] + 1 for level in levels[:-1]]).astype(np.float32)

    def heights_at(self, north_m: Array, east_m: Array) -> Array:
        """For two-dimensional float32 arrays. Beyond the map, its edge goes on."""
        return self._sampled(self.heights_m, north_m, east_m)

    def ground_m(self, north_m: float, east_m: float) -> float:
        """The smoothed height that a vehicle follows."""
        return float(self._sampled(self._ground_m, *np.array([[[north_m]], [[east_m]]], np.float32))[0, 0])

    def colours_at(self, north_m: Array, east_m: Array, footprint_m: Array) -> Array:
        """Averaged over about the footprint, so that distant ground does not sparkle."""
        cell_m = self.size_m[0] / len(self.colours)
        level = np.log2(np.maximum(footprint_m / cell_m, 1)).clip(0, TEXTURE_LEVELS - 1).astype(np.intp)
        shrink = (0.5 ** np.arange(TEXTURE_LEVELS, dtype=np.float32))[level]
        columns, rows = self._pixels(self.colours, north_m, east_m)
        return cv2.remap(self._atlas, columns * shrink + self._level_columns[level], rows * shrink, cv2.INTER_LINEAR)

    def covers(self, north_m: Array, east_m: Array) -> Array:
        inside: Array = (np.abs(north_m) <= self.size_m[0] / 2) & (np.abs(east_m) <= self.size_m[1] / 2)
        return inside

    def _sampled(self, grid: Array, north_m: Array, east_m: Array) -> Array:
        return cv2.remap(grid, *self._pixels(grid, north_m, east_m), cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)

    def _pixels(self, grid: Array, north_m: Array, east_m: Array) -> tuple[Array, Array]:
        rows, columns = grid.shape[:2]
        return (
            ((0.5 + east_m / self.size_m[1]) * columns - 0.5).clip(0, columns - 1),
            ((0.5 - north_m / self.size_m[0]) * rows - 0.5).clip(0, rows - 1),
        )
