"""The training loop that both networks share."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from waylight.arrays import Array
from waylight.errors import InputError
from waylight.progress import progress
from waylight_quantize.tensorflow_import import keras, tf
from waylight_train.checkpoints import Checkpoints

Batch = tuple[Array, Array]  # inputs and targets

WARM_UP_SHARE = 0.05


def fit(
    model: Any,
    loss: Callable[[Any, Any], Any],
    batches: Iterator[Batch],
    steps: int,
    peak_rate: float,
    weight_decay: float,
    label: str,
    checkpoints: Checkpoints | None = None,
) -> None:
    """AdamW, with a warm-up and then a cosine decay to zero."""
    warm_up = max(1, round(steps * WARM_UP_SHARE))
    rate = keras.optimizers.schedules.CosineDecay(
        0.0, max(1, steps - warm_up), warmup_target=peak_rate, warmup_steps=warm_up
    )
    optimizer = keras.optimizers.AdamW(rate, weight_decay=weight_decay, beta_2=0.99)
    optimizer.exclude_from_weight_decay(var_names=["bias", "beta", "gamma"])
    optimizer.build(model.trainable_variables)

    def step(inputs: Any, targets: Any) -> Any:
        with tf.GradientTape() as tape:
            value = tf.reduce_mean(loss(targets, model(inputs, training=True)))
        optimizer.apply(tape.gradient(value, model.trainable_variables), model.trainable_variables)
        return value

    compiled = tf.function(step, autograph=False)
    variables = [*model.weights, *optimizer.variables]
    done = checkpoints.restore(label, variables) if checkpoints else 0
    with ThreadPoolExecutor(1) as worker:  # makes the next batch while this one trains
        upcoming = worker.submit(next, batches)
        for count in progress(range(done + 1, steps + 1), label, steps - done):
            batch: Batch = upcoming.result()
            upcoming = worker.submit(next, batches)
            if not np.isfinite(compiled(*batch)):
                raise InputError("Training diverged, so no model was written. Train again with another --seed.")
            if checkpoints:
                checkpoints.save(label, count, variables, last=count == steps)
