import numpy as np
import pytest

from waylight.angles import as_bearing
from waylight.estimate import Estimate
from waylight.events import Fix
from waylight.vision.goal_tracker import Goal, GoalTracker
from waylight.vision.steering import Steering


def fix(north_m, east_m, spread_m=30):
    return Fix(Estimate(0, 1, 1), (north_m, east_m), spread_m)


def test_the_course_is_averaged_across_north_and_then_goes_stale():
    tracker = GoalTracker()
    for step in range(40):
        tracker.update(step / 10, fix(1000, 100 * (-1) ** step))
    assert abs(as_bearing(tracker.goal(4).course_deg)) < 0.5
    assert tracker.goal(8) is None


def test_a_vague_fix_counts_for_little():
    tracker = GoalTracker()
    tracker.update(0, fix(1000, 0))
    tracker.update(0.1, fix(0, 1000, spread_m=600))
    assert tracker.goal(0.1).course_deg < 0.5


def test_arrival_takes_two_sure_fixes_and_lasts_until_we_leave():
    tracker, arrived = GoalTracker(), []
    for time_s, one in enumerate(
        [fix(50, 0, 400), fix(50, 0, 400), fix(50, 0), fix(40, 0), fix(-200, 0), fix(-900, 0)]
    ):
        tracker.update(5 * time_s, one)
        arrived.append(tracker.goal(5 * time_s).arrived)
    assert arrived == [False, False, False, True, True, False]


@pytest.mark.parametrize("wind_mps", [5j, -5j, 0])
def test_steering_leans_into_a_crosswind(wind_mps):
    def drift_m(law):
        place, farthest = -5000 + 0j, 0.0
        for _ in range(500):
            if abs(place) < 20:
                return farthest
            place += wind_mps + 15 * np.exp(
                1j * np.radians(law(Goal(np.angle(-place, deg=True) % 360, abs(place), False)))
            )
            farthest = max(farthest, abs(place.imag))
        return np.inf

    assert drift_m(Steering().heading_deg) <= 0.65 * drift_m(lambda goal: goal.course_deg) + 1e-6
