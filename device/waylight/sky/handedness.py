"""Noticing a compass that turns against the gyro.

A rig wired as its own mirror image sees a perfectly good sky, so no single scan can show the mistake.
"""

from waylight.angles import as_bearing

STEP_DEG = 10.0  # of the gyro's turn, between comparisons
MAX_STEP_S = 3.0
MAX_VOTES = 5


class Handedness:
    def __init__(self) -> None:
        self._votes = 0
        self._from_deg: float | None = None
        self._turned_deg = 0.0
        self._elapsed_s = 0.0

    @property
    def mirrored(self) -> bool:
        return self._votes < 0

    def advance(self, elapsed_s: float, rate_dps: float | None) -> None:
        self._elapsed_s += elapsed_s
        if rate_dps is None or self._elapsed_s > MAX_STEP_S or abs(self._turned_deg) > 6 * STEP_DEG:
            self._from_deg = None
        else:
            self._turned_deg += rate_dps * elapsed_s

    def observe(self, heading_deg: float) -> None:
        if self._from_deg is not None:
            if abs(self._turned_deg) < STEP_DEG:
                return
            share = as_bearing(heading_deg - self._from_deg) / self._turned_deg
            if 0.5 < abs(share) < 2:
                self._votes = max(-MAX_VOTES, min(MAX_VOTES, self._votes + (1 if share > 0 else -1)))
        self._from_deg, self._turned_deg, self._elapsed_s = heading_deg, 0.0, 0.0
