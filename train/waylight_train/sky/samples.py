"""Simulated scans for training: a stock of skies, read through a differently flawed sensor each time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields

import numpy as np

from waylight.arrays import Array, Random
from waylight.geometry import direction, earth_from_body
from waylight.progress import progress
from waylight.sky.compass import MAX_TILT_DEG
from waylight.sky.receptors import Receptors
from waylight.sky.rig import Rig
from waylight.sky.sun_map import BLUR_DEG, SUN_GRID
from waylight_sim.faults import broken_channels, flawed_light, wrong_wiring
from waylight_sim.sensor import digitize
from waylight_sim.sky import UnitLight, light_on_units
from waylight_sim.weather import random_weather

SKIES_AT_ONCE = 5000
NO_SKY_SHARE = 0.15
MISWIRED_SHARE = 0.75  # of those
WIRINGS = 2000
TILT_ERROR_DEG = 4.0  # at its worst
KNOWN_FAULTS_SHARE = 0.6  # the rest keep the network useful after a repair
LOG_EXPOSURES = (math.log(0.01), math.log(0.5))  # of the ADC's range


@dataclass(frozen=True, slots=True)
class Skies:
    """Skies over a vehicle that faces north, a row each."""

    sun_deg: Array  # azimuth and elevation
    tilt_deg: Array  # pitch and roll
    earth_from_sensor: Array
    light: UnitLight

    def __len__(self) -> int:
        return len(self.sun_deg)

    def __getitem__(self, rows: slice | Array) -> "Skies":
        return Skies(self.sun_deg[rows], self.tilt_deg[rows], self.earth_from_sensor[rows], self.light[rows])


class Sampler:
    def __init__(self, rig: Rig, random: Random) -> None:
        self.receptors = Receptors(rig.as_designed())
        self._working = Receptors(rig).working
        self._random = random
        self._wirings = np.array([wrong_wiring(self.receptors, random) for _ in range(WIRINGS)])

    def skies(self, count: int) -> Skies:
        random = self._random
        sun_deg = np.column_stack([random.uniform(0, 360, count), random.uniform(-4, 85, count)])
        lean_deg = MAX_TILT_DEG * random.random(count) ** 2 * np.exp(2j * np.pi * random.random(count))
        tilt_deg = np.column_stack([lean_deg.real, lean_deg.imag])
        attitudes = np.array([earth_from_body(0, *tilt) for tilt in tilt_deg.tolist()])
        sun = direction(*sun_deg.T)
        starts = range(0, count, SKIES_AT_ONCE)
        parts = [
            light_on_units(self.receptors, attitudes[rows], sun[rows], random_weather(random, len(sun[rows])), random)
            for start in progress(starts, "Simulating skies", len(starts))
            for rows in [slice(start, start + SKIES_AT_ONCE)]
        ]
        light = UnitLight(*(np.concatenate([getattr(part, key.name) for part in parts]) for key in fields(UnitLight)))
        return Skies(sun_deg, tilt_deg, attitudes, light)

    def scans(self, skies: Skies, no_sky_count: int = 0) -> Array:
        """Counts. The first `no_sky_count` rows are made worthless."""
        random = self._random
        light = flawed_light(self.receptors, skies.light, random)
        light[:no_sky_count] = self._no_sky(light[:no_sky_count])
        light = broken_channels(self.receptors, light, random)
        light *= self._working | (random.random((len(light), 1)) > KNOWN_FAULTS_SHARE)
        return digitize(self.receptors, light, random, np.exp(random.uniform(*LOG_EXPOSURES, (len(light), 1))))

    def inputs(self, skies: Skies, counts: Array) -> tuple[Array, Array]:
        """The network's inputs, and the opponent ratios behind them."""
        receptors = self.receptors
        ratios, means = receptors.opponent(receptors.light(counts, receptors.usable(counts)))
        tilt_errors = self._random.normal(0, np.radians(TILT_ERROR_DEG), (len(counts), 3)) * self._random.random(
            (len(counts), 1)
        )
        down = skies.earth_from_sensor[:, 2] + tilt_errors * [1, 1, 0.3]
        return receptors.network_input("scan", ratios, means, counts, down), ratios

    def batches(self, stock: Skies, size: int) -> Iterator[tuple[Array, Array]]:
        """Endless inputs, and targets laid out like the network's outputs."""
        no_sky_count = round(size * NO_SKY_SHARE)
        no_sky = (np.arange(size) < no_sky_count)[:, None]
        grid = (SUN_GRID.T / np.radians(BLUR_DEG) ** 2).astype(np.float32)
        while True:
            skies = stock[self._random.integers(len(stock), size=size)]
            inputs, ratios = self.inputs(skies, self.scans(skies, no_sky_count))
            sun = np.einsum("ni,nij->nj", direction(*skies.sun_deg.T), skies.earth_from_sensor).astype(np.float32)
            closeness = sun @ grid
            belief = np.exp(np.maximum(closeness - closeness.max(axis=1, keepdims=True), -30))
            belief *= ~no_sky / belief.sum(axis=1, keepdims=True)
            errors = np.where(no_sky, -1, self._errors(skies.light, ratios))
            yield inputs, np.concatenate([belief, no_sky, errors], axis=1, dtype=np.float32)

    def _errors(self, light: UnitLight, ratios: Array) -> Array:
        """Each channel's departure from its unit's diluted sky, then each unit's dilution; -1 where unlit."""
        receptors = self.receptors
        units, clear = receptors.unit_of, light.open_polarization
        seen = light.polarized / (light.intensity + light.glare + 1e-9)
        kept = (seen * clear.conj()).real / (np.abs(clear) ** 2 + 1e-9)
        ideal = 1 + (receptors.tunings * (kept * clear)[:, units]).real
        departure = ratios / ideal
        weights = lit = np.sign(ratios)
        for _ in range(4):  # toward each unit's median, so that one bad channel does not taint the others
            shared = ((weights * departure) @ receptors.members) / (weights @ receptors.members + 1e-9)
            errors = np.abs(departure / (shared[:, units] + 1e-9) - 1) * ideal
            weights = lit / (errors**2 + 1e-4)
        return np.hstack([np.where(lit, errors, -1), np.where(lit @ receptors.members, np.abs(1 - kept), -1)])

    def _no_sky(self, light: Array) -> Array:
        """Wrong wiring, or unpolarized light with any amount of noise."""
        random, receptors = self._random, self.receptors
        count = len(light)
        by_unit = np.exp(random.normal(0, random.uniform(0, 0.7, (count, 1)), (count, len(receptors.views))))
        noise = np.exp(random.normal(0, np.exp(random.uniform(-6, 0, (count, 1))), light.shape))
        miswired = np.take_along_axis(light, self._wirings[random.integers(WIRINGS, size=count)], axis=1)
        return np.where(random.random((count, 1)) < MISWIRED_SHARE, miswired, by_unit[:, receptors.unit_of] * noise)
