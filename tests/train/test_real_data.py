import pytest

from scenes import SARDINIA, SARDINIA_SITE, read_rows, run_scorer, waylight
from waylight.sky.rig import read_rig

FAR_GOAL = "41.045,-83.305"


def test_calibration_finds_sardinias_bad_channels(sardinia_rig):
    faulty = {channel for channel, diode in enumerate(read_rig(sardinia_rig).diodes) if diode.fault}
    assert faulty >= {20, 28, 29, 30, 31}
    assert {channel // 4 for channel in faulty} == {5, 7}  # a slipped filter, and duplicates


def test_sardinia_on_other_days(sardinia_model, tmp_path):
    for log in SARDINIA.glob("check/*.csv"):
        waylight("replay", log, "--sky", sardinia_model, "--site", SARDINIA_SITE, "--csv", tmp_path / log.name)
    scores = run_scorer("sky.py", SARDINIA / "check", tmp_path)
    assert scores["median_turn_rms_deg"] <= 2.1
    assert scores["answered"] >= 0.95
    assert scores["median_offset_deg"] <= 7
    assert scores["gross_errors"] <= 0.001
    assert scores["within_2_sigma"] >= 0.9
    after_sunset = read_rows(tmp_path / "2022-05-13T1900Z.csv")
    assert {row["sky_heading_deg"] + row["heading_deg"] for row in after_sunset} == {""}


@pytest.mark.slow
def test_seneca_on_the_second_pass(shared, tmp_path):
    seneca, model, out = shared / "data" / "seneca", tmp_path / "nav.tflite", tmp_path / "out.csv"
    print(waylight("train", "nav", seneca / "pass1", "--goal", FAR_GOAL, "--out", model).stdout)
    waylight("replay", seneca / "pass2", "--nav", model, "--csv", out)
    scores = run_scorer("nav.py", seneca / "pass2", out, FAR_GOAL)
    assert scores["mean_deg"] <= 6
    assert scores["answered"] >= 0.7
