"""The demo's answers against the simulator's truth."""

from dataclasses import dataclass

import numpy as np

from waylight.angles import as_bearing
from waylight.arrays import Array
from waylight.estimate import Estimate
from waylight.events import Scan, Sighting
from waylight.geometry import azimuth_elevation
from waylight.link.protocol import RATE_HZ
from waylight.pipeline import Output
from waylight_bench.demo.world import DURATION_S, GOAL_M
from waylight_sim.flight import Flight

HEADER = ["", "Answered", "RMS\nerror", "Worst\nerror", "Median\nsigma", "Within\n2 sigma"]


@dataclass(frozen=True, slots=True)
class Errors:
    time_s: Array
    angle_deg: Array
    sigma_deg: Array
    error_deg: Array
    asked: int

    @property
    def rms_deg(self) -> float:
        return float(np.sqrt(np.mean(self.error_deg**2)))

    def cells(self) -> list[str]:
        size = np.abs(self.error_deg)
        return [
            f"{len(size) / self.asked:.0%}",
            f"{self.rms_deg:.2f}°",
            f"{size.max():.2f}°",
            f"{np.median(self.sigma_deg):.2f}°",
            f"{np.mean(size <= 2 * self.sigma_deg):.0%}",
        ]


def compare(flight: Flight, outputs: list[Output], received: Array) -> dict[str, Errors]:
    scans = [(output.cause.time_s, output.sky) for output in outputs if isinstance(output.cause, Scan)]
    sightings = [output.cause for output in outputs if isinstance(output.cause, Sighting)]
    sky = [(time_s, one.angle_deg, one.sigma_deg) for time_s, one in scans if isinstance(one, Estimate)]
    goal = [
        (one.time_s, seen.angle_deg, seen.sigma_deg) for one in sightings if isinstance(seen := one.bearing, Estimate)
    ]
    course_deg, _ = azimuth_elevation([*GOAL_M, 0] - flight.position_m)

    def against(answers: Array, truth_deg: Array, asked: int) -> Errors:
        time_s, angle_deg, sigma_deg = answers.T
        return Errors(
            time_s,
            angle_deg,
            sigma_deg,
            as_bearing(angle_deg - np.interp(time_s, flight.time_s, truth_deg)),
            asked,
        )

    return {
        "Sky heading, each scan": against(np.array(sky), flight.heading_deg, len(scans)),
        "Heading on the wire": against(received, flight.heading_deg, DURATION_S * RATE_HZ["mavlink"] + 1),
        "Goal bearing, each frame": against(np.array(goal), course_deg - flight.heading_deg, len(sightings)),
    }
