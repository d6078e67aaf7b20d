"""`waylight study rig-geometry`: which ring of 32 diodes gives the best heading.

Each ring is scored by the pattern fit alone, started at the true heading, so that no training run colours the result.
"""

import numpy as np
from rich import box
from rich.console import Console
from rich.table import Table

from waylight.angles import as_bearing
from waylight.geometry import direction, earth_from_body
from waylight.progress import progress
from waylight.sky.receptors import Receptors
from waylight.sky.rig import Rig
from waylight_hw.layouts import ring
from waylight_hw.presets import ADS131M08
from waylight_sim.faults import flawed_rig
from waylight_sim.sensor import digitize, diode_light
from waylight_sim.sky import light_on_units
from waylight_sim.weather import random_weather
from waylight_train.calibration.headings import solve_headings
from waylight_train.calibration.scans import Scans

SENSORS = 30
SKIES_A_SENSOR = 60
GAIN_ERROR = 0.01
FOUR_ANGLES = [0.0, 90.0, 45.0, 135.0]
CONDITIONS = [((5, 45), 0), ((60, 75), 0), ((5, 45), 30), ((60, 75), 30)]  # sun elevations, and tilt
CANDIDATES = [  # units, elevation, acceptance, polarizers
    *((8, elevation, 20, FOUR_ANGLES) for elevation in (25, 35, 45, 55, 65, 75)),
    *((8, 45, acceptance, FOUR_ANGLES) for acceptance in (10, 40, 60)),
    (16, 45, 20, [0.0, 90.0]),
    (16, 45, 20, [45.0, 135.0]),
    (10, 45, 20, [0.0, 60.0, 120.0]),
]


def rig_geometry() -> None:
    """Compare ring geometries in simulation."""
    conditions = [f"Sun {low}–{high}°, tilt {tilt}°" for (low, high), tilt in CONDITIONS]
    table = Table("Units", "View", "Cone", "Polarizers", *conditions, box=box.SIMPLE)
    table.title = "Heading error: median / 90th percentile, in degrees"
    for units, elevation, acceptance, polarizers in progress(CANDIDATES, "Rings", len(CANDIDATES)):
        rig = Rig(
            adc=ADS131M08,
            units=ring([360 * k / units for k in range(units)], elevation, acceptance, polarizers),
        )
        errors = ["{:.2f} / {:.2f}".format(*_errors(rig, *condition)) for condition in CONDITIONS]
        table.add_row(str(units), f"{elevation}°", f"{acceptance}°", " ".join(f"{p:.0f}" for p in polarizers), *errors)
    Console(width=130).print(table)


def _errors(rig: Rig, sun_range_deg: tuple[int, int], tilt_deg: float) -> list[float]:
    errors = []
    for seed in range(SENSORS):  # every ring meets the same skies
        random = np.random.default_rng(seed)
        sun_deg = random.uniform([0, sun_range_deg[0]], [360, sun_range_deg[1]], (SKIES_A_SENSOR, 2))
        leans = tilt_deg * np.exp(2j * np.pi * random.random(SKIES_A_SENSOR))
        attitudes = np.array([earth_from_body(0, lean.real, lean.imag) for lean in leans])
        weather = random_weather(random, SKIES_A_SENSOR)
        built = Receptors(flawed_rig(rig, GAIN_ERROR, random))
        light = light_on_units(built, attitudes, direction(*sun_deg.T), weather, random)
        scans = Scans(digitize(built, diode_light(built, light, random), random), attitudes, sun_deg)
        solution = solve_headings(Receptors(rig), scans, -sun_deg[:, 0])
        errors.append(np.abs(as_bearing(solution.from_sun_deg + sun_deg[:, 0])))
    return [float(value) for value in np.percentile(errors, [50, 90])]
