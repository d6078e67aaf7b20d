"""The paper's two conventional networks, on images of the degree and angle of polarization."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np

from waylight.arrays import Array, Random
from waylight_bench.pol_ann.covers import COVERS, TEST_SKIES, cover_weather
from waylight_bench.pol_ann.images import degree_and_angle, polarization_images
from waylight_quantize.tensorflow_import import keras
from waylight_sim.weather import open_sky
from waylight_train.fitting import Batch, fit
from waylight_train.sky.paper import TRAINING_GRID, axis_errors, axis_targets, every_sky

SIZE = 32
BATCH = 32
STEPS = 1200
ALEXNET = [(96, 11, 4, True), (256, 5, 1, True), (384, 3, 1, False), (384, 3, 1, False), (256, 3, 1, True)]


def alexnet() -> Any:
    layers = [keras.Input((SIZE, SIZE, 2))]
    for width, kernel, stride, pooled in ALEXNET:
        layers.append(keras.layers.Conv2D(width, kernel, stride, padding="same", activation="relu"))
        layers += [keras.layers.MaxPooling2D(3, 2, padding="same")] * pooled
    hidden = [keras.layers.Dense(4096, activation="relu") for _ in range(2)]
    return keras.Sequential([*layers, keras.layers.Flatten(), *hidden, keras.layers.Dense(2)])


def resnet50() -> Any:
    trunk = keras.applications.ResNet50(include_top=False, weights=None, input_shape=(SIZE, SIZE, 2), pooling="avg")
    for layer in trunk.layers:
        if layer.name.endswith("_3_bn"):  # each block starts as the identity, or so short a run gets nowhere
            layer.gamma.assign(0 * layer.gamma)
        if layer.name.endswith("_bn"):
            layer.momentum = 0.9
    return keras.Sequential([trunk, keras.layers.Dense(2, kernel_initializer="zeros")])


CNNS = {"AlexNet": (alexnet, 3e-4), "ResNet-50": (resnet50, 5e-4)}


def train_and_test(name: str, steps: int) -> tuple[dict[str, Array], float]:
    """Axis errors by cover, and the seconds of training, on open skies alone."""
    keras.utils.set_random_seed(0)
    random = np.random.default_rng(0)
    build, rate = CNNS[name]
    model = build()
    began = time.perf_counter()
    fit(model, keras.losses.mean_squared_error, _batches(random), steps, rate, 0, f"Training {name}")
    training_s = time.perf_counter() - began
    errors = {}
    for cover in COVERS:
        images = degree_and_angle(polarization_images(TEST_SKIES, cover_weather(cover), SIZE, random))
        errors[cover] = np.abs(axis_errors(model.predict(images, verbose=0), TEST_SKIES[:, 0]))
    return errors, training_s


def _batches(random: Random) -> Iterator[Batch]:
    every = every_sky(*TRAINING_GRID)
    while True:
        skies = every[random.integers(len(every), size=BATCH)]
        yield (
            degree_and_angle(polarization_images(skies, open_sky(BATCH, skies[:, 2]), SIZE, random)),
            axis_targets(skies[:, 0]),
        )
