"""`waylight demo`."""

from pathlib import Path

import numpy as np

from waylight.files import check_output, replacing
from waylight.replay import Replay
from waylight_bench.demo.errors import HEADER, compare
from waylight_bench.demo.loopback import stream_and_decode
from waylight_bench.demo.report import write_report
from waylight_bench.demo.world import DURATION_S, NAV_MODEL, SKY_MODEL, demo_flight, farmland, record_flight
from waylight_report.terminal import print_table


def demo(*, out: Path = Path("build/demo")) -> None:
    """Fly a simulated flight with the shipped models.

    Args:
        out: The folder for the recording and the report.
    """
    recording, report = out / "demo-flight.mcap", out / "demo-report.html"
    check_output(report)
    print(f"Simulating a {DURATION_S} s flight ...", flush=True)
    flight, footage = demo_flight(), farmland(np.random.default_rng(0))
    with replacing(recording) as temporary:
        record_flight(temporary, flight, footage)
    print("Replaying it to a pseudo-terminal as MAVLink ...", flush=True)
    errors = compare(flight, *stream_and_decode(Replay(recording, SKY_MODEL, NAV_MODEL)))
    write_report(report, flight, footage.landscape, errors)
    print_table(HEADER, [[name, *one.cells()] for name, one in errors.items()])
    print(f"Recording: {recording}\nReport:    {report}")
