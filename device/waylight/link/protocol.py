"""The protocols on offer, and how fast each runs."""

from typing import Literal, TypeAlias

Protocol: TypeAlias = Literal["mavlink", "nmea"]

USUAL_BAUD = {"mavlink": 57_600, "nmea": 4_800}
RATE_HZ = {"mavlink": 20, "nmea": 10}
MESSAGE_BYTES = {"mavlink": 129, "nmea": 20}
