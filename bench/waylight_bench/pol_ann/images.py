"""Fisheye images of the degree and angle of polarization, laid out as the sky charts are."""

import numpy as np

from waylight.arrays import Array, Random
from waylight.geometry import UP, direction
from waylight.sky.receptors import analyser
from waylight.sky.skylight import neutral_points, polarization
from waylight_sim.sky import cover_rays
from waylight_sim.weather import Weather


def pixel_angles(size: int) -> tuple[Array, Array]:
    """Each pixel's azimuth and elevation; the corners lie under the horizon."""
    down, right = (np.indices((size, size)).reshape(2, -1) + 0.5) * 180 / size - 90
    return np.degrees(np.arctan2(right, -down)), 90 - np.hypot(right, down)


def polarization_images(sun_deg: Array, weather: Weather, size: int, random: Random) -> Array:
    """(Q + iU) / I against the local meridian, for each sky. Hidden sky and the ground are NaN."""
    angles = pixel_angles(size)
    points = neutral_points(direction(sun_deg[:, 0], sun_deg[:, 1]), UP, weather.wavelength_nm[:, None])
    pattern = -weather.degree[:, None] * polarization(*(point @ analyser(*angles).T for point in points))
    through, _ = cover_rays(weather.patch_centres, direction(*angles).T, weather, random)
    return np.where((through > 0) & (angles[1] > 0), pattern, np.nan).reshape(-1, size, size)


def degree_and_angle(images: Array) -> Array:
    """The CNNs' two input channels, with zero for what is hidden."""
    channels: Array = np.nan_to_num(np.stack([np.abs(images), np.angle(images) / np.pi], axis=-1)).astype(np.float32)
    return channels
