"""The sky network and its loss."""

import math
from typing import Any

from waylight.sky.sun_map import DIRECTIONS, USUAL_SPREAD
from waylight_quantize.tensorflow_import import keras, tf

WIDTHS = (256, 256, 128)
LEAST_SPREAD = 0.002
SPREAD_WEIGHT = 2.0


def build_network(inputs: int, spreads: int) -> Any:
    hidden = [keras.layers.Dense(width, activation="relu", kernel_initializer="he_normal") for width in WIDTHS]
    return keras.Sequential([keras.Input((inputs,)), *hidden, keras.layers.Dense(DIRECTIONS + 1 + spreads)])


def sky_loss(targets: Any, outputs: Any) -> Any:
    """Cross-entropy for the sun's direction, and a Cauchy likelihood for each error and dilution."""
    split = DIRECTIONS + 1
    sun = tf.nn.softmax_cross_entropy_with_logits(targets[:, :split], outputs[:, :split])
    errors = targets[:, split:]
    log_spread = outputs[:, split:] + math.log(USUAL_SPREAD)
    surprise = tf.math.softplus(tf.math.log(errors**2 + LEAST_SPREAD**2) - 2 * log_spread) + log_spread
    # Far-off logits say nothing, yet they would set the int8 step of all the rest.
    sprawl = tf.reduce_mean(tf.nn.relu(tf.abs(outputs) - 10) ** 2, axis=1)
    return sun + SPREAD_WEIGHT * tf.reduce_mean(tf.where(errors >= 0, surprise, 0.0), axis=1) + 0.02 * sprawl
