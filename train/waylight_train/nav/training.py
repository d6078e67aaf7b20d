"""From labelled frames to a checked int8 navigation model.

Stretches of flight are held out, and the scores and sigma are measured on them. Then training goes on
with every frame, so that the route is left with no holes.
"""

import logging
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from waylight.angles import as_bearing
from waylight.arrays import Array
from waylight.errors import InputError
from waylight.events import Goal
from waylight.model import write_model
from waylight.network import Network
from waylight.places import Place
from waylight.vision.navigator import NavCard, Navigator
from waylight.vision.view import View
from waylight_quantize.convert import to_int8
from waylight_quantize.loss import checked_loss
from waylight_quantize.tensorflow_import import keras
from waylight_train.fitting import fit
from waylight_train.nav.frames import Frame, split_by_stretch
from waylight_train.nav.network import build_network, navigation_loss
from waylight_train.nav.place_grid import PlaceGrid
from waylight_train.nav.samples import batches
from waylight_train.scores import GROSS_ERROR_DEG, accuracy, honest_scale

TURNS_DEG = {"forward": [-6.0, 0.0, 6.0], "down": [0.0, 120.0, 240.0]}
PEAK_RATE = 3e-3
WEIGHT_DECAY = 0.05
HELD_OUT_STEP_SHARE = 0.75
REPRESENTATIVE_BATCHES = 5
MAX_TEST_FRAMES = 300
MIN_SIGMA_SCALE = 0.4  # a few lucky test frames must not make the model sure of itself
MIN_ANSWERS = 8
MIN_RECOGNISED = 0.3  # of the training frames; below this, training has stalled

logger = logging.getLogger(__name__)


def train_nav(frames: list[Frame], view: View, goal: Place, out: Path, steps: int, seed: int) -> dict[str, float]:
    """Write the model, and return its scores on the held-out stretches."""
    keras.utils.set_random_seed(seed)
    random = np.random.default_rng(seed)
    taught, held_out = split_by_stretch(frames)
    held_out = held_out[:: 1 + len(held_out) // MAX_TEST_FRAMES]
    grid = PlaceGrid(np.array([frame.to_goal_m for frame in frames]))
    card = NavCard(goal=goal, view=view, turns_deg=TURNS_DEG[view.facing], places_m=grid.places_m.round(2).tolist())
    model = build_network(view.facing, len(grid.places_m))
    samples = batches(taught, view, grid, random)
    representative = np.concatenate([next(samples)[0] for _ in range(REPRESENTATIVE_BATCHES)])

    first_steps = round(steps * HELD_OUT_STEP_SHARE)
    fit(model, navigation_loss, samples, first_steps, PEAK_RATE, WEIGHT_DECAY, "Training")
    flatbuffer, scores = _quantized(model, representative, card, held_out)
    errors_deg, sigmas_deg = _run(Navigator(Network(flatbuffer), card), held_out)
    if len(errors_deg) >= MIN_ANSWERS:
        card = msgspec.structs.replace(card, sigma_scale=max(honest_scale(errors_deg, sigmas_deg), MIN_SIGMA_SCALE))
    else:
        logger.warning(
            "Only %d of %d held-out frames were recognised, too few to measure sigma, which stays wide. "
            "A second flight over the route would measure it.",
            len(errors_deg),
            len(held_out),
        )
    scores |= accuracy(errors_deg, sigmas_deg * card.sigma_scale, len(held_out))

    samples = batches(frames, view, grid, random)
    fit(
        model,
        navigation_loss,
        samples,
        steps - first_steps,
        PEAK_RATE / 2,
        WEIGHT_DECAY,
        "Adding held-out frames",
    )
    flatbuffer, _ = _quantized(model, representative, card, held_out)
    sample = frames[:: 1 + len(frames) // MAX_TEST_FRAMES]
    recognised = np.sum(np.abs(_run(Navigator(Network(flatbuffer), card), sample)[0]) < GROSS_ERROR_DEG) / len(sample)
    if recognised < MIN_RECOGNISED:
        raise InputError(
            f"The network learnt only {recognised:.0%} of its own frames, so no model was written. "
            "Check the headings in poses.csv, or train for more --steps."
        )
    write_model(out, flatbuffer, msgspec.structs.replace(card, scores=scores), representative[:2])
    return scores


def _quantized(model: Any, representative: Array, card: NavCard, tests: list[Frame]) -> tuple[bytes, dict[str, float]]:
    flatbuffer = to_int8(model, representative)
    navigator = Navigator(Network(flatbuffer), card)
    views = [
        pixels
        for frame in tests
        for pixels in navigator.views(frame.red_blue, frame.extent, frame.pose.pitch_deg, frame.pose.roll_deg)
    ]

    def errors_deg(outputs: Array) -> Array:
        goals = [navigator.decode(rows)[0] for rows in np.split(outputs, len(tests))]
        return as_bearing(
            np.array([goal.bearing.angle_deg - frame.bearing_deg for goal, frame in zip(goals, tests, strict=True)])
        )

    return flatbuffer, checked_loss(model, flatbuffer, np.array(views), errors_deg)


def _run(navigator: Navigator, tests: list[Frame]) -> tuple[Array, Array]:
    """The errors and sigmas of the runtime's answers."""
    answers = []
    for frame in tests:
        goal = navigator.sight_shrunk(frame.red_blue, frame.extent, frame.pose.pitch_deg, frame.pose.roll_deg)
        if isinstance(goal, Goal):
            answers.append((as_bearing(goal.bearing.angle_deg - frame.bearing_deg), goal.bearing.sigma_deg))
    errors_deg, sigmas_deg = np.reshape(answers, (-1, 2)).T
    return errors_deg, sigmas_deg
