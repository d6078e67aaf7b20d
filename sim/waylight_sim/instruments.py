"""What a vehicle's instruments report during a simulated flight."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from waylight.arrays import Array, Random
from waylight.ephemeris import sun_position
from waylight.events import Attitude, Event, Gyro, Scan
from waylight.geometry import body_rates, direction
from waylight.places import Place
from waylight.sky.receptors import Receptors
from waylight.sky.rig import Rig
from waylight_sim.flight import Flight
from waylight_sim.sensor import digitize, diode_light
from waylight_sim.sky import light_on_units
from waylight_sim.weather import Weather

TILT_NOISE_DEG = 0.2
GYRO_NOISE_DPS = 0.2
GYRO_BIAS_DPS = 0.5


def sky_counts(rig: Rig, flight: Flight, start_unix_s: float, site: Place, weather: Weather, random: Random) -> Array:
    """A scan for each moment of the flight, from a sensor with the flaws in the rig's calibration."""
    receptors = Receptors(rig)
    attitudes = np.array([flight.earth_from_body(row) for row in range(len(flight.time_s))])
    sun = direction(*np.array([sun_position(start_unix_s + time_s, site) for time_s in flight.time_s.tolist()]).T)
    light = light_on_units(receptors, attitudes @ receptors.body_from_sensor, sun, weather, random)
    return digitize(receptors, diode_light(receptors, light, random), random)


def sensor_events(flight: Flight, counts: Array, random: Random) -> Iterator[Event]:
    """Tilt, a biased gyro and a scan at each moment."""
    for row, time_s in enumerate(flight.time_s.tolist()):
        tilt_deg = flight.roll_deg[row], flight.pitch_deg[row]
        yield Attitude(time_s, *random.normal(tilt_deg, TILT_NOISE_DEG).tolist())
        rates_dps = np.add(body_rates(*tilt_deg, flight.heading_rate_dps[row]), GYRO_BIAS_DPS)
        yield Gyro(time_s, *random.normal(rates_dps, GYRO_NOISE_DPS).tolist())
        yield Scan(time_s, counts[row].tolist())


def write_sensor_csv(path: Path, flight: Flight, counts: Array, start_unix_s: float) -> None:
    """A log with exact tilt and heading rate."""
    names = ["time", *(f"ch{channel}" for channel in range(counts.shape[1])), "roll_deg", "pitch_deg", "yaw_rate_dps"]
    table = np.column_stack(
        [start_unix_s + flight.time_s, counts, flight.roll_deg, flight.pitch_deg, flight.heading_rate_dps]
    )
    np.savetxt(path, table, fmt="%.14g", delimiter=",", header=",".join(names), comments="")
