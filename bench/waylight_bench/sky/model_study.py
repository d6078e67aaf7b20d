"""`waylight study sky-model`: a model on skies from radiative transfer, and on inputs that hold no sky."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from waylight.angles import as_bearing
from waylight.arrays import Array, Random
from waylight.estimate import Estimate
from waylight.events import Attitude, Scan
from waylight.geometry import direction, earth_from_body
from waylight.model import read_model
from waylight.progress import progress
from waylight.sky.compass import SkyCard, SkyCompass
from waylight.sky.receptors import Receptors
from waylight_bench.demo.world import SKY_MODEL
from waylight_bench.sky.expected_error import leaning
from waylight_report.terminal import print_table
from waylight_sim.faults import wrong_wiring
from waylight_sim.radiative import RadiativeSky
from waylight_sim.sensor import digitize, diode_light
from waylight_sim.sky import light_on_units
from waylight_sim.weather import open_sky
from waylight_train.scores import GROSS_ERROR_DEG

SUN_DEG = (5.0, 10.0, 20.0, 30.0, 45.0, 60.0)
AIRS = ((450.0, 0.15, 0.0), (380.0, 0.05, 0.05), (520.0, 0.3, 0.2))  # wavelength, albedo and haze
SCANS_A_SKY = 60
SKYLESS_SCANS = 2000


def sky_model(*, sky: Path | None = None) -> None:
    """Test a sky model on skies that it never saw, and on inputs that hold no sky.

    Args:
        sky: The model; the shipped one for the reference rig unless given.
    """
    network, card = read_model(sky or SKY_MODEL, SkyCard)
    compass = SkyCompass(network, card, adapt=False)
    alone = SkyCompass(network, card, adapt=False, refine=False)
    rows = []
    for tilt_deg in (0, 30):
        errors, unrefined = radiative_errors([compass, alone], tilt_deg, card.axis_only)
        figures = np.nanmedian(errors), np.nanmax(errors), np.nanmedian(unrefined)
        rows.append([f"Tilt {tilt_deg}°", f"{np.isfinite(errors).mean():.1%}", *(f"{one:.2f}°" for one in figures)])
    print(f"Radiative transfer, sun {SUN_DEG[0]:.0f}° to {SUN_DEG[-1]:.0f}° up, with ADC noise")
    print_table(["", "Answered", "Median", "Worst", "Network alone"], rows)
    print(f"No sky to read, {SKYLESS_SCANS} scans each")
    print_table(
        ["", "Answered", f"Over {GROSS_ERROR_DEG:.0f}°"],
        [
            [name, f"{np.isfinite(errors).mean():.2%}", f"{np.mean(errors > GROSS_ERROR_DEG):.2%}"]
            for name, errors in skyless_errors(compass, card.axis_only)
        ],
    )


def radiative_errors(compasses: list[SkyCompass], tilt_deg: float, hinted: bool = False) -> Array:
    """The size of each error, NaN where withheld, a row for each compass."""
    receptors, random = Receptors(compasses[0].rig), np.random.default_rng(0)
    errors = []
    for sun_deg, air in progress(product(SUN_DEG, AIRS), "Skies", len(SUN_DEG) * len(AIRS)):
        attitudes = np.column_stack([random.uniform(0, 360, SCANS_A_SKY), leaning(tilt_deg, SCANS_A_SKY, random)])
        light = RadiativeSky(sun_deg, *air).light_on_units(receptors, attitudes)
        counts = digitize(receptors, diode_light(receptors, light, random), random)
        errors.append(
            [_errors(compass, counts, attitudes, np.full(SCANS_A_SKY, sun_deg), hinted) for compass in compasses]
        )
    return np.hstack(errors)


def skyless_errors(compass: SkyCompass, hinted: bool = False) -> Iterator[tuple[str, Array]]:
    """Each kind of input, with the size of its errors; NaN where withheld. The clock says that it is day."""
    receptors, random, count = Receptors(compass.rig), np.random.default_rng(0), SKYLESS_SCANS
    attitudes = np.column_stack([random.uniform(0, 360, count), np.zeros((count, 2))])
    sun_deg = random.uniform(5, 75, count)
    turns = np.array([earth_from_body(*attitude) @ receptors.body_from_sensor for attitude in attitudes])
    clear = open_sky(count, random.uniform(2, 6, count))
    day, overcast = (
        diode_light(receptors, light_on_units(receptors, turns, direction(0.0, sun_deg), weather, random), random)
        for weather in (clear, replace(clear, degree=random.uniform(0, 0.02, count)))
    )
    lights = {
        "Overcast": overcast * random.lognormal(0, 0.01, day.shape),
        "Night or lens cap": day * 0,
        "Indoor light": _indoors(receptors, random, count),
        "Noise": random.uniform(0, 5, day.shape),
        "Wrong wiring": np.array([scan[wrong_wiring(receptors, random)] for scan in day]),
    }
    for name, light in lights.items():
        yield name, _errors(compass, digitize(receptors, light, random), attitudes, sun_deg, hinted)


def _indoors(receptors: Receptors, random: Random, count: int) -> Array:
    """Lamps and walls: dim, uneven, and partly polarized at random by reflections."""
    shape, units = (count, len(receptors.views)), receptors.unit_of
    glints = random.uniform(0, 0.3, shape) * np.exp(2j * np.pi * random.random(shape))
    light: Array = random.lognormal(-4, 0.7, shape)[:, units] * (1 + (receptors.tunings * glints[:, units]).real)
    return light


def _errors(compass: SkyCompass, counts: Array, attitudes_deg: Array, sun_deg: Array, hinted: bool) -> Array:
    errors = np.full(len(counts), np.nan)
    for row, (heading_deg, pitch_deg, roll_deg) in enumerate(attitudes_deg.tolist()):
        scan, attitude = Scan(0, counts[row].tolist()), Attitude(0, roll_deg, pitch_deg)
        answer = compass.heading(scan, attitude, (0.0, sun_deg[row]), expected_deg=heading_deg if hinted else None)
        if isinstance(answer, Estimate):
            errors[row] = abs(as_bearing(answer.angle_deg - heading_deg))
    return errors
