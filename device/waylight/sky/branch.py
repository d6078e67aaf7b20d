"""Holding the 180° choice by continuity, from an operator's hint, for rigs that cannot make it."""

MAX_UNSEEN_TURN_DEG = 90.0
FASTEST_TURN_DPS = 180.0  # what may happen unseen with no gyro
GYRO_DRIFT_DPS = 3.0


class Branch:
    """Once a gap could have hidden a quarter turn, the choice is lost until the next start."""

    def __init__(self, hint_deg: float | None) -> None:
        self.expected_deg = hint_deg
        self._unseen_deg = 0.0

    def advance(self, elapsed_s: float, rate_dps: float | None) -> None:
        self._unseen_deg += elapsed_s * (FASTEST_TURN_DPS if rate_dps is None else GYRO_DRIFT_DPS)
        if self.expected_deg is None or self._unseen_deg >= MAX_UNSEEN_TURN_DEG:
            self.expected_deg = None
        elif rate_dps is not None:
            self.expected_deg += rate_dps * elapsed_s

    def confirm(self, heading_deg: float) -> None:
        if self.expected_deg is not None:
            self.expected_deg = heading_deg
            self._unseen_deg = 0.0
