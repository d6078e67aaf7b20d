"""The true motion of a vehicle that holds its speed and height, and banks into its turns."""

from dataclasses import dataclass

import numpy as np

from waylight.arrays import Array
from waylight.geometry import direction, earth_from_body

GRAVITY_MPS2 = 9.81


@dataclass(frozen=True, slots=True)
class Flight:
    """A row for each moment."""

    time_s: Array
    position_m: Array  # north, east and down
    heading_deg: Array  # unwrapped
    pitch_deg: Array
    roll_deg: Array
    heading_rate_dps: Array

    def earth_from_body(self, row: int) -> Array:
        return earth_from_body(self.heading_deg[row], self.pitch_deg[row], self.roll_deg[row])


def fly(time_s: Array, heading_deg: Array, start_m: tuple[float, float, float], speed_mps: float) -> Flight:
    """Follow these unwrapped headings."""
    rate_dps = np.gradient(heading_deg, time_s)
    steps_m = speed_mps * np.diff(time_s, prepend=time_s[0])[:, None] * direction(heading_deg, 0.0)
    roll_deg = np.degrees(np.arctan(speed_mps * np.radians(rate_dps) / GRAVITY_MPS2))
    return Flight(time_s, start_m + np.cumsum(steps_m, axis=0), heading_deg, np.zeros(len(time_s)), roll_deg, rate_dps)
