import re

import numpy as np
import pytest

from scenes import MORNING_S, REFERENCE, SARDINIA, SARDINIA_SITE, SITE, counts_for, turntable, waylight
from waylight.angles import as_bearing
from waylight.ephemeris import sun_position
from waylight.model import read_model
from waylight.sky.compass import SkyCard, SkyCompass
from waylight.sky.receptors import Receptors
from waylight_bench.demo.world import SKY_MODEL
from waylight_bench.pol_ann.covers import covered_light
from waylight_bench.sky.baselines import rayleigh_template, vector_sum, with_gains_only
from waylight_bench.sky.expected_error import expected_errors
from waylight_bench.sky.model_study import radiative_errors
from waylight_hw.presets import find_rig


@pytest.mark.parametrize(("tilt_deg", "limit_deg"), [(0, 0.25), (30, 0.5)])
def test_the_shipped_model_on_skies_from_radiative_transfer(tilt_deg, limit_deg):
    (errors,) = radiative_errors([SkyCompass(*read_model(SKY_MODEL, SkyCard), adapt=False)], tilt_deg)
    assert np.isfinite(errors).mean() > 0.9
    assert np.nanmedian(errors) <= limit_deg
    assert np.nanmax(errors) < 3


@pytest.mark.parametrize("baseline", [rayleigh_template, vector_sum])
def test_the_baselines_work_on_a_clean_sky(baseline):
    flight = turntable(np.arange(3.0, 360, 17))
    headings = [
        baseline(with_gains_only(REFERENCE), counts, sun_position(MORNING_S, SITE)) for counts in counts_for(flight)
    ]
    assert np.abs(as_bearing(np.array(headings) - flight.heading_deg)).max() < 2


def test_we_halve_the_baselines_error_on_the_same_real_rows(sardinia_model):
    logs = sorted(SARDINIA.glob("check/*.csv"))
    printed = waylight("study", "sky-logs", *logs, "--sky", sardinia_model, "--site", SARDINIA_SITE).stdout
    ours, template, summed = (
        float(re.search(rf"{name}\s+([\d.]+)°", printed)[1]) for name in ("Waylight", "template", "sum")
    )
    assert ours < min(template, summed) / 2


def test_a_high_sun_is_expected_to_be_harder():
    low, high = (np.median(expected_errors(REFERENCE, (sun, sun), 0, 120)) for sun in (20, 75))
    assert high > 2 * low


@pytest.mark.parametrize("rig", ["reference", "zenith", "dra-l-1"])
def test_rig_show_draws_any_rig(rig, tmp_path):
    waylight("rig", "show", rig, "--out", tmp_path / "rig.html")
    html = (tmp_path / "rig.html").read_text(encoding="utf-8")
    assert html.count("data:image/png") == 2
    assert html.count("<tr>") == 1 + len(find_rig(rig).units)


def test_the_papers_covers_hide_what_they_should():
    lights = covered_light(Receptors(find_rig("dra-w-1")))
    whole = lights["A", "dark"].intensity
    assert (lights["D", "dark"].intensity / whole).mean() == pytest.approx(0.7, abs=0.01)
    assert 0.1 < 1 - (lights["B", "dark"].intensity / whole).mean() < 0.4
    assert lights["D", "left out"].intensity == pytest.approx(whole, rel=1e-4)


@pytest.mark.slow
def test_the_pol_ann_study_runs_from_end_to_end(tmp_path):
    waylight("study", "pol-ann", "--effort", 0.01, "--out", tmp_path / "study.html")
    html = (tmp_path / "study.html").read_text(encoding="utf-8")
    assert html.count("data:image/png") == 6
    assert "1% of the usual training" in html
    assert "DISAGREES" in html
