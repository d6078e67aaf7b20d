"""The heading to steer: at the goal, and into the wind.

Wind shows as a slow swing in the course to the goal. Steering further the same way stops the swing,
as proportional navigation does, with no airspeed or ground speed needed.
"""

from waylight.angles import as_bearing, as_heading
from waylight.vision.goal_tracker import Goal

GAIN = 2.0
MAX_CRAB_DEG = 25.0


class Steering:
    def __init__(self) -> None:
        self._line_deg: float | None = None  # the course at which no crab is needed

    def heading_deg(self, goal: Goal) -> float:
        swing_deg = 0.0 if self._line_deg is None else as_bearing(goal.course_deg - self._line_deg)
        crab_deg = max(-MAX_CRAB_DEG, min(MAX_CRAB_DEG, GAIN * swing_deg))
        self._line_deg = goal.course_deg - crab_deg / GAIN
        return as_heading(goal.course_deg + crab_deg)
