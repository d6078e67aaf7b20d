"""The POL-ANN of Wang, Gao and Roberts (2019): opponent channels, 3 tanh, 16 tanh, linear.

It gives the sun's axis under open skies on a level rig. Its two linear outputs, the cosine and sine of twice
the azimuth, are spread over the model file's grid of directions, which leaves the last layer linear.
"""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from waylight.angles import as_bearing
from waylight.arrays import Array, Random
from waylight.geometry import azimuth_elevation, direction
from waylight.model import write_model
from waylight.progress import progress
from waylight.sky.compass import SkyCard
from waylight.sky.receptors import Receptors
from waylight.sky.rig import Rig
from waylight.sky.sun_map import DIRECTIONS, SUN_GRID
from waylight_quantize.convert import to_int8
from waylight_quantize.loss import checked_loss
from waylight_quantize.tensorflow_import import keras, tf
from waylight_sim.sensor import diode_light
from waylight_sim.sky import UnitLight, light_on_units
from waylight_sim.weather import open_sky
from waylight_train.fitting import Batch, fit

# Azimuth, elevation and turbidity: 360 × 81 × 10 = 291,600 skies. The paper gives the count and not the steps.
TRAINING_GRID = (np.arange(360.0), np.arange(81.0), np.linspace(2, 9, 10))
SKIES_AT_ONCE = 5000
TEST_SKIES = 1000
BATCH = 256
PEAK_RATE = 0.003
SHARPNESS = 14.0  # the logits' swing around the circle
LARGE_ERROR = 0.01  # radians of the doubled angle
POL_TUNINGS_DEG = np.array([10.0, 60.0, 130.0])
RIDGE = 0.1  # large weights would magnify the rounding of the inputs
TANH_STEP = 1 / 128

_DOUBLED = 2 * np.radians(azimuth_elevation(SUN_GRID)[0])
_TO_GRID = SHARPNESS * np.array([np.cos(_DOUBLED), np.sin(_DOUBLED)])


@dataclass(frozen=True, slots=True)
class PaperNetwork:
    in_float: Any
    plain_int8: bytes
    aware: Any  # the same network, trained on with int8's rounding
    aware_int8: bytes
    training_s: float


def every_sky(azimuths_deg: Array, elevations_deg: Array, turbidities: Array) -> Array:
    """A row for each combination."""
    return np.stack(np.meshgrid(azimuths_deg, elevations_deg, turbidities), axis=-1).reshape(-1, 3)


def pattern_inputs(receptors: Receptors, light: UnitLight) -> Array:
    """The network's inputs from an ideal sensor."""
    behind = diode_light(receptors, light, np.random.default_rng(0))
    return receptors.network_input("pattern", *receptors.opponent(behind), behind, np.zeros(3))


