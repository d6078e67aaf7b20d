"""The one path from events to headings, for live sensors, recordings and the simulator. No I/O and no clock."""

import math
from dataclasses import dataclass

from waylight.ephemeris import sun_position
from waylight.estimate import Estimate, Withheld
from waylight.events import Attitude, Event, Gyro, Scan, Sighting, Site, Tick, Utc
from waylight.geometry import heading_rate
from waylight.heading_filter import HeadingFilter
from waylight.places import Place
from waylight.sky.branch import Branch
from waylight.sky.compass import SkyCompass
from waylight.sky.handedness import Handedness
from waylight.vision.goal_tracker import Goal, GoalTracker

TILT_STALE_S = 0.15
GYRO_STALE_S = 0.5
MAX_GYRO_DPS = 2000.0
UNANNOUNCED_TURN_DPS = 10.0  # with no gyro, a late reading may hide a turn this fast


@dataclass(frozen=True, slots=True)
class Output:
    cause: Scan | Sighting | Tick
    unix_s: float | None
    heading: Estimate | Withheld  # the filter's
    attitude: Attitude | None
    goal: Goal | None
    sky: Estimate | Withheld | None = None  # from this scan alone

    @property
    def status(self) -> str:
        """`ok`, or why the answer to this event is withheld."""
        answers = (self.cause.bearing,) if isinstance(self.cause, Sighting) else (self.sky, self.heading)
        return next((answer.value for answer in answers if isinstance(answer, Withheld)), "ok")


class Pipeline:
    def __init__(self, compass: SkyCompass | None, heading_hint_deg: float | None = None) -> None:
        self._compass = compass
        self._filter = HeadingFilter()
        self._branch = Branch(heading_hint_deg)
        self._handedness = Handedness()
        self._time_s: float | None = None
        self._utc_offset_s: float | None = None
        self._site: Place | None = None
        self._attitude: Attitude | None = None
        self._gyro_time_s = -math.inf
        self._gyro_dps = 0.0
        self._tracker = GoalTracker()
        self._last_counts: list[float] = []

    def step(self, event: Event) -> Output | None:
        """Scans, sightings and ticks are answered; the other events only inform."""
        match event:
            case Scan():
                return self._output(event, self._on_scan(event))
            case Attitude():
                self._attitude = event if math.isfinite(event.roll_deg + event.pitch_deg) else None
            case Gyro():
                self._on_gyro(event)
            case Utc():
                self._utc_offset_s = event.unix_s - event.time_s
            case Site():
                self._site = event.place
            case Sighting():
                if event.fix:
                    self._tracker.update(event.time_s, event.fix)
                return self._output(event)
            case Tick():
                return self._output(event)
        return None

    def _on_gyro(self, gyro: Gyro) -> None:
        attitude = self._fresh_attitude(gyro.time_s)
        if attitude is None:
            return
        rate_dps = heading_rate(attitude.roll_deg, attitude.pitch_deg, gyro.q_dps, gyro.r_dps)
        if abs(rate_dps) <= MAX_GYRO_DPS:
            earlier_dps = self._fresh_rate(gyro.time_s)
            self._advance(gyro.time_s, None if earlier_dps is None else (earlier_dps + rate_dps) / 2)
            self._gyro_time_s, self._gyro_dps = gyro.time_s, rate_dps

    def _on_scan(self, scan: Scan) -> Estimate | Withheld:
        rate_dps = self._fresh_rate(scan.time_s)
        self._advance(scan.time_s, rate_dps)
        attitude = self._fresh_attitude(scan.time_s)
        if self._compass is None:
            return Withheld.NO_DATA
        if self._utc_offset_s is None:
            return Withheld.CLOCK_UNKNOWN
        if self._site is None:
            return Withheld.SITE_UNKNOWN
        if attitude is None:
            return Withheld.TILT_UNKNOWN
        sun_deg = sun_position(scan.time_s + self._utc_offset_s, self._site)
        turning_dps = max(abs(self._filter.unmeasured_rate_dps), UNANNOUNCED_TURN_DPS) if rate_dps is None else rate_dps
        sky = self._compass.heading(scan, attitude, sun_deg, turning_dps, self._branch.expected_deg)
        if isinstance(sky, Estimate):
            self._handedness.observe(sky.angle_deg)
            if self._handedness.mirrored:
                self._filter = HeadingFilter()
                return Withheld.MIRRORED
        if isinstance(sky, Estimate) and scan.counts != self._last_counts:  # a repeated reading is no new evidence
            self._filter.update(sky, with_gyro=rate_dps is not None)
            self._branch.confirm(sky.angle_deg)
        self._last_counts = scan.counts
        return sky

    def _advance(self, time_s: float, rate_dps: float | None) -> None:
        if self._time_s is None:
            self._time_s = time_s
        elif time_s > self._time_s:
            for follower in (self._filter, self._branch, self._handedness):
                follower.advance(time_s - self._time_s, rate_dps)
            self._time_s = time_s

    def _fresh_attitude(self, time_s: float) -> Attitude | None:
        attitude = self._attitude
        return attitude if attitude and abs(time_s - attitude.time_s) <= TILT_STALE_S else None

    def _fresh_rate(self, time_s: float) -> float | None:
        return self._gyro_dps if time_s - self._gyro_time_s <= GYRO_STALE_S else None

    def _output(self, cause: Scan | Sighting | Tick, sky: Estimate | Withheld | None = None) -> Output:
        time_s = cause.time_s
        ahead_s = 0.0 if self._time_s is None else max(time_s - self._time_s, 0.0)
        return Output(
            cause=cause,
            unix_s=None if self._utc_offset_s is None else time_s + self._utc_offset_s,
            heading=self._filter.heading(ahead_s, self._fresh_rate(time_s)),
            attitude=self._attitude,
            goal=self._tracker.goal(time_s),
            sky=sky,
        )
