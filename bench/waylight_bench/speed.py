"""`make bench`: how long each stage takes on this machine, on one thread."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from waylight.events import Event, Scan, Site, Utc
from waylight.geometry import earth_from_body
from waylight.model import read_model
from waylight.pipeline import Pipeline
from waylight.sky.compass import SkyCard, SkyCompass
from waylight.sky.receptors import Receptors
from waylight.vision.navigator import NavCard, Navigator
from waylight_bench.demo import world
from waylight_hw.presets import find_rig
from waylight_report.terminal import print_table
from waylight_sim.flight import Flight, fly
from waylight_sim.instruments import sensor_events, sky_counts, write_sensor_csv
from waylight_sim.land.footage import FRAME_SIZE
from waylight_sim.land.procedural import ORIGIN
from waylight_sim.weather import open_sky, random_weather
from waylight_train.sky.paper import TRAINING_GRID, every_sky, open_sky_inputs

SCAN_HZ = 100
LOG_SECONDS = (60, 600)


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _flight(duration_s: float) -> Flight:
    time_s = np.arange(duration_s * SCAN_HZ) / SCAN_HZ
    return fly(time_s, 6 * time_s + 20 * np.sin(time_s / 3), (0, 0, -100), 5)


def _command_seconds(*arguments: object) -> float:
    line = [sys.executable, "-m", "waylight", *map(str, arguments)]
    return min(_seconds(lambda: subprocess.run(line, check=True, capture_output=True)) for _ in range(2))


def _spread(seconds: Iterable[float]) -> str:
    median, slow = np.percentile(list(seconds), [50, 99]) * 1e6
    return f"{median:.0f} µs (99%: {slow:.0f} µs)"


def _scan_times() -> str:
    random, flight = np.random.default_rng(0), _flight(60)
    network, card = read_model(world.SKY_MODEL, SkyCard)
    counts = sky_counts(
        card.rig, flight, world.START_UNIX_S, ORIGIN, random_weather(random, len(flight.time_s)), random
    )
    pipeline = Pipeline(SkyCompass(network, card))
    events: list[Event] = [Utc(0, world.START_UNIX_S), Site(0, ORIGIN), *sensor_events(flight, counts, random)]
    times = [(event, _seconds(partial(pipeline.step, event))) for event in events]
    return _spread(seconds for event, seconds in times if isinstance(event, Scan))


def _frame_times(size: tuple[int, int]) -> str:
    navigator = Navigator(*read_model(world.NAV_MODEL, NavCard))
    footage = replace(world.farmland(np.random.default_rng(0)), size=size)
    images = (footage.image(np.array([0, 0, -100]), earth_from_body(turn)) for turn in range(0, 360, 12))
    return _spread(_seconds(partial(navigator.sight, image, world.CAMERA, 0, 0)) for image in images)


def _replay_speed(duration_s: int) -> str:
    flight, random = _flight(duration_s), np.random.default_rng(0)
    counts = sky_counts(find_rig("reference"), flight, world.START_UNIX_S, ORIGIN, open_sky(len(flight.time_s)), random)
    with tempfile.TemporaryDirectory() as scratch:
        log, out = Path(scratch) / "log.csv", Path(scratch) / "out.csv"
        write_sensor_csv(log, flight, counts, world.START_UNIX_S)
        site = f"{ORIGIN.lat},{ORIGIN.lon}"
        seconds = _command_seconds("replay", log, "--sky", world.SKY_MODEL, "--site", site, "--csv", out)
    return f"{duration_s / seconds:.0f} × real time"


if __name__ == "__main__":
    simulation_s = _seconds(lambda: open_sky_inputs(Receptors(find_rig("dra-w-3")), every_sky(*TRAINING_GRID)))
    print_table(
        ["Stage", "Time"],
        [
            ["Scan of 32 diodes to filtered heading, in mixed weather", _scan_times()],
            *([f"{size[0]} × {size[1]} frame to bearing", _frame_times(size)] for size in (FRAME_SIZE, (1920, 1440))),
            *([f"`waylight replay`, {seconds} s at {SCAN_HZ} Hz", _replay_speed(seconds)] for seconds in LOG_SECONDS),
            ["Simulating 291,600 skies for dra-w-3", f"{simulation_s:.0f} s"],
            ["`waylight --help`", f"{_command_seconds('--help'):.2f} s"],
        ],
    )