def open_sky_inputs(receptors: Receptors, skies: Array) -> Array:
    parts = np.array_split(skies, 1 + len(skies) // SKIES_AT_ONCE)
    inputs = []
    for part in progress(parts, "Simulating skies", len(parts)):
        level, weather = np.broadcast_to(np.eye(3), (len(part), 3, 3)), open_sky(len(part), part[:, 2])
        light = light_on_units(receptors, level, direction(part[:, 0], part[:, 1]), weather, np.random.default_rng(0))
        inputs.append(pattern_inputs(receptors, light))
    return np.concatenate(inputs)


def axis_targets(azimuths_deg: Array) -> Array:
    doubled = 2 * np.radians(azimuths_deg)
    return np.column_stack([np.cos(doubled), np.sin(doubled)]).astype(np.float32)


def axis_errors(outputs: Array, azimuths_deg: Array) -> Array:
    """For outputs on the grid, or a cosine and a sine."""
    cosine, sine = (outputs if outputs.shape[1] == 2 else outputs[:, :DIRECTIONS] @ np.linalg.pinv(_TO_GRID)).T
    errors: Array = as_bearing(np.degrees(np.arctan2(sine, cosine)) - 2 * azimuths_deg) / 2
    return errors


def axis_loss(targets: Any, outputs: Any) -> Any:
    """The squared error of the angle, which grows only slowly for the few skies that have no usable axis."""
    across = outputs[:, 1] * targets[:, 0] - outputs[:, 0] * targets[:, 1]
    squared_angle = across**2 / (tf.reduce_sum(outputs**2, axis=1) + 1e-3)
    return tf.math.log1p(squared_angle / LARGE_ERROR**2) + (tf.reduce_sum(outputs * targets, axis=1) - 1) ** 2


def fit_paper_network(
    rig: Rig, steps: int, seed: int, grid: tuple[Array, Array, Array] = TRAINING_GRID
) -> PaperNetwork:
    keras.utils.set_random_seed(seed)
    random = np.random.default_rng(seed)
    skies = every_sky(*grid)
    inputs = open_sky_inputs(Receptors(rig.as_designed()), skies)
    batches = _batches(inputs, axis_targets(skies[:, 0]), random)
    representative = inputs[random.integers(len(inputs), size=2000)]
    spreads = rig.channel_count + len(rig.units)
    layers = _tuned_layers(inputs[::17], skies[::17, 0])

    began = time.perf_counter()
    fit(_network(layers, inputs.shape[1], rounding=False), axis_loss, batches, steps, PEAK_RATE, 0, "Training")
    training_s = time.perf_counter() - began
    in_float = _on_grid(layers, spreads)

    noisy = _network(layers, inputs.shape[1], rounding=True)
    fit(noisy, axis_loss, batches, steps // 2, PEAK_RATE / 3, 0, "Training for int8")
    for layer in layers[:2]:  # fix the hidden weights on int8's steps, and let the rest make up for it
        step = np.abs(layer.kernel.numpy()).max() / 127
        layer.kernel.assign(np.rint(layer.kernel.numpy() / step) * step)
        layer.kernel.trainable = False
        fit(noisy, axis_loss, batches, steps // 8, PEAK_RATE / 10, 0, "Training for int8")
    aware = _on_grid(layers, spreads)
    return PaperNetwork(in_float, to_int8(in_float, representative), aware, to_int8(aware, representative), training_s)


def paper_card(rig: Rig, scores: dict[str, float] | None = None) -> SkyCard:
    return SkyCard(rig=rig, inputs="pattern", axis_only=True, scores=scores or {})


def write_paper_model(network: PaperNetwork, rig: Rig, out: Path) -> dict[str, float]:
    """Write the model, and return its axis errors on skies off the training grid."""
    skies = np.random.default_rng(0).uniform([0, 5, 2], [360, 65, 9], (TEST_SKIES, 3))
    inputs = open_sky_inputs(Receptors(rig.as_designed()), skies)
    scores = checked_loss(network.aware, network.aware_int8, inputs, lambda outputs: axis_errors(outputs, skies[:, 0]))
    write_model(out, network.aware_int8, paper_card(rig, scores), inputs[:8])
    return scores


def _tuned_layers(inputs: Array, azimuths_deg: Array) -> list[Any]:
    """Training starts from the insect's wiring: three tuned POL neurons, 16 columns, and their population vector."""
    pol, columns = axis_targets(POL_TUNINGS_DEG).T, axis_targets(np.arange(16) * 180 / 16).T
    axis = np.linalg.solve(
        inputs.T @ inputs / len(inputs) + RIDGE * np.eye(inputs.shape[1]),
        inputs.T @ axis_targets(azimuths_deg) / len(inputs),
    )
    kernels = [0.7 * axis @ pol, 1.5 * np.linalg.pinv(pol) @ columns, 1.3 * np.linalg.pinv(columns)]
    return [
        keras.layers.Dense(k.shape[1], kernel_initializer=keras.initializers.Constant(k.astype(np.float32)))
        for k in kernels
    ]


def _batches(inputs: Array, targets: Array, random: Random) -> Iterator[Batch]:
    while True:
        rows = random.integers(len(inputs), size=BATCH)
        yield inputs[rows], targets[rows]


def _network(layers: list[Any], inputs: int, *, rounding: bool) -> Any:
    """With `rounding`, each value gets the noise of one int8 step, which follows the range of its tensor."""

    def rounded(values: Any) -> Any:
        step = (tf.reduce_max(values) - tf.reduce_min(values)) / 255
        return values + step * tf.random.uniform(tf.shape(values), -0.5, 0.5) if rounding else values

    def activation(values: Any) -> Any:
        outputs = tf.tanh(rounded(values))
        return outputs + TANH_STEP * tf.random.uniform(tf.shape(values), -0.5, 0.5) if rounding else outputs

    hidden = [step for layer in layers[:-1] for step in (layer, keras.layers.Lambda(activation, (layer.units,)))]
    return keras.Sequential([keras.Input((inputs,)), keras.layers.Lambda(rounded, (inputs,)), *hidden, layers[-1]])


def _on_grid(layers: list[Any], spreads: int) -> Any:
    """A copy with the model file's outputs. It never says "no sky", and trusts every channel alike."""
    *hidden, kernel, bias = (weights for layer in layers for weights in layer.get_weights())
    to_outputs = np.pad(_TO_GRID, ((0, 0), (0, 1 + spreads)))
    model = keras.Sequential(
        [
            keras.Input((len(hidden[0]),)),
            *(keras.layers.Dense(layer.units, activation="tanh") for layer in layers[:-1]),
            keras.layers.Dense(to_outputs.shape[1]),
        ]
    )
    model.set_weights([*hidden, kernel @ to_outputs, bias @ to_outputs])
    return model
