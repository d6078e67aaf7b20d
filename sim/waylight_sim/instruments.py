"""What a vehicle's instruments report during a simulated flight."""

import csv
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from waylight.arrays import Array, Random
from waylight.ephemeris import sun_position
from waylight.events import Attitude, Event, Gyro, Scan
from waylight.geometry import body_rates, direction
from waylight.logs.recording import Picture
from waylight.places import Place
from waylight.sky.receptors import Receptors
from waylight.sky.rig import Rig
from waylight.vision.camera import Camera
from waylight_sim.flight import Flight
from waylight_sim.landscape import Landscape, exposed
from waylight_sim.sensor import digitize, diode_light
from waylight_sim.sky import light_on_units
from waylight_sim.weather import Weather

FRAME_SIZE = (320, 240)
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


def picture(landscape: Landscape, camera: Camera, flight: Flight, row: int, random: Random) -> Picture:
    image = landscape.photograph(camera, FRAME_SIZE, flight.position_m[row], flight.earth_from_body(row))
    data = cv2.imencode(".jpg", exposed(image, random), [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes()
    return Picture(float(flight.time_s[row]), data, float(flight.pitch_deg[row]), float(flight.roll_deg[row]))


def write_frame_folder(
    folder: Path,
    landscape: Landscape,
    camera: Camera,
    flight: Flight,
    start_unix_s: float,
    origin: Place,
    random: Random,
) -> None:
    """A labelled frame for each moment of the flight."""
    folder.mkdir(parents=True)
    (folder / "camera.toml").write_text(
        f'horizontal_fov_deg = {camera.horizontal_fov_deg}\nfacing = "{camera.facing}"\n'
    )
    with (folder / "poses.csv").open("w", newline="") as file:
        poses = csv.writer(file)
        poses.writerow(["file", "time", "lat", "lon", "height_m", "heading_deg", "pitch_deg", "roll_deg"])
        for row, (north_m, east_m, down_m) in enumerate(flight.position_m.tolist()):
            frame, place, name = (
                picture(landscape, camera, flight, row, random),
                origin.moved(north_m, east_m),
                f"{row:05}.jpg",
            )
            (folder / name).write_bytes(frame.data)
            pose = [
                place.lat,
                place.lon,
                -down_m,
                flight.heading_deg[row] % 360,
                frame.pitch_deg,
                frame.roll_deg,
            ]
            poses.writerow([name, start_unix_s + frame.time_s, *pose])
