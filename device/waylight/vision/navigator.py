"""The bearing to a goal from one frame.

The network says which way the view faces and where it is; the bearing to any goal follows from the two.
The height of its peak is no measure of trust. It is believed only where views cut from the frame agree on the
heading, and where the signs of a familiar place are as strong as they were on frames held out from training.
"""

import math
from typing import ClassVar, Literal

import cv2
import numpy as np

from waylight.arrays import Array
from waylight.errors import InputError
from waylight.estimate import Withheld
from waylight.events import Sighting
from waylight.geometry import earth_from_body
from waylight.model import Card
from waylight.network import Network
from waylight.places import Place
from waylight.vision.camera import Camera
from waylight.vision.readings import Reading, read_bearing, read_pose
from waylight.vision.view import View

MIN_AGREEMENT = 0.9
MAX_SIGMA_DEG = 20.0
MAX_TILT_DEG = 35.0
MIN_BRIGHTEST = 16  # of 255
MIN_CONTRAST = 0.02


class NavCard(Card, frozen=True, kw_only=True):
    kind: ClassVar[str] = "nav"
    goals: dict[str, Place]  # the first is the default
    view: View
    turns_deg: list[float]  # the views that are cut from each frame
    outputs: Literal["pose", "bearing"] = "pose"
    places_m: tuple[tuple[float, float], ...] = ()  # north and east from each place to the first goal
    place_spacing_m: float = 0.0
    sigma_scale: float = 1.0
    sign_weights: tuple[float, float, float] = (0.0, 0.0, 0.0)
    min_familiarity: float = 0.0  # of the signs' weighted sum


class Navigator:
    def __init__(self, network: Network, card: NavCard, goal: str | None = None) -> None:
        first, *_ = card.goals.values()
        names = {name.casefold(): place for name, place in card.goals.items()}
        if goal is not None and goal.strip().casefold() not in names:
            raise InputError(f"the model has no goal {goal!r}. Its goals are {', '.join(card.goals)}.")
        self.goal = first if goal is None else names[goal.strip().casefold()]
        self.card = card
        self.network = network
        self._to_goal_m = (np.reshape(card.places_m, (-1, 2)) + self.goal.offset_from(first.lat, first.lon)) @ [1, 1j]
        self._turns_deg = np.array(card.turns_deg)

    def sight(
        self, image_bgr: Array, camera: Camera, pitch_deg: float, roll_deg: float, time_s: float = 0.0
    ) -> Sighting:
        return self.sight_shrunk(self.shrink(image_bgr, camera), camera.extent(image_bgr), pitch_deg, roll_deg, time_s)

    def shrink(self, image_bgr: Array, camera: Camera) -> Array:
        view = self.card.view
        if not view.fits(camera, image_bgr):
            across, down = (2 * math.degrees(math.atan(half)) for half in view.extent)
            raise InputError(
                f"the model needs a camera that faces {view.facing} and sees {across:.0f}° by {down:.0f}°. "
                "Check camera.toml, or train with --camera for this one."
            )
        return view.shrink(image_bgr, camera)

    def sight_shrunk(
        self, red_blue: Array, extent: tuple[float, float], pitch_deg: float, roll_deg: float, time_s: float = 0.0
    ) -> Sighting:
        if math.isnan(pitch_deg + roll_deg):
            return Sighting(time_s, Withheld.TILT_UNKNOWN)
        if max(abs(pitch_deg), abs(roll_deg)) > MAX_TILT_DEG:
            return Sighting(time_s, Withheld.TILTED)
        if red_blue.max() < MIN_BRIGHTEST:
            return Sighting(time_s, Withheld.DARK)
        views = self.views(red_blue, extent, pitch_deg, roll_deg)
        if cv2.meanStdDev(views[0])[1].max() < MIN_CONTRAST:
            return Sighting(time_s, Withheld.FEATURELESS)
        reading = self.read(views)
        if not self.is_familiar(reading):
            return Sighting(time_s, Withheld.UNFAMILIAR)
        # Close to the goal the bearing is lost in the error of place, while the fix is as good as ever.
        return Sighting(
            time_s, reading.bearing if reading.bearing.sigma_deg <= MAX_SIGMA_DEG else Withheld.UNCERTAIN, reading.fix
        )

    def views(self, red_blue: Array, extent: tuple[float, float], pitch_deg: float, roll_deg: float) -> list[Array]:
        """The network's inputs."""
        view = self.card.view
        pixels, level_from_camera = view.normalize(red_blue), earth_from_body(0, pitch_deg, roll_deg)
        return [view.look(pixels, extent, level_from_camera, turn) for turn in self.card.turns_deg]

    def read(self, views: list[Array]) -> Reading:
        """What the network makes of these views, with nothing withheld."""
        return self.decode(np.array([self.network(pixels) for pixels in views]))

    def decode(self, outputs: Array) -> Reading:
        card = self.card
        if card.outputs == "bearing":
            return read_bearing(outputs, self._turns_deg, card.sigma_scale)
        return read_pose(outputs, self._turns_deg, self._to_goal_m, card.place_spacing_m, card.sigma_scale)

    def is_familiar(self, reading: Reading) -> bool:
        familiarity = float(np.dot(reading.signs, self.card.sign_weights))
        says_lost = reading.signs[1] < 0
        return reading.agreement >= MIN_AGREEMENT and not says_lost and familiarity >= self.card.min_familiarity
