"""Each scan's heading from the sky's pattern alone, with no network and no reference."""

from dataclasses import dataclass

import numpy as np

from waylight.arrays import TINY, Array
from waylight.geometry import earth_from_body
from waylight.sky.pattern import PatternFit, SkyPattern, landmarks
from waylight.sky.receptors import Receptors
from waylight_train.calibration.scans import Scans

SEARCH_STEP_DEG = 6.0
SPREAD = 0.015
DILUTION_SPREAD = 0.05
GLARE_MARGIN_DEG = 14.0  # beyond a unit's cone
MAX_STEP_DEG = 15.0
FIT_ROUNDS = 4


@dataclass(frozen=True, slots=True)
class Solution:
    from_sun_deg: Array  # heading, clockwise from the sun
    ratios: Array
    means: Array
    fit: PatternFit


def sensor_landmarks(receptors: Receptors, scans: Scans, from_sun_deg: Array) -> Array:
    turns = np.array([earth_from_body(angle) for angle in from_sun_deg.tolist()])
    marks: Array = (
        landmarks(scans.sun_deg[:, 1]) @ (turns @ scans.level_from_body @ receptors.body_from_sensor)[:, None]
    )
    return marks


def search_headings(receptors: Receptors, scans: Scans) -> Array:
    """The heading from the sun at which the clear sky's pattern best matches each scan."""
    ratios, _ = receptors.opponent(receptors.light(scans.counts, receptors.usable(scans.counts)))
    lit = np.sign(ratios)
    seen = (ratios - 1).clip(-0.6, 0.6) * lit
    pattern, marks = SkyPattern(receptors), landmarks(scans.sun_deg[:, 1])[:, 0]
    level_from_sensor = scans.level_from_body @ receptors.body_from_sensor
    candidates_deg = np.arange(0, 360, SEARCH_STEP_DEG)
    matches = []
    for candidate_deg in candidates_deg:
        clear = 1 + 0.5 * pattern.clear_sky(marks @ earth_from_body(candidate_deg) @ level_from_sensor)
        expected = (receptors.opponent(clear * lit)[0] - 1) * lit
        matches.append((seen * expected).sum(axis=1) / (np.linalg.norm(expected, axis=1) + TINY))
    best: Array = candidates_deg[np.argmax(matches, axis=0)]
    return best


def solve_headings(receptors: Receptors, scans: Scans, from_sun_deg: Array, spread: float = SPREAD) -> Solution:
    """One step of the fit from these headings. Units that face the sun are left out."""
    marks = sensor_landmarks(receptors, scans, from_sun_deg)
    clear_of_sun = marks[:, 0, 2] @ receptors.views.T < np.cos(
        np.radians(receptors.acceptances_deg / 2 + GLARE_MARGIN_DEG)
    )
    usable = receptors.usable(scans.counts) & clear_of_sun[:, receptors.unit_of]
    ratios, means = receptors.opponent(receptors.light(scans.counts, usable))
    spreads, dilution_spreads = np.hypot(spread, receptors.noise(means)), np.full_like(means, DILUTION_SPREAD)
    fit = SkyPattern(receptors).fit(ratios, spreads, dilution_spreads, marks, FIT_ROUNDS)
    return Solution(from_sun_deg + fit.turn_deg.clip(-MAX_STEP_DEG, MAX_STEP_DEG), ratios, means, fit)
