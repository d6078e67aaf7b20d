"""What int8 costs, in degrees, and the refusal of a model that lost too much."""

from collections.abc import Callable
from typing import Any

import numpy as np

from waylight.arrays import Array
from waylight.errors import InputError
from waylight.network import Network

ALLOWED_LOSS_DEG = 0.5
ALLOWED_LOSS_SHARE = 0.15  # of the float error, where that allows more


def checked_loss(
    model: Any, flatbuffer: bytes, held_out: Array, errors_deg: Callable[[Array], Array]
) -> dict[str, float]:
    """The float and int8 errors on inputs that set neither the weights nor the ranges.

    `errors_deg` turns the outputs for all of `held_out` into errors against the truth.
    """
    network = Network(flatbuffer)
    in_float = np.abs(errors_deg(model.predict(held_out, batch_size=32, verbose=0)))
    in_int8 = np.abs(errors_deg(np.array([network(sample) for sample in held_out])))
    # A sample that hangs between two answers may fall either way, so the mean must rise beyond chance.
    chance = 2 * np.std(in_int8 - in_float) / np.sqrt(len(in_float))
    rises = {"median": np.median(in_int8 - in_float), "mean": np.mean(in_int8 - in_float) - chance}
    scores: dict[str, float] = {}
    for name, average in (("median", np.median), ("mean", np.mean)):
        before, after = float(average(in_float)), float(average(in_int8))
        if not rises[name] <= max(ALLOWED_LOSS_DEG, ALLOWED_LOSS_SHARE * before):
            raise InputError(
                f"int8 raised the {name} error from {before:.2f}° to {after:.2f}°, so no model was written. "
                "Train again with more --steps or another --seed."
            )
        scores |= {f"float_{name}_deg": before, f"int8_{name}_deg": after}
    return scores
