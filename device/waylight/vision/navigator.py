"""The bearing to the goal from one frame.

The network says which way the view faces and where it is; the bearing follows from the two.
Several views are cut from each frame, and an answer is given only where they agree.
"""

import math
from typing import ClassVar

import cv2
import numpy as np

from waylight.angles import as_bearing, as_heading, mean_direction
from waylight.arrays import Array
from waylight.errors import InputError
from waylight.estimate import Estimate, Withheld
from waylight.events import Goal
from waylight.geometry import earth_from_body
from waylight.model import Card
from waylight.network import Network
from waylight.places import Place
from waylight.vision.camera import Camera
from waylight.vision.view import View, local_contrast

HEADING_BINS = 72
HEADINGS_DEG = np.arange(HEADING_BINS) * 360 / HEADING_BINS
PEAK_HALF_WIDTH_DEG = 20.0
MIN_AGREEMENT = 0.9  # the share of all the views' belief that lies in the peak
MAX_SIGMA_DEG = 20.0
MAX_TILT_DEG = 35.0
MIN_BRIGHTEST = 16  # of 255
MIN_CONTRAST = 0.1
NOISE_SHARE = 0.5  # of sigma; the rest is the same for every frame taken at one place


class NavCard(Card, frozen=True, kw_only=True):
    """The outputs are logits: one for each heading bin, one for each place, and one for being lost."""

    kind: ClassVar[str] = "nav"
    goal: Place
    view: View
    turns_deg: list[float]  # the views that are cut from each frame
    places_m: list[tuple[float, float]]  # north and east from each place to the goal
    sigma_scale: float = 1.0


def beliefs(logits: Array) -> Array:
    """Softmax along the last axis."""
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    shares: Array = odds / odds.sum(axis=-1, keepdims=True)
    return shares


class Navigator:
    def __init__(self, network: Network, card: NavCard) -> None:
        self._network = network
        self._card = card
        north, east = np.array(card.places_m).T
        self._offsets_m = north + 1j * east
        self._camera_headings_deg = HEADINGS_DEG - np.array(card.turns_deg)[:, None]

    def sight(self, image_bgr: Array, camera: Camera, pitch_deg: float, roll_deg: float) -> Goal | Withheld:
        view = self._card.view
        if not view.fits(camera, image_bgr):
            across, down = (2 * math.degrees(math.atan(half)) for half in view.extent)
            raise InputError(
                f"the model needs a camera that faces {view.facing} and sees {across:.0f}° by {down:.0f}°. "
                "Check camera.toml, or train on frames from this camera."
            )
        return self.sight_shrunk(view.shrink(image_bgr, camera), camera.extent(image_bgr), pitch_deg, roll_deg)

    def sight_shrunk(
        self, red_blue: Array, extent: tuple[float, float], pitch_deg: float, roll_deg: float
    ) -> Goal | Withheld:
        if math.isnan(pitch_deg + roll_deg):
            return Withheld.TILT_UNKNOWN
        if max(abs(pitch_deg), abs(roll_deg)) > MAX_TILT_DEG:
            return Withheld.TILTED
        if red_blue.max() < MIN_BRIGHTEST:
            return Withheld.DARK
        views = self.views(red_blue, extent, pitch_deg, roll_deg)
        if cv2.norm(views[0], cv2.NORM_L1) < MIN_CONTRAST * views[0].size:
            return Withheld.FEATURELESS
        outputs = np.array([self._network(pixels) for pixels in views])
        goal, agreement = self.decode(outputs)
        if agreement < MIN_AGREEMENT or outputs[:, -1].mean() > 0:
            return Withheld.UNFAMILIAR
        return goal if goal.bearing.sigma_deg <= MAX_SIGMA_DEG else Withheld.UNCERTAIN

    def views(self, red_blue: Array, extent: tuple[float, float], pitch_deg: float, roll_deg: float) -> list[Array]:
        """The network's inputs."""
        contrast, level_from_camera = local_contrast(red_blue), earth_from_body(0, pitch_deg, roll_deg)
        return [self._card.view.look(contrast, extent, level_from_camera, turn) for turn in self._card.turns_deg]

    def decode(self, outputs: Array) -> tuple[Goal, float]:
        """The goal, and how well the views agree on the heading."""
        facing = beliefs(outputs[:, :HEADING_BINS]) / len(outputs)
        headings_deg = self._camera_headings_deg
        strongest_deg = mean_direction(headings_deg, facing**2)
        from_peak_deg = as_bearing(headings_deg - strongest_deg)
        peak = facing * (np.abs(from_peak_deg) <= PEAK_HALF_WIDTH_DEG) + 1e-12
        agreement = float(peak.sum())
        shift_deg = float((peak * from_peak_deg).sum()) / agreement
        heading_variance = float((peak * (from_peak_deg - shift_deg) ** 2).sum()) / agreement

        place = beliefs(outputs[:, HEADING_BINS:-1]).mean(axis=0)
        offset_m = complex(place @ self._offsets_m)
        course_deg = math.degrees(math.atan2(offset_m.imag, offset_m.real))
        course_variance = float(place @ np.angle(self._offsets_m * offset_m.conjugate(), deg=True) ** 2)

        sigma_deg = self._card.sigma_scale * math.sqrt(heading_variance / agreement + course_variance)
        bearing = Estimate(
            as_bearing(course_deg - strongest_deg - shift_deg),
            sigma_deg * NOISE_SHARE,
            sigma_deg * math.sqrt(1 - NOISE_SHARE**2),
        )
        return Goal(bearing, as_heading(course_deg), abs(offset_m)), agreement
