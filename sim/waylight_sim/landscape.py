"""Seeded flat farmland under a line of hills, and what a camera sees of it."""

import cv2
import numpy as np

from waylight.arrays import Array, Random
from waylight.vision.camera import Camera, body_from_pixel, half_extent

SIDE_M = 2048  # a pixel a metre, centred on the origin; beyond that the land is mirrored
FIELDS = 420
HILLS_DISTANCE_M = 6000.0
VISIBILITY_M = 3000.0
SKY_BGR = np.array([235.0, 205.0, 175.0], np.float32)


class Landscape:
    def __init__(self, seed: int) -> None:
        random = np.random.default_rng(seed)
        self.ground = _fields(random)
        _add_roads_and_houses(self.ground, random)
        waves = np.arange(1, 60)
        phases = np.linspace(0, 2 * np.pi, 1440, endpoint=False)[:, None] * waves + random.uniform(0, 7, len(waves))
        self._hills_m = np.maximum(500 + 160 * np.sin(phases) @ waves**-0.8, 150)

    def photograph(self, camera: Camera, size: tuple[int, int], position_m: Array, earth_from_camera: Array) -> Array:
        """Blue, green and red pixels, from this far north, east and down."""
        across = half_extent(camera.horizontal_fov_deg)
        rays = earth_from_camera @ body_from_pixel(camera.facing, size, (across, across * size[1] / size[0]))
        columns, rows = np.arange(size[0], dtype=np.float32), np.arange(size[1], dtype=np.float32)[:, None]
        north, east, down = (a * columns + b * rows + c for a, b, c in rays.tolist())
        north_m, east_m, down_m = position_m.tolist()
        reach = -down_m / np.maximum(down, 1e-3)
        ground = cv2.remap(
            self.ground,
            (SIDE_M / 2 + east_m + reach * east).clip(-30_000, 30_000),
            (SIDE_M / 2 - north_m - reach * north).clip(-30_000, 30_000),
            cv2.INTER_LINEAR,
            borderMode=cv2.BORDER_REFLECT,
        )
        if camera.facing == "down":
            return ground
        flat = np.hypot(north, east)
        far = HILLS_DISTANCE_M / flat
        azimuth = np.arctan2(east_m + far * east, north_m + far * north)
        hills_m = self._hills_m[(azimuth / (2 * np.pi) * len(self._hills_m)).astype(int)]
        clear = np.exp(-reach * flat / VISIBILITY_M)[..., None]
        land = clear * ground + (1 - clear) * 0.7 * SKY_BGR
        return np.where((-down_m - far * down > hills_m)[..., None], SKY_BGR, land).astype(np.uint8)


def exposed(image: Array, random: Random) -> Array:
    """The image through a real camera: some other brightness, and noise."""
    noisy = image * np.float32(random.uniform(0.75, 1.1)) + 2 * random.standard_normal(image.shape, np.float32)
    pixels: Array = noisy.clip(0, 255).astype(np.uint8)
    return pixels


def _fields(random: Random) -> Array:
    """Each point belongs to the nearest farm, which has its own colour and furrows."""
    farms = np.ones((SIDE_M, SIDE_M), np.uint8)
    farms[tuple(random.integers(SIDE_M, size=(2, FIELDS)))] = 0
    farm: Array = cv2.distanceTransformWithLabels(farms, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)[1]
    colours = (
        random.uniform([40, 105, 55], [75, 125, 130], (FIELDS + 1, 3)) * random.uniform(0.7, 1.5, (FIELDS + 1, 1))
    ).astype(np.float32)
    furrows = (random.uniform(0.5, 1.3, FIELDS + 1) * np.exp(2j * np.pi * random.random(FIELDS + 1))).astype(
        np.complex64
    )
    steps = np.arange(SIDE_M, dtype=np.float32)
    shade = 1 + 0.07 * np.sin(furrows.real[farm] * steps + furrows.imag[farm] * steps[:, None])
    for grain_m in (4, 16):
        patches = random.standard_normal((SIDE_M // grain_m,) * 2, np.float32)
        shade += 0.04 * cv2.resize(patches, (SIDE_M, SIDE_M), interpolation=cv2.INTER_CUBIC)
    ground: Array = (colours[farm] * shade[..., None]).clip(0, 255).astype(np.uint8)
    return ground


def _add_roads_and_houses(ground: Array, random: Random) -> None:
    for _ in range(14):
        course = random.uniform(0, 2 * np.pi) + np.cumsum(random.normal(0, 0.15, 50))
        road = random.uniform(0, SIDE_M, 2) + np.cumsum(40 * np.column_stack([np.cos(course), np.sin(course)]), axis=0)
        cv2.polylines(ground, [road.astype(np.int32)], False, (165, 165, 170), 5, cv2.LINE_AA)
        for centre in road[random.random(len(road)) < 0.5]:
            house = (
                (centre + random.normal(0, 15, 2)).tolist(),
                random.uniform(8, 22, 2).tolist(),
                random.uniform(0, 90),
            )
            cv2.fillConvexPoly(ground, cv2.boxPoints(house).astype(np.int32), random.uniform(60, 240, 3).tolist())
    for column, row, radius in random.integers([0, 0, 2], [SIDE_M, SIDE_M, 7], (3000, 3)).tolist():
        cv2.circle(ground, (column, row), radius, (25, 65, 30), -1, cv2.LINE_AA)
