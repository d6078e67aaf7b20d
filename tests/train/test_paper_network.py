import numpy as np
import pytest

from scenes import counts_for, new_pipeline, run_scans, sky_errors, turntable, waylight
from waylight.model import read_model
from waylight.sky.compass import SkyCard
from waylight_hw.presets import find_rig
from waylight_train.sky.paper import TRAINING_GRID, every_sky

FLIGHT = turntable(np.linspace(40, 400, 90))
COUNTS = counts_for(FLIGHT, find_rig("dra-w-1"))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("paper") / "paper.tflite"
    waylight("train", "sky", "--rig", "dra-w-1", "--arch", "paper", "--out", path, "--steps", 2000)
    return path


def test_it_trains_on_as_many_skies_as_the_paper():
    assert len(every_sky(*TRAINING_GRID)) == 291_600


def test_three_and_sixteen_neurons_find_the_axis_in_int8(model):
    network, card = read_model(model, SkyCard)
    shapes = [tensor["shape"].tolist() for tensor in network._interpreter.get_tensor_details()]
    assert all(shape in shapes for shape in ([3, 72], [16, 3]))
    assert card.scores["int8_median_deg"] < 0.4


def test_the_runtime_runs_it_and_wants_a_hint(model):
    assert {output.status for output in run_scans(new_pipeline(model), FLIGHT, COUNTS)} == {"ambiguous"}
    assert np.abs(sky_errors(run_scans(new_pipeline(model, hint_deg=20), FLIGHT, COUNTS), FLIGHT)).max() < 0.3
