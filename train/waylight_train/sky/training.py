"""From a rig to a checked int8 sky model."""

from pathlib import Path

import msgspec
import numpy as np

from waylight.angles import as_bearing
from waylight.arrays import Array
from waylight.estimate import Estimate
from waylight.events import Attitude, Scan
from waylight.model import write_model
from waylight.network import Network
from waylight.progress import progress
from waylight.sky.compass import FIT_NOISE_SHARE, SkyCard, SkyCompass
from waylight.sky.rig import Rig
from waylight.sky.sun_map import find_sun
from waylight_quantize.convert import to_int8
from waylight_quantize.loss import checked_loss
from waylight_quantize.tensorflow_import import keras
from waylight_train.fitting import fit
from waylight_train.scores import accuracy, honest_scale
from waylight_train.sky.network import build_network, sky_loss
from waylight_train.sky.samples import Sampler, Skies

MAX_BATCH = 512
MAX_BATCH_READINGS = 50_000  # a large rig learns more from each scan
PEAK_RATE = 4e-3
WEIGHT_DECAY = 0.02
MAX_SKIES = 600_000
MAX_UNIT_SKIES = 30_000_000  # skies × units, which bounds the time and memory of large rigs
TEST_SKIES = 3000
NO_SKY_MARGIN = 0.04


def train_sky(rig: Rig, out: Path, steps: int, seed: int) -> dict[str, float]:
    """Write the model, and return its scores on simulated skies that it never saw."""
    keras.utils.set_random_seed(seed)
    sampler = Sampler(rig, np.random.default_rng(seed))
    batch = min(MAX_BATCH, MAX_BATCH_READINGS // rig.channel_count)
    stock = sampler.skies(min(MAX_SKIES, MAX_UNIT_SKIES // len(rig.units), steps * batch // 4))
    batches = sampler.batches(stock, batch)
    representative, _ = next(sampler.batches(stock, MAX_BATCH))
    model = build_network(representative.shape[1], rig.channel_count + len(rig.units))
    fit(model, sky_loss, batches, steps, PEAK_RATE, WEIGHT_DECAY, "Training")
    flatbuffer = to_int8(model, representative)

    skies = sampler.skies(TEST_SKIES)
    counts = sampler.scans(skies)
    inputs, _ = sampler.inputs(skies, counts)
    scores = checked_loss(model, flatbuffer, inputs, lambda outputs: _axis_errors(outputs, skies))
    network = Network(flatbuffer)
    # Some wrong wirings look like a turn, most of all on a small rig, so even a good sky leaves some doubt.
    usual_no_sky = float(np.median([find_sun(network(one), np.eye(3), 45).no_sky for one in inputs]))
    card = SkyCard(rig=rig.as_designed(), max_no_sky=NO_SKY_MARGIN + 3 * usual_no_sky, axis_only=rig.sees_only_axis)
    errors_deg, estimates = run_compass(network, card, skies, counts)
    scale = honest_scale(errors_deg, np.array([estimate.noise_deg / FIT_NOISE_SHARE for estimate in estimates]))
    card = msgspec.structs.replace(card, sigma_scale=scale)
    errors_deg, estimates = run_compass(network, card, skies, counts)
    scores |= accuracy(errors_deg, np.array([estimate.sigma_deg for estimate in estimates]), len(skies))
    write_model(out, flatbuffer, msgspec.structs.replace(card, rig=rig, scores=scores), inputs[:8])
    return scores


def _axis_errors(outputs: Array, skies: Skies) -> Array:
    """The network's error in the sun's bearing, given the right half of the circle."""
    bearings_deg = [
        find_sun(output, attitude, elevation_deg, azimuth_deg).bearing_deg
        for output, attitude, (azimuth_deg, elevation_deg) in zip(
            outputs, skies.earth_from_sensor, skies.sun_deg, strict=True
        )
    ]
    return as_bearing(np.array(bearings_deg - skies.sun_deg[:, 0]))


def run_compass(network: Network, card: SkyCard, skies: Skies, counts: Array) -> tuple[Array, list[Estimate]]:
    """The runtime's answers. The true heading is always north, and a rig that needs a hint is given one."""
    compass = SkyCompass(network, card, adapt=False)  # each scan comes from another sensor
    hint_deg = 0.0 if card.axis_only else None
    estimates = []
    for row in progress(range(len(skies)), "Testing", len(skies)):
        pitch_deg, roll_deg = skies.tilt_deg[row]
        scan, attitude = Scan(row, counts[row].tolist()), Attitude(row, roll_deg, pitch_deg)
        estimate = compass.heading(scan, attitude, tuple(skies.sun_deg[row]), expected_deg=hint_deg)
        if isinstance(estimate, Estimate):
            estimates.append(estimate)
    return as_bearing(np.array([estimate.angle_deg for estimate in estimates])), estimates
