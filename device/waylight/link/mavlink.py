"""MAVLink 2: our heading as a yaw-only vision estimate, our heartbeat, and the vehicle's."""

import io
import math

from pymavlink.dialects.v20 import common as dialect

from waylight.angles import as_bearing
from waylight.estimate import Estimate
from waylight.events import Attitude

HEARTBEAT_PERIOD_S = 1.0
POSITION_VARIANCE = 1e4
TILT_VARIANCE = 1e-4


class Mavlink:
    """Bytes in and bytes out. We speak under the vehicle's system id once we have heard it."""

    def __init__(self) -> None:
        self._outbox = io.BytesIO()
        self._codec = dialect.MAVLink(self._outbox, srcSystem=1, srcComponent=dialect.MAV_COMP_ID_ONBOARD_COMPUTER)
        self._codec.robust_parsing = True
        self._heartbeat_due_s = -math.inf
        self.heard_armed = False

    def hear(self, data: bytes) -> None:
        for message in self._codec.parse_buffer(data) or []:
            # Ground stations, gimbals and other companions name no autopilot.
            if message.get_type() == "HEARTBEAT" and message.autopilot != dialect.MAV_AUTOPILOT_INVALID:
                self._codec.srcSystem = message.get_srcSystem()
                self.heard_armed |= bool(message.base_mode & dialect.MAV_MODE_FLAG_SAFETY_ARMED)

    def speak(self, time_s: float, heading: Estimate | None, attitude: Attitude | None) -> bytes:
        """What is due at this time on our monotonic clock. With no heading, that is the heartbeat alone."""
        if time_s >= self._heartbeat_due_s:
            self._heartbeat_due_s = math.floor(time_s) + HEARTBEAT_PERIOD_S
            self._codec.heartbeat_send(
                dialect.MAV_TYPE_ONBOARD_CONTROLLER,
                dialect.MAV_AUTOPILOT_INVALID,
                0,
                0,
                dialect.MAV_STATE_ACTIVE,
            )
        if heading and attitude:
            self._send_heading(time_s, heading, attitude)
        data = self._outbox.getvalue()
        self._outbox.seek(0)
        self._outbox.truncate()
        return data

    def _send_heading(self, time_s: float, heading: Estimate, attitude: Attitude) -> None:
        # The upper triangle of a 6 × 6 matrix. Any NaN in it fails ArduPilot's pre-arm check.
        covariance = [0.0] * 21
        covariance[0] = covariance[6] = covariance[11] = POSITION_VARIANCE
        covariance[15] = covariance[18] = TILT_VARIANCE
        covariance[20] = math.radians(heading.sigma_deg) ** 2
        self._codec.vision_position_estimate_send(
            usec=round(time_s * 1e6),
            x=0.0,  # given NaN, ArduPilot ignores the yaw and still reports healthy
            y=0.0,
            z=0.0,
            roll=math.radians(attitude.roll_deg),
            pitch=math.radians(attitude.pitch_deg),
            yaw=math.radians(as_bearing(heading.angle_deg)),
            covariance=covariance,
            reset_counter=0,  # PX4 adopts any heading at once when this changes
        )
