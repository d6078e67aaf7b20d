import numpy as np
import pytest

from waylight.angles import as_bearing
from waylight.estimate import Estimate, Withheld
from waylight.heading_filter import HeadingFilter


def feed(heading_filter, headings_deg, gyro_dps, step_s=0.1):
    outputs = []
    for heading_deg in headings_deg:
        heading_filter.advance(step_s, gyro_dps)
        if heading_deg is not None:
            heading_filter.update(Estimate(heading_deg % 360, 1.0, 0.8), with_gyro=gyro_dps is not None)
        outputs.append(heading_filter.heading())
    return outputs


@pytest.mark.parametrize(("gyro_dps", "limit_deg"), [(21.0, 0.5), (None, 1.0)])
def test_follows_a_turn_through_north(gyro_dps, limit_deg):
    truth = 300 + 2.0 * np.arange(600)
    outputs = feed(HeadingFilter(), truth + np.random.default_rng(0).normal(0, 1, 600), gyro_dps)
    errors = as_bearing(np.array([output.angle_deg for output in outputs]) - truth)
    assert np.sqrt(np.mean(errors[100:] ** 2)) < limit_deg


def test_averaging_never_goes_below_the_slow_error():
    assert 0.8 < feed(HeadingFilter(), [10] * 2000, 0.0)[-1].sigma_deg < 0.9


def test_coasts_on_the_gyro_with_growing_sigma_then_falls_silent():
    outputs = feed(HeadingFilter(), [*range(100)] + [None] * 60, 10.0)
    assert outputs[139].angle_deg == pytest.approx(139, abs=0.1)
    assert outputs[139].sigma_deg > outputs[99].sigma_deg
    assert outputs[-1] is Withheld.NO_DATA


def test_falls_silent_soon_without_a_gyro():
    assert feed(HeadingFilter(), [10] * 20 + [None] * 7, None)[-1] is Withheld.NO_DATA


@pytest.mark.parametrize("gyro_dps", [0.0, None])
def test_an_outlier_is_never_sent(gyro_dps):
    outputs = feed(HeadingFilter(), [10] * 20 + [190] + [10] * 5, gyro_dps)
    assert all(output.angle_deg == pytest.approx(10) for output in outputs if isinstance(output, Estimate))
    assert isinstance(outputs[-1], Estimate)


def test_lasting_disagreement_silences_and_then_restarts():
    outputs = feed(HeadingFilter(), [10] * 20 + [100] * 10, 0.0)
    assert outputs[23] is Withheld.INCONSISTENT
    assert outputs[-1].angle_deg == pytest.approx(100)


def test_prediction_leaves_the_state_alone():
    heading_filter = HeadingFilter()
    last = feed(heading_filter, range(50), 10.0)[-1]
    assert heading_filter.heading(0.5, 10.0).angle_deg == pytest.approx(last.angle_deg + 5, abs=0.05)
    assert heading_filter.heading() == last
