import numpy as np
import pytest

from waylight_bench.inspection.neurons import KINDS, tuning
from waylight_bench.navigation.closed_loop import bat_flight
from waylight_bench.navigation.world import VIEWS_A_PLACE, good_sectors_deg
from waylight_sim.land.survey import Route


def test_neurons_are_classed_by_their_peaks_however_gaze_was_sampled():
    random = np.random.default_rng(0)
    gazes = np.concatenate([random.uniform(-180, 180, 1000), random.normal(0, 20, 3000)])

    def bump(peak_deg):
        return np.exp(8 * (np.cos(np.radians(gazes - peak_deg)) - 1))

    neurons = [random.random(4000), bump(175), bump(40) + bump(130), bump(-90) + bump(0) + bump(90), np.zeros(4000)]
    found = tuning(np.column_stack(neurons), gazes)
    assert [KINDS[kind] for kind in found.kinds] == KINDS
    assert found.peaks_deg[1] == pytest.approx(175, abs=5)
    assert found.widths_deg[1] == pytest.approx(57, abs=6)


def test_a_sector_may_cross_north():
    errors = np.full((3, VIEWS_A_PLACE), 90.0)
    errors[0, [-2, -1, 0, 1, 2, 30]] = errors[1] = 5
    assert good_sectors_deg(errors).tolist() == [25, 360, 0]


def test_the_bat_arrives_only_if_it_is_told_the_way():
    route = Route(-9000 + 0j, 0j)
    assert bat_flight(lambda place, heading: np.angle(-place, deg=True) - heading, route, route.start, 20).arrived
    assert not bat_flight(lambda place, heading: 0, route, route.start, 0).arrived
