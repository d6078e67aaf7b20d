"""Scores of a trained model, and the scale that makes its sigma honest."""

import numpy as np

from waylight.arrays import Array
from waylight.errors import InputError

GROSS_ERROR_DEG = 30.0
TWO_SIGMA_SHARE = 0.954


def honest_scale(errors_deg: Array, sigmas_deg: Array) -> float:
    """What to multiply the sigmas by, for the errors to fall within two of them as often as a normal error does."""
    if not len(errors_deg):
        raise InputError(
            "The trained network answers none of its held-out test, so no model was written. "
            "Train for more --steps, or on more varied data."
        )
    return float(np.quantile(np.abs(errors_deg) / sigmas_deg, TWO_SIGMA_SHARE)) / 2


def accuracy(errors_deg: Array, sigmas_deg: Array, asked: int) -> dict[str, float]:
    """Scores of the answers that were given, out of `asked` chances."""
    if not len(errors_deg):
        return {"answered": 0.0}
    size = np.abs(errors_deg)
    return {
        "answered": len(size) / asked,
        "median_deg": float(np.median(size)),
        "mean_deg": float(size.mean()),
        "gross_errors": float(np.mean(size > GROSS_ERROR_DEG)),
        "within_2_sigma": float(np.mean(size <= 2 * sigmas_deg)),
        "median_sigma_deg": float(np.median(sigmas_deg)),
    }


def describe(scores: dict[str, float]) -> str:
    answers = "  answered {answered:.0%}"
    if scores["answered"]:
        answers += "; error median {median_deg:.2f}°, mean {mean_deg:.2f}°, {gross_errors:.1%} over 30°"
        answers += "; median sigma {median_sigma_deg:.2f}°"
    return answers.format(**scores) + "\n" + describe_int8(scores)


def describe_int8(scores: dict[str, float]) -> str:
    in_float, in_int8 = scores["float_median_deg"], scores["int8_median_deg"]
    return f"  the network alone, nothing withheld: median {in_float:.2f}° in float, {in_int8:.2f}° in int8"
