"""What real arrays do wrong: once for a whole sensor, or drawn afresh for each scan."""

import math

import numpy as np

from waylight.arrays import Array, Random
from waylight.sky.receptors import Receptors
from waylight.sky.rig import Aim, Diode, Rig
from waylight_sim.sensor import diode_light
from waylight_sim.sky import UnitLight

LOG_GAIN_ERRORS = (math.log(0.002), math.log(0.1))  # from a calibrated array to one straight off the bench
RAILED = 1e4


def flawed_rig(rig: Rig, gain_error: float, random: Random) -> Rig:
    """One built sensor. A gain error of 0.1 comes with polarizers 3° off and units aimed 1.5° off."""
    diodes = [
        Diode(gain=math.exp(gain), polarizer_offset_deg=30 * angle, contrast=math.exp(contrast / 2))
        for gain, angle, contrast in random.normal(0, gain_error, (rig.channel_count, 3)).tolist()
    ]
    return rig.calibrated(
        diodes, [Aim(*aim) for aim in random.normal(0, 15 * gain_error, (len(rig.units), 2)).tolist()]
    )


def flawed_light(receptors: Receptors, light: UnitLight, random: Random) -> Array:
    """Diode light under errors of gain, polarizer angle and contrast."""
    count, channels = len(light.intensity), len(receptors.unit_of)
    size = np.exp(random.uniform(*LOG_GAIN_ERRORS, (count, 1))).astype(np.float32)
    gain, angle, contrast = size * random.standard_normal((3, count, channels), np.float32)
    unit_gain = np.exp(2 * size * random.standard_normal(light.intensity.shape, np.float32))
    behind = diode_light(receptors, light, random, 1 + contrast + 1.5j * angle)
    flawed: Array = behind * np.exp(gain) * unit_gain[:, receptors.unit_of]
    return flawed


def broken_channels(receptors: Receptors, light: Array, random: Random) -> Array:
    """In about half the scans, channels or whole units die, rail, stick, copy a neighbour or lose a filter."""
    count, units = len(light), receptors.unit_of
    rate = np.maximum(random.uniform(-0.12, 0.12, (count, 1)), 0)
    whole_unit = (random.random((count, units.max() + 1)) < rate)[:, units]
    converters = random.random((count, len(units) // 2 + 1)) < random.uniform(-1.5, 0.35, (count, 1))
    rows, channels = np.nonzero(
        whole_unit | converters[:, np.arange(len(units)) // 2] | (random.random(light.shape, np.float32) < rate)
    )
    unit_kind = random.integers(5, size=(count, units.max() + 1))[rows, units[channels]]
    unit_kind = np.where(converters[rows, channels // 2], rows % 2, unit_kind)  # a failed converter reads a rail
    unit_mean = ((light @ receptors.members) / receptors.members.sum(axis=0))[rows, units[channels]]
    failures = [
        np.zeros(len(rows)),
        np.full(len(rows), RAILED),
        np.exp(random.normal(0, 0.6, len(rows))),
        light[rows, np.minimum(channels | 1, len(units) - 1)],
        unit_mean * random.uniform(1, 3.5, len(rows)),
    ]
    broken = light.copy()
    broken[rows, channels] = np.choose(unit_kind, failures)
    return broken


def wrong_wiring(receptors: Receptors, random: Random) -> Array:
    """A channel order that comes of one or two mistakes, such as a cable reversed, shifted or swapped."""
    count, size = len(receptors.unit_of), int(receptors.members[:, 0].sum())
    order = np.arange(count)
    for _ in range(random.integers(1, 3)):
        group = int(random.choice([size, size, size, 8, 16]))
        blocks = order.reshape(-1, group if count % group == 0 else 1)
        mistakes = [
            order[::-1],
            blocks[::-1],
            blocks[:, ::-1],
            blocks.T,
            blocks[:, random.permutation(blocks.shape[1])],
            blocks[:, random.permutation(blocks.shape[1])],
            random.permutation(blocks),
            random.permutation(blocks),
            np.roll(order, random.integers(1, size) + size * random.integers(count // size)),
            random.permutation(order),
        ]
        order = mistakes[random.integers(len(mistakes))].ravel()
    merely_turned = np.array_equal(order, np.roll(np.arange(count), -order[0])) and order[0] % size == 0
    return wrong_wiring(receptors, random) if merely_turned else order
