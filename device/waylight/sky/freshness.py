"""How old each channel's reading is. Some loggers repeat a value until its next conversion."""

import numpy as np

from waylight.arrays import Array
from waylight.sky.receptors import Receptors

FROZEN_S = 2.0


class Freshness:
    def __init__(self, receptors: Receptors) -> None:
        self._unit_mates = receptors.members @ receptors.members.T
        self._counts = np.full(len(receptors.unit_of), np.inf)
        self._refreshed_s = np.full(len(receptors.unit_of), -np.inf)

    def ages_s(self, time_s: float, counts: Array) -> Array:
        """The time since any channel of each channel's unit last changed."""
        changed = np.abs(counts - self._counts) > 0
        self._refreshed_s[self._unit_mates @ changed > 0] = time_s
        np.copyto(self._counts, counts, where=np.isfinite(counts))
        ages: Array = np.minimum(time_s - self._refreshed_s, FROZEN_S)
        return ages
