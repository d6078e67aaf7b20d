"""A pinhole camera's picture of a landscape, with true perspective and parallax.

Along each azimuth the terrain is sampled outward, keeping the highest angle so far. That rising curve gives
the distance at which any ray of that azimuth meets the ground, and what it hides.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from waylight.arrays import Array, Random
from waylight.places import EARTH_RADIUS_M
from waylight.vision.camera import Camera, body_from_pixel, half_extent
from waylight_sim.land.landscape import Landscape

FARTHEST_M = 25_000.0
STEP = 1.016  # between distances
MAX_AZIMUTHS = 720
DAY_SKY = np.array([235, 205, 175], np.float32)
NIGHT_SKY = np.array([24, 19, 18], np.float32)
MOONLIGHT = 0.09
LAMP_REACH_M = 6000.0  # where an ordinary lamp still lights one pixel as brightly as white


@dataclass(frozen=True, slots=True)
class Conditions:
    night: bool = False
    visibility_m: float = 20_000.0
    exposure: float = 1.0
    blur_px: float = 0.5
    noise: float = 2.0  # of 255


def random_conditions(random: Random, *, night: bool) -> Conditions:
    """One flight's air and camera settings."""
    visibility_m, exposure, blur_px, noise = random.uniform([12_000, 0.75, 0.4, 1], [35_000, 1.15, 0.9, 3]).tolist()
    return Conditions(night, visibility_m, exposure, blur_px, noise)


@dataclass(frozen=True, slots=True)
class _Horizons:
    """The highest elevation so far, by azimuth and distance."""

    azimuths: Array  # radians from the camera's own
    distances_m: Array
    highest: Array

    def column(self, azimuth: Array) -> Array:
        steps = (azimuth - self.azimuths[0]) / (self.azimuths[1] - self.azimuths[0])
        columns: Array = np.rint(steps).astype(np.intp).clip(0, len(self.azimuths) - 1)
        return columns

    def distance_m(self, azimuth: Array, elevation: Array) -> Array:
        """Infinite for the sky."""
        column = self.column(azimuth)
        one_curve = (self.highest + 4.0 * np.arange(len(self.azimuths))[:, None]).ravel()  # angles span under 4
        keys = np.maximum(elevation, self.highest[column, 0]) + 4.0 * column
        distance = np.interp(keys.T, one_curve, np.tile(self.distances_m, len(self.azimuths))).T
        return np.where(elevation < self.highest[column, -1], distance, np.inf).astype(np.float32)


def photograph(
    landscape: Landscape,
    camera: Camera,
    size: tuple[int, int],
    position_m: Array,
    earth_from_camera: Array,
    conditions: Conditions,
    random: Random,
) -> Array:
    """Blue, green and red pixels. The position is north, east, and down from the ground below."""
    north_m, east_m, down_m = position_m.tolist()
    eye_m = np.array([north_m, east_m, landscape.ground_m(north_m, east_m) - down_m], np.float32)
    across = half_extent(camera.horizontal_fov_deg)
    pixel = 2 * across / size[0]
    rays = earth_from_camera @ body_from_pixel(camera.facing, size, (across, across * size[1] / size[0]))
    columns, rows = np.arange(size[0], dtype=np.float32), np.arange(size[1], dtype=np.float32)[:, None]
    north, east, down = (a * columns + b * rows + c for a, b, c in rays.tolist())
    flat = np.sqrt(north**2 + east**2) + 1e-6
    facing = complex(*earth_from_camera[:2, 0])
    azimuth, elevation = _azimuth(north, east, facing), np.arctan2(-down, flat)

    horizons = _horizons(landscape, eye_m, np.angle(facing), azimuth, elevation, pixel, -down_m)
    distance_m = horizons.distance_m(azimuth, elevation)
    reach = np.minimum(distance_m, FARTHEST_M) / flat
    footprint_m = reach * (1.5 * pixel)
    colours = landscape.colours_at(north_m + reach * north, east_m + reach * east, footprint_m)
    clear = np.exp(distance_m * (-1.5 / conditions.visibility_m))[..., None]
    sky = NIGHT_SKY if conditions.night else DAY_SKY
    air = np.where(np.isinf(distance_m), np.float32(1), np.float32(0.85))[..., None] * sky
    image = air + clear * (colours * np.float32(MOONLIGHT if conditions.night else 1) - air)
    if conditions.night:
        image += _lamps(landscape, eye_m, facing, horizons, np.linalg.inv(rays), size, conditions)
    image = cv2.GaussianBlur(image, (5, 5), conditions.blur_px) * conditions.exposure
    image += conditions.noise * random.standard_normal(image.shape[:2], np.float32)[..., None]
    pixels: Array = image.clip(0, 255).astype(np.uint8)
    return pixels


