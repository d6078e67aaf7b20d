"""NMEA 0183: true heading as $GPHDT, the one form that gpsd and ArduPilot both read."""

from functools import reduce
from operator import xor

from waylight.angles import rounded_heading
from waylight.estimate import Estimate


def hdt_sentence(heading: Estimate | None) -> bytes:
    """Nothing at all when there is no heading: ArduPilot has aligned to an empty sentence."""
    if heading is None:
        return b""
    body = f"GPHDT,{rounded_heading(heading.angle_deg, 2):.2f},T".encode()
    return b"$%s*%02X\r\n" % (body, reduce(xor, body))
