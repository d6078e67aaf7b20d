from dataclasses import replace

import numpy as np
import pytest

from scenes import counts_for, new_pipeline, run_scans, sky_errors, turntable, waylight
from waylight.sky.branch import Branch
from waylight_hw.presets import find_rig

ZENITH = find_rig("zenith")
FLIGHT = turntable(np.linspace(100, 820, 240))
COUNTS = counts_for(FLIGHT, ZENITH)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("zenith") / "zenith.tflite"
    waylight("train", "sky", "--rig", "zenith", "--out", path, "--steps", 1500)
    return path


def test_a_zenith_rig_is_ambiguous_without_a_hint(model):
    assert {output.status for output in run_scans(new_pipeline(model), FLIGHT, COUNTS)} == {"ambiguous"}


def test_a_rough_hint_holds_through_two_turns(model):
    assert np.abs(sky_errors(run_scans(new_pipeline(model, hint_deg=140), FLIGHT, COUNTS), FLIGHT)).max() < 1


def test_a_gap_that_could_hide_a_quarter_turn_loses_the_branch(model):
    gapped = replace(FLIGHT, time_s=FLIGHT.time_s + (np.arange(240) >= 100))
    statuses = [output.status for output in run_scans(new_pipeline(model, hint_deg=100), gapped, COUNTS)]
    assert statuses == ["ok"] * 100 + ["ambiguous"] * 140


def test_a_gyro_carries_the_branch_through_a_longer_gap():
    branch = Branch(10)
    branch.advance(10, 15)
    assert branch.expected_deg == 160
    branch.advance(30, 0)
    assert branch.expected_deg is None
