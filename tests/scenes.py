"""Simulated logs, and running the product as a user does."""

import csv
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from waylight.angles import as_bearing
from waylight.estimate import Estimate
from waylight.events import Attitude, Scan, Site, Utc
from waylight.model import read_model
from waylight.pipeline import Pipeline
from waylight.places import Place
from waylight.sky.compass import SkyCard, SkyCompass
from waylight_bench.demo.world import SKY_MODEL
from waylight_hw.presets import find_rig
from waylight_sim.flight import Flight
from waylight_sim.instruments import sky_counts, write_sensor_csv
from waylight_sim.weather import open_sky

ROOT = Path(__file__).parents[1]
SHARED = ROOT.parent / "shared"
SARDINIA = SHARED / "data" / "sardinia"
SARDINIA_SITE = "39.258648,8.440184"

SITE = Place(-33.9, 151.2)
SITE_TEXT = "-33.9,151.2"
MORNING_S = datetime(2026, 3, 10, 23, 0, tzinfo=UTC).timestamp()  # the sun is 38° up
REFERENCE = find_rig("reference")


def command(*arguments):
    return [sys.executable, "-m", "waylight", *map(str, arguments)]


def waylight(*arguments, status=0):
    result = subprocess.run(command(*arguments), capture_output=True, text=True, check=False)
    assert result.returncode == status, result.stderr
    return result


def refusal(*arguments):
    """The one line that a refused command prints."""
    (line,) = waylight(*arguments, status=2).stderr.splitlines()
    return line


def turntable(headings_deg, rate_hz=10, pitch_deg=0.0, roll_deg=0.0):
    ones = np.ones(len(headings_deg))
    time_s = np.arange(len(ones)) / rate_hz
    return Flight(
        time_s,
        ones[:, None] * [0, 0, -100],
        headings_deg * ones,
        pitch_deg * ones,
        roll_deg * ones,
        np.gradient(headings_deg, time_s),
    )


def counts_for(flight, rig=REFERENCE, unix_s=MORNING_S, site=SITE, weather=None, seed=0):
    weather = open_sky(len(flight.time_s)) if weather is None else weather
    return sky_counts(rig, flight, unix_s, site, weather, np.random.default_rng(seed))


def write_log(path, flight, counts, unix_s=MORNING_S):
    write_sensor_csv(path, flight, counts, unix_s)
    return path


def new_pipeline(model=SKY_MODEL, rig=None, unix_s=MORNING_S, site=SITE, hint_deg=None):
    pipeline = Pipeline(SkyCompass(*read_model(model, SkyCard), rig), hint_deg)
    pipeline.step(Utc(0, unix_s))
    pipeline.step(Site(0, site))
    return pipeline


def run_scans(pipeline, flight, counts):
    outputs = []
    for time_s, roll_deg, pitch_deg, scan in zip(flight.time_s, flight.roll_deg, flight.pitch_deg, counts, strict=True):
        pipeline.step(Attitude(time_s, roll_deg, pitch_deg))
        outputs.append(pipeline.step(Scan(time_s, scan.tolist())))
    return outputs


def sky_errors(outputs, flight):
    """NaN where withheld."""
    headings = [output.sky.angle_deg if isinstance(output.sky, Estimate) else np.nan for output in outputs]
    return as_bearing(np.array(headings) - flight.heading_deg)


def read_rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def column(rows, name):
    return np.array([float(row[name] or "nan") for row in rows])


def run_scorer(name, *arguments):
    script = SHARED / "score" / name
    text = subprocess.check_output([sys.executable, "-B", script, *map(str, arguments)], text=True)
    print(text)
    return {key: float(value) for key, value in (pair.split("=") for pair in text.splitlines()[-1].split())}
