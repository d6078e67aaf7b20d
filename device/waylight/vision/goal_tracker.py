"""The course and distance to the goal, averaged across views, and arrival."""

import math
from dataclasses import dataclass

from waylight.angles import as_heading
from waylight.events import Fix

MEMORY_S = 1.5  # we do not know our velocity, so the average lags by this long
STALE_S = 3.0
ARRIVAL_M = 100.0
MAX_ARRIVAL_SPREAD_M = 150.0
ARRIVING_FIXES = 2
DEPARTURE_M = 400.0


@dataclass(frozen=True, slots=True)
class Goal:
    course_deg: float
    distance_m: float
    arrived: bool


class GoalTracker:
    def __init__(self) -> None:
        self._time_s = -math.inf
        self._weight = 0.0
        self._to_goal_m = 0j
        self._close_fixes = 0
        self._arrived = False

    def update(self, time_s: float, fix: Fix) -> None:
        weight = 1 / max(fix.spread_m, 1.0) ** 2
        elapsed_s = abs(time_s - self._time_s)
        self._weight = weight + self._weight * math.exp(-elapsed_s / MEMORY_S) * (elapsed_s <= STALE_S)
        self._to_goal_m += (complex(*fix.to_goal_m) - self._to_goal_m) * weight / self._weight
        self._time_s = time_s
        close = abs(self._to_goal_m) <= ARRIVAL_M and fix.spread_m <= MAX_ARRIVAL_SPREAD_M
        self._close_fixes = self._close_fixes + 1 if close else 0
        self._arrived = self._close_fixes >= ARRIVING_FIXES or (self._arrived and abs(self._to_goal_m) < DEPARTURE_M)

    def goal(self, time_s: float) -> Goal | None:
        if abs(time_s - self._time_s) > STALE_S:
            return None
        course_deg = as_heading(math.degrees(math.atan2(self._to_goal_m.imag, self._to_goal_m.real)))
        return Goal(course_deg, abs(self._to_goal_m), self._arrived)
