"""A serial port to an autopilot, which never waits for its peer."""

import os
import select

import serial

from waylight.errors import InputError
from waylight.estimate import Estimate
from waylight.link.mavlink import Mavlink
from waylight.link.nmea import hdt_sentence
from waylight.link.protocol import MESSAGE_BYTES, RATE_HZ, USUAL_BAUD, Protocol
from waylight.pipeline import Output

BITS_A_BYTE = 10
MAX_LINE_SHARE = 0.9  # a fuller line would queue headings, and deliver them late
READ_BYTES = 4096


class SerialLink:
    def __init__(self, device: str, protocol: Protocol, baud: int | None = None) -> None:
        baud = USUAL_BAUD[protocol] if baud is None else baud
        least_baud = round(MESSAGE_BYTES[protocol] * BITS_A_BYTE * RATE_HZ[protocol] / MAX_LINE_SHARE)
        if baud < least_baud:
            raise InputError(f"--baud {baud} is too slow: {protocol} headings need at least {least_baud}.")
        try:
            self._port = serial.Serial(device, baud, timeout=0, write_timeout=0)
        except (serial.SerialException, ValueError, OverflowError) as error:
            code = getattr(error, "errno", None)
            reason = os.strerror(code) if code else "not a serial port at this speed"
            raise InputError(
                f"{device}: cannot open this port ({reason}). Check the cable, and that you are in the dialout group; "
                "`python -m serial.tools.list_ports` lists ports."
            ) from None
        self.device = device
        self.period_s = 1 / RATE_HZ[protocol]
        self._protocol = protocol
        self._mavlink = Mavlink()

    def hears_armed_vehicle(self) -> bool:
        """Whichever protocol we speak, the peer may be a MAVLink vehicle."""
        try:
            self._mavlink.hear(self._port.read(READ_BYTES))
        except serial.SerialException:
            raise self._lost() from None
        return self._mavlink.heard_armed

    def send(self, time_s: float, output: Output) -> None:
        """Send the heading if there is one. It is dropped if the peer has stopped reading."""
        heading = output.heading if isinstance(output.heading, Estimate) else None
        mavlink = self._protocol == "mavlink"
        data = self._mavlink.speak(time_s, heading, output.attitude) if mavlink else hdt_sentence(heading)
        try:
            # pyserial spins on a full buffer, whatever its time-out.
            if data and select.select([], [self._port], [], 0)[1]:
                self._port.write(data)
        except serial.SerialException:
            raise self._lost() from None

    def close(self) -> None:
        self._port.close()

    def _lost(self) -> InputError:
        return InputError(f"{self.device}: the port went away. Check the cable, and that no other program is using it.")