def _azimuth(north: Array, east: Array, facing: complex) -> Array:
    turned: Array = np.arctan2(east * facing.real - north * facing.imag, north * facing.real + east * facing.imag)
    return turned


def _horizons(
    landscape: Landscape, eye_m: Array, heading: float, azimuth: Array, elevation: Array, pixel: float, height_m: float
) -> _Horizons:
    count = min(MAX_AZIMUTHS, 2 + round(float(np.ptp(azimuth)) / pixel))
    azimuths = np.linspace(azimuth.min(), azimuth.max(), count, dtype=np.float32)
    nearest_m = max(0.3 * height_m / np.tan(np.clip(-elevation.min(), 0.1, 1.55)), 0.5)
    farthest_m = min(5 * height_m / np.tan(max(-elevation.max(), 1e-3)), FARTHEST_M)
    distances_m = np.geomspace(
        nearest_m, farthest_m, round(np.log(farthest_m / nearest_m) / np.log(STEP)), dtype=np.float32
    )
    bearings = (azimuths + np.float32(heading))[:, None]
    north_m, east_m = eye_m[0] + np.cos(bearings) * distances_m, eye_m[1] + np.sin(bearings) * distances_m
    rise_m = landscape.heights_at(north_m, east_m) - eye_m[2] - distances_m**2 / (2 * EARTH_RADIUS_M)
    angles = np.where(landscape.covers(north_m, east_m), np.arctan2(rise_m, distances_m), np.float32(-1.6))
    return _Horizons(azimuths, distances_m, np.maximum.accumulate(angles, axis=1))


def _lamps(
    landscape: Landscape,
    eye_m: Array,
    facing: complex,
    horizons: _Horizons,
    pixel_from_ray: Array,
    size: tuple[int, int],
    conditions: Conditions,
) -> Array:
    """Every lamp that no hill hides, with a halo, on the camera's tone curve."""
    offsets_m = landscape.lights_m - eye_m
    offsets_m[:, 2] -= (offsets_m[:, 0] ** 2 + offsets_m[:, 1] ** 2) / (2 * EARTH_RADIUS_M)
    x, y, depth = pixel_from_ray @ (offsets_m * [1, 1, -1]).T
    shown = np.flatnonzero((x > 0) & (x < (size[0] - 1) * depth) & (y > 0) & (y < (size[1] - 1) * depth))
    north_m, east_m, rise_m = offsets_m[shown].T
    flat_m = np.hypot(north_m, east_m)
    before = (np.searchsorted(horizons.distances_m, flat_m) - 3).clip(0, len(horizons.distances_m) - 1)
    seen = np.arctan2(rise_m, flat_m) > horizons.highest[horizons.column(_azimuth(north_m, east_m, facing)), before]
    range_m = np.hypot(flat_m, rise_m)
    power = seen * (LAMP_REACH_M / range_m) ** 2 * np.exp(-1.5 * range_m / conditions.visibility_m)
    pixels = np.rint(y[shown] / depth[shown]).astype(int) * size[0] + np.rint(x[shown] / depth[shown]).astype(int)
    light: Array = np.zeros((size[0] * size[1], 3), np.float32)
    np.add.at(light, pixels, (np.minimum(power, 30)[:, None] * landscape.light_colours[shown]).astype(np.float32))
    light = light.reshape(size[1], size[0], 3)
    halo = cv2.blur(cv2.blur(light, (7, 7)), (7, 7))
    glow: Array = 120 * np.sqrt(np.maximum(cv2.GaussianBlur(light, (3, 3), 0.6) + 0.03 * halo, 0))
    return glow
