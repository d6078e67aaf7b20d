"""The navigation network's outputs, a row for each view, read as a bearing and a fix.

"Pose" outputs are logits: one for each heading bin, one for each place, and one for being lost.
A "bearing" output is the angle to the goal itself, in radians.
"""

import math
from dataclasses import dataclass

import numpy as np

from waylight.angles import as_bearing, as_heading, mean_direction
from waylight.arrays import Array
from waylight.estimate import Estimate
from waylight.events import Fix

HEADING_BINS = 72
HEADINGS_DEG = np.arange(HEADING_BINS) * 360 / HEADING_BINS
HEADING_BLUR_DEG = 4.0
PEAK_HALF_WIDTH_DEG = 20.0
BLUR_REMOVED = 0.8  # the share of the training targets' own width that is not counted as error
BARE_SIGMA_DEG = 10.0  # for a network that gives no spread, before the card's scale
NOISE_SHARE = 0.5  # of sigma; the rest is the same for every frame taken at one place


@dataclass(frozen=True, slots=True)
class Reading:
    bearing: Estimate
    fix: Fix | None = None
    agreement: float = 1.0  # the share of all the views' belief that lies in the heading's peak
    signs: tuple[float, float, float] = (0.0, 0.0, 0.0)  # of a familiar place; see `read_pose`


def beliefs(logits: Array) -> Array:
    """Softmax along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Array = odds / odds.sum(axis=-1, keepdims=True)
    return shares


def read_pose(outputs: Array, turns_deg: Array, to_goal_m: Array, spacing_m: float, sigma_scale: float) -> Reading:
    """`to_goal_m` leads from each place to the goal, as north + i·east."""
    facing = beliefs(outputs[:, :HEADING_BINS]) / len(outputs)
    headings_deg = HEADINGS_DEG - turns_deg[:, None]
    strongest_deg = mean_direction(headings_deg, facing**2)
    from_peak_deg = as_bearing(headings_deg - strongest_deg)
    peak = facing * (np.abs(from_peak_deg) <= PEAK_HALF_WIDTH_DEG) + 1e-12
    agreement = float(peak.sum())
    shift_deg = float((peak * from_peak_deg).sum()) / agreement
    heading_variance = _sharpened(
        float((peak * (from_peak_deg - shift_deg) ** 2).sum()) / agreement, HEADING_BLUR_DEG**2
    )

    place = beliefs(outputs[:, HEADING_BINS:-1]).mean(axis=0)
    offset_m = complex(place @ to_goal_m)
    grid_variance = spacing_m**2 / 6  # of bilinear weights, along each axis
    spread_m = math.sqrt(_sharpened(float(place @ np.abs(to_goal_m - offset_m) ** 2), 2 * grid_variance))
    course_variance = _sharpened(
        float(place @ np.angle(to_goal_m * offset_m.conjugate(), deg=True) ** 2),
        math.degrees(math.atan2(math.sqrt(grid_variance), abs(offset_m))) ** 2,
    )

    heading = _estimate(as_heading(strongest_deg + shift_deg), sigma_scale * math.sqrt(heading_variance))
    bearing_deg = as_bearing(math.degrees(math.atan2(offset_m.imag, offset_m.real)) - heading.angle_deg)
    bearing = _estimate(bearing_deg, sigma_scale * math.sqrt(heading_variance + course_variance))
    # These fail differently: how strongly any heading is recognised, not being lost, and knowing the place.
    strength = outputs[:, :HEADING_BINS].max(axis=1).mean() - outputs[:, :HEADING_BINS].mean()
    signs = float(strength), -float(outputs[:, -1].mean()), -math.log(spread_m)
    return Reading(bearing, Fix(heading, (offset_m.real, offset_m.imag), spread_m), agreement, signs)


def read_bearing(outputs: Array, turns_deg: Array, sigma_scale: float) -> Reading:
    return Reading(
        _estimate(as_bearing(mean_direction(np.degrees(outputs[:, 0]) + turns_deg)), sigma_scale * BARE_SIGMA_DEG)
    )


def _sharpened(variance: float, blur_variance: float) -> float:
    return max(variance - BLUR_REMOVED * blur_variance, (1 - BLUR_REMOVED) * blur_variance)


def _estimate(angle_deg: float, sigma_deg: float) -> Estimate:
    return Estimate(angle_deg, sigma_deg * NOISE_SHARE, sigma_deg * math.sqrt(1 - NOISE_SHARE**2))
