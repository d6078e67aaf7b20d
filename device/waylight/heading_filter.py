"""One heading from compass readings and, where there is one, a gyro."""

import math
from dataclasses import dataclass, replace

from waylight.angles import as_bearing, as_heading
from waylight.estimate import Estimate, Withheld

GATE_SIGMAS = 4.0
MAX_SIGMA_DEG = 10.0
DOUBTING_READINGS = 3  # this many that agree with each other, and not with us, silence the output
RESTART_S = 0.5  # and take over once they have lasted this long
GYRO_SCALE_ERROR = 0.03


@dataclass(frozen=True, slots=True)
class Motion:
    """How fast heading and the unmeasured rate wander, and for how long we go without a reading."""

    heading_walk: float  # degrees per root second
    rate_walk: float  # degrees a second, per root second
    first_rate_dps: float
    surprise_dps: float  # a turn this fast may begin unannounced
    coast_s: float


WITH_GYRO = Motion(heading_walk=0.3, rate_walk=0.05, first_rate_dps=1.5, surprise_dps=0.0, coast_s=5.0)
WITHOUT_GYRO = Motion(heading_walk=1.0, rate_walk=30.0, first_rate_dps=20.0, surprise_dps=180.0, coast_s=0.6)


@dataclass(slots=True)
class Track:
    """A Kalman filter on heading and on the rate that the gyro misses: its bias, or with no gyro the whole turn."""

    motion: Motion
    heading_deg: float
    variance: float
    bias_deg: float
    rate_variance: float
    rate_dps: float = 0.0
    covariance: float = 0.0
    readings: int = 1
    age_s: float = 0.0
    coasted_s: float = 0.0

    def advance(self, elapsed_s: float, gyro_dps: float | None) -> None:
        motion = WITHOUT_GYRO if gyro_dps is None else WITH_GYRO
        if motion is not self.motion:
            self.motion, self.rate_variance = motion, motion.first_rate_dps**2
            self.rate_dps = self.covariance = 0.0
        dt, measured_dps, walk = elapsed_s, gyro_dps or 0.0, motion.rate_walk**2
        self.heading_deg += (measured_dps + self.rate_dps) * dt
        self.variance += dt * (motion.heading_walk**2 + (GYRO_SCALE_ERROR * measured_dps) ** 2)
        self.variance += dt * (2 * self.covariance + dt * (self.rate_variance + walk * dt / 3))
        self.covariance += dt * (self.rate_variance + walk * dt / 2)
        self.rate_variance += walk * dt
        self.age_s += dt
        self.coasted_s += dt

    def absorb(self, reading: Estimate) -> bool:
        """Take the reading in, unless it is too far off to be believed."""
        innovation = as_bearing(reading.angle_deg - self.heading_deg)
        total = self.variance + reading.noise_deg**2
        gate = GATE_SIGMAS * math.sqrt(total + reading.bias_deg**2) + self.motion.surprise_dps * self.coasted_s
        if abs(innovation) > gate:
            return False
        gain, rate_gain = self.variance / total, self.covariance / total
        self.heading_deg = as_heading(self.heading_deg + gain * innovation)
        self.rate_dps += rate_gain * innovation
        self.rate_variance -= rate_gain * self.covariance
        self.variance *= 1 - gain
        self.covariance *= 1 - gain
        # The slow error comes in with the readings, and leaves only as fast as they are outweighed.
        self.bias_deg = max(reading.bias_deg, self.bias_deg + gain * (reading.bias_deg - self.bias_deg))
        self.readings += 1
        self.coasted_s = 0.0
        return True

    @property
    def expired(self) -> bool:
        return self.coasted_s > self.motion.coast_s


class HeadingFilter:
    def __init__(self) -> None:
        self._track: Track | None = None
        self._rival: Track | None = None

    @property
    def unmeasured_rate_dps(self) -> float:
        return self._track.rate_dps if self._track else 0.0

    def advance(self, elapsed_s: float, gyro_dps: float | None) -> None:
        for track in (self._track, self._rival):
            if track:
                track.advance(elapsed_s, gyro_dps)
        if self._rival and self._rival.expired:
            self._rival = None
        if self._track and self._track.expired and not self._rival:
            self._track = None

    def update(self, reading: Estimate, *, with_gyro: bool) -> None:
        motion = WITH_GYRO if with_gyro else WITHOUT_GYRO
        if self._track and not self._track.expired and self._track.absorb(reading):
            self._rival = None
        elif self._rival and self._rival.absorb(reading):
            if self._rival.readings >= DOUBTING_READINGS and self._rival.age_s >= RESTART_S:
                self._track, self._rival = self._rival, None
        else:
            fresh = Track(motion, reading.angle_deg, reading.noise_deg**2, reading.bias_deg, motion.first_rate_dps**2)
            self._track, self._rival = (self._track, fresh) if self._track else (fresh, None)

    def heading(self, ahead_s: float = 0.0, gyro_dps: float | None = None) -> Estimate | Withheld:
        """The heading now, or predicted this far ahead."""
        track = self._track
        if track is None:
            return Withheld.NO_DATA
        if ahead_s:
            track = replace(track)
            track.advance(ahead_s, gyro_dps)
        if self._rival and (self._rival.readings >= DOUBTING_READINGS or track.motion is WITHOUT_GYRO):
            return Withheld.INCONSISTENT
        if track.expired:
            return Withheld.NO_DATA
        estimate = Estimate(as_heading(track.heading_deg), math.sqrt(track.variance), track.bias_deg)
        return estimate if estimate.sigma_deg <= MAX_SIGMA_DEG else Withheld.UNCERTAIN
