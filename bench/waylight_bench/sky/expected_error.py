"""The error that a rig's geometry allows, with no network to train.

The pattern fit starts at the true heading, on sensors with the small flaws that calibration leaves.
"""

from collections.abc import Callable

import numpy as np

from waylight.angles import as_bearing
from waylight.arrays import Array, Random
from waylight.geometry import direction, earth_from_body
from waylight.sky.receptors import Receptors
from waylight.sky.rig import Rig
from waylight_sim.faults import flawed_rig
from waylight_sim.sensor import digitize, diode_light
from waylight_sim.sky import light_on_units
from waylight_sim.weather import Weather, random_weather
from waylight_train.calibration.headings import solve_headings
from waylight_train.calibration.scans import Scans

SKIES_A_SENSOR = 30
GAIN_ERROR = 0.01
BLIND_DEG = 30.0


def leaning(tilt_deg: float, count: int, random: Random) -> Array:
    """Pitch and roll for this tilt, in random directions."""
    toward = random.uniform(0, 2 * np.pi, count)
    return np.column_stack([tilt_deg * np.cos(toward), tilt_deg * np.sin(toward)])


def expected_errors(
    rig: Rig,
    sun_range_deg: tuple[float, float],
    tilt_deg: float,
    skies: int,
    weather: Callable[[Random, int], Weather] = random_weather,
) -> Array:
    """The size of each error. Every rig meets the same skies, and its faulty channels stay left out."""
    design = rig.as_designed()
    reader = Receptors(design)
    working = Receptors(rig).working
    errors = []
    for seed in range(skies // SKIES_A_SENSOR):
        random = np.random.default_rng(seed)
        sun_deg = random.uniform([0, sun_range_deg[0]], [360, sun_range_deg[1]], (SKIES_A_SENSOR, 2))
        attitudes = np.array([earth_from_body(0, *lean) for lean in leaning(tilt_deg, SKIES_A_SENSOR, random)])
        air = weather(random, SKIES_A_SENSOR)
        built = Receptors(flawed_rig(design, GAIN_ERROR, random))
        light = light_on_units(built, attitudes, direction(*sun_deg.T), air, random)
        counts = np.where(working, digitize(built, diode_light(built, light, random), random), np.nan)
        solution = solve_headings(reader, Scans(counts, attitudes, sun_deg), -sun_deg[:, 0])
        size_deg = np.abs(as_bearing(solution.from_sun_deg + sun_deg[:, 0]))
        # A fit with nothing to go on stays where it began, which is no credit to the rig.
        errors.append(np.where(solution.fit.covariance[:, -1, -1] < BLIND_DEG**2, size_deg, BLIND_DEG))
    return np.concatenate(errors)
