"""Places on the earth, and the offsets between them."""

import re

import msgspec
import numpy as np

from waylight.arrays import Array, Numbers
from waylight.errors import InputError

EARTH_RADIUS_M = 6_371_000.0
_COORDINATE = r"([-+]?\d+(?:\.\d*)?)\s*°?\s*"
_LAT_LON = re.compile(rf"{_COORDINATE}([NS]?)\s*[,; ]\s*{_COORDINATE}([EW]?)", re.IGNORECASE)


class Place(msgspec.Struct, frozen=True):
    lat: float
    lon: float

    def __post_init__(self) -> None:
        if not (abs(self.lat) <= 90 and abs(self.lon) <= 180):
            raise ValueError("latitude runs from -90 to 90, and longitude from -180 to 180")

    def offset_from(self, lat: Numbers, lon: Numbers) -> Array:
        """Metres north and east to this place along the great circle, as seen from each lat, lon."""
        start, end, across = np.radians(lat), np.radians(self.lat), np.radians(self.lon - lon)
        east = np.sin(across) * np.cos(end)
        north = np.cos(start) * np.sin(end) - np.sin(start) * np.cos(end) * np.cos(across)
        along = np.sin(start) * np.sin(end) + np.cos(start) * np.cos(end) * np.cos(across)
        arc = np.arctan2(np.hypot(north, east), along)
        offset: Array = np.stack([north, east], axis=-1) * (EARTH_RADIUS_M / np.sinc(arc / np.pi))[..., None]
        return offset

    def moved(self, north_m: float, east_m: float) -> "Place":
        """A place a few kilometres away at most."""
        lat = self.lat + np.degrees(north_m / EARTH_RADIUS_M)
        lon = self.lon + np.degrees(east_m / EARTH_RADIUS_M) / np.cos(np.radians((self.lat + lat) / 2))
        return Place(float(lat), float((lon + 180) % 360 - 180))


def parse_place(text: str) -> Place:
    """LAT,LON in decimal degrees, with signs or with N, S, E and W."""
    match = _LAT_LON.fullmatch(text.replace("−", "-").strip(" ()"))
    if match is None or (match[2] and match[1][0] == "-") or (match[4] and match[3][0] == "-"):
        raise InputError(f"{text!r} is not a place. Give LAT,LON in decimal degrees, such as -33.86,151.21.")
    lat = float(match[1]) * (-1 if match[2].upper() == "S" else 1)
    lon = float(match[3]) * (-1 if match[4].upper() == "W" else 1)
    try:
        return Place(lat, lon)
    except ValueError as error:
        raise InputError(f"{text!r} is not a place: {error}. Give the latitude first.") from None
