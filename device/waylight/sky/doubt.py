"""Weighing the network's belief that a scan is no sky against the scans before it.

Wrong wiring and indoor light cast some doubt on every scan, while leaves and glitches cast it on a few.
"""

RATE = 0.02  # each scan's share in the running doubt
OPENING_DOUBT = 0.04  # over the limit, so that the first scans are judged strictly
MAX_PASSING_DOUBT = 0.6


class Doubt:
    def __init__(self, limit: float) -> None:
        self._limit = limit
        self._running = limit + OPENING_DOUBT

    def rejects(self, no_sky: float) -> bool:
        self._running += RATE * (no_sky - self._running)
        if self._running < self._limit:
            return no_sky > MAX_PASSING_DOUBT
        return no_sky > self._limit * (1 - self._running)
