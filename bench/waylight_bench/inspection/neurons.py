"""Each dense neuron's tuning to gaze, classed as Goldshtein et al. (2022) did."""

from dataclasses import dataclass

import numpy as np
from scipy.signal import find_peaks, peak_widths

from waylight.angles import as_bearing
from waylight.arrays import TINY, Array

STEP_DEG = 5
GAZES_DEG = np.arange(-180.0, 180, STEP_DEG)
BIN_DEG = 30
MIN_PEAK_APART_DEG = 20
MIN_PEAK_HEIGHT = 0.05
MIN_PEAK_PROMINENCE = 0.065
SIGNIFICANCE = 0.05
KINDS = ["non-directional", "unimodal", "bimodal", "multimodal"]


@dataclass(frozen=True, slots=True)
class Tuning:
    """A row for each neuron that ever fires."""

    curves: Array  # over GAZES_DEG, scaled to 0–1
    kinds: Array  # indices into KINDS
    peaks_deg: Array  # of the highest peak
    widths_deg: Array  # at half its height


def tuning(activations: Array, gazes_deg: Array) -> Tuning:
    """`activations` has a row for each frame. Gaze is clockwise from the goal."""
    activations = activations[:, np.ptp(activations, axis=0) > 0]
    apart_deg = as_bearing(GAZES_DEG[:, None] - gazes_deg)
    window = np.exp(-0.5 * (apart_deg / (BIN_DEG / 2.355)) ** 2)  # as wide at half height as a bin
    curves = (window @ activations / window.sum(axis=1, keepdims=True)).T
    curves -= curves.min(axis=1, keepdims=True)
    curves /= curves.max(axis=1, keepdims=True) + TINY

    # Rayleigh's test, with each gaze counting alike however often it was flown.
    crowding = window.sum(axis=1)[np.abs(apart_deg).argmin(axis=0)]
    weights = (activations - activations.min(axis=0)) / crowding[:, None]
    statistic = np.abs(np.exp(1j * np.radians(gazes_deg)) @ weights) ** 2 / (weights**2).sum(axis=0)
    counts, widths_deg = np.reshape([_peaks(curve) for curve in curves], (-1, 2)).T
    kinds = np.where(np.exp(-statistic) < SIGNIFICANCE, np.minimum(counts, 3), 0).astype(int)
    return Tuning(curves, kinds, GAZES_DEG[curves.argmax(axis=1)], widths_deg)


def _peaks(curve: Array) -> tuple[int, float]:
    """How many there are, and the highest one's width."""
    opened = np.roll(curve, -curve.argmin())
    opened = np.append(opened, opened[0])  # cut at its lowest point, a circle has no peak at either end
    peaks, _ = find_peaks(
        opened, MIN_PEAK_HEIGHT, distance=MIN_PEAK_APART_DEG / STEP_DEG, prominence=MIN_PEAK_PROMINENCE
    )
    return len(peaks), float(peak_widths(opened, [opened.argmax()])[0][0] * STEP_DEG) if len(peaks) else 0.0
