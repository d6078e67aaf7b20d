"""Running frames through the runtime, and setting a card's sigma and limits from those that were held out."""

import logging
from dataclasses import dataclass

import msgspec
import numpy as np

from waylight.angles import as_bearing
from waylight.arrays import Array, Random
from waylight.estimate import Estimate
from waylight.vision.navigator import MAX_SIGMA_DEG, MIN_AGREEMENT, NavCard, Navigator
from waylight_train.nav.appearance import another_day
from waylight_train.nav.frames import Frame
from waylight_train.scores import GROSS_ERROR_DEG, accuracy, honest_scale

MIN_ANSWERS = 12
MIN_SIGMA_SCALE = 0.5  # a few lucky test frames must not make the model sure of itself
FAMILIAR_SHARE = 0.8  # of held-out frames, some much altered, that a network which has never seen them must pass
OWN_FRAMES_SHARE = 0.95
UNMEASURED_SIGMA_SCALE = 2.0
MIN_SIGN_SPREADS = (1.0, 1.0, 0.3)  # a sign that barely varies says little, and must not outweigh the rest

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Answers:
    """A value for each frame; NaN where the bearing was withheld."""

    frames: list[Frame]
    errors_deg: Array
    sigmas_deg: Array

    def scores(self) -> dict[str, float]:
        given = np.isfinite(self.errors_deg)
        return accuracy(self.errors_deg[given], self.sigmas_deg[given], len(given))


def frame_views(navigator: Navigator, frame: Frame, red_blue: Array | None = None) -> list[Array]:
    pixels = frame.red_blue if red_blue is None else red_blue
    return navigator.views(pixels, frame.extent, frame.pose.pitch_deg, frame.pose.roll_deg)


def answers(navigator: Navigator, frames: list[Frame]) -> Answers:
    results = np.full((2, len(frames)), np.nan)
    for index, frame in enumerate(frames):
        bearing = navigator.sight_shrunk(
            frame.red_blue, frame.extent, frame.pose.pitch_deg, frame.pose.roll_deg
        ).bearing
        if isinstance(bearing, Estimate):
            results[:, index] = as_bearing(bearing.angle_deg - frame.bearing_deg), bearing.sigma_deg
    return Answers(frames, results[0], results[1])


def forced_errors(navigator: Navigator, frames: list[Frame]) -> Array:
    """The errors with nothing withheld."""
    bearings_deg = [navigator.read(frame_views(navigator, one)).bearing.angle_deg - one.bearing_deg for one in frames]
    return as_bearing(np.array(bearings_deg))


def measured_card(navigator: Navigator, held_out: list[Frame], taught: list[Frame], random: Random) -> NavCard:
    """Where too few held-out frames are recognised, the taught ones set a strict limit and sigma stays wide."""
    errors_deg, sigmas_deg, signs = _agreed(navigator, held_out, random)
    measurable = np.sum(np.abs(errors_deg) < GROSS_ERROR_DEG) >= MIN_ANSWERS
    if not measurable:
        logger.warning(
            "Too few held-out frames were recognised to measure sigma, so it stays wide. "
            "A second flight over the route would measure it."
        )
        errors_deg, sigmas_deg, signs = _agreed(navigator, taught, random)
    right = np.abs(errors_deg) < GROSS_ERROR_DEG
    card = msgspec.structs.replace(navigator.card, sigma_scale=UNMEASURED_SIGMA_SCALE)
    if right.sum() < MIN_ANSWERS:
        return card
    first, second, third = (1 / np.maximum(signs[right].std(axis=0), MIN_SIGN_SPREADS)).tolist()
    familiarity = signs @ [first, second, third]
    least = float(np.quantile(familiarity[right], 1 - FAMILIAR_SHARE))
    # No sigma makes a gross error honest, so a few of them must not widen all the others' without end.
    counted = (familiarity >= least) & (right | (right.mean() < 0.8))
    scale = (
        max(honest_scale(errors_deg[counted], sigmas_deg[counted]), MIN_SIGMA_SCALE) if measurable else card.sigma_scale
    )
    return msgspec.structs.replace(card, sigma_scale=scale, sign_weights=(first, second, third), min_familiarity=least)


def knowing_its_route(navigator: Navigator, frames: list[Frame]) -> NavCard:
    """The card, with its limit no higher than the finished model's own frames reach.

    A handful of held-out frames can set it so high that plain stretches of the route itself would be withheld.
    """
    card = navigator.card
    familiarity = [np.dot(navigator.read(frame_views(navigator, frame)).signs, card.sign_weights) for frame in frames]
    least = float(np.quantile(familiarity, 1 - OWN_FRAMES_SHARE))
    return msgspec.structs.replace(card, min_familiarity=min(card.min_familiarity, least))


def _agreed(navigator: Navigator, frames: list[Frame], random: Random) -> tuple[Array, Array, Array]:
    """Errors, sigmas and signs where the views agree. Each frame counts as it is, and as on another day."""
    rows = []
    for frame in frames:
        # A network that reads plain pixels is not trained for another day, and is not judged on one.
        altered = [another_day(frame.red_blue, random)] if navigator.card.view.tones == "contrast" else []
        for red_blue in (frame.red_blue, *altered):
            reading = navigator.read(frame_views(navigator, frame, red_blue))
            bearing = reading.bearing
            if reading.agreement >= MIN_AGREEMENT and bearing.sigma_deg <= MAX_SIGMA_DEG:
                rows.append((as_bearing(bearing.angle_deg - frame.bearing_deg), bearing.sigma_deg, *reading.signs))
    table = np.reshape(rows, (-1, 5))
    return table[:, 0], table[:, 1], table[:, 2:]
