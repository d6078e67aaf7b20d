"""`waylight study rig-geometry`: which ring of 32 diodes gives the best heading."""

import numpy as np

from waylight.progress import progress
from waylight.sky.rig import Rig
from waylight_bench.sky.expected_error import expected_errors
from waylight_hw.layouts import ring
from waylight_hw.presets import ADS131M08
from waylight_report.terminal import print_table

SKIES = 1800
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
    rows = []
    for units, elevation, acceptance, polarizers in progress(CANDIDATES, "Rings", len(CANDIDATES)):
        rig = Rig(adc=ADS131M08, units=ring([360 * k / units for k in range(units)], elevation, acceptance, polarizers))
        errors = [np.percentile(expected_errors(rig, *condition, skies=SKIES), [50, 90]) for condition in CONDITIONS]
        design = [str(units), f"{elevation}°", f"{acceptance}°", " ".join(f"{angle:.0f}" for angle in polarizers)]
        rows.append([*design, *(f"{median:.2f} / {worse:.2f}" for median, worse in errors)])
    print("Heading error in mixed weather: median / 90th percentile, in degrees")
    conditions = [f"Sun {low}–{high}°\ntilt {tilt}°" for (low, high), tilt in CONDITIONS]
    print_table(["Units", "View", "Cone", "Polarizers", *conditions], rows)
