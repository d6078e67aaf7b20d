"""Where the sun is."""

import math
from functools import lru_cache

import ephem

from waylight.places import Place

UNIX_EPOCH_IN_EPHEM_DAYS = 25_567.5


def sun_position(unix_s: float, site: Place) -> tuple[float, float]:
    """True azimuth and apparent elevation in degrees, at the nearest second (0.002° of the sun's path)."""
    return _sun_position(round(unix_s), site)


@lru_cache(maxsize=4)
def _sun_position(unix_s: int, site: Place) -> tuple[float, float]:
    observer = ephem.Observer()
    observer.lat, observer.lon = math.radians(site.lat), math.radians(site.lon)
    observer.date = unix_s / 86_400 + UNIX_EPOCH_IN_EPHEM_DAYS
    sun = ephem.Sun(observer)
    return math.degrees(sun.az), math.degrees(sun.alt)
