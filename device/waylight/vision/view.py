"""From a frame to the network's input: the one preprocessing, for training and the device.

A view is a level virtual camera. Whatever took the frame, the network sees the same field of view.
"""

from typing import Literal, TypeAlias

import cv2
import msgspec
import numpy as np

from waylight.arrays import Array
from waylight.geometry import earth_from_body
from waylight.vision.camera import Camera, Facing, body_from_pixel

Tones: TypeAlias = Literal["contrast", "plain"]

SIZE = 160
BLACK_LEVEL = 16.0  # added before the logarithm, so that noise in shadows is not magnified
CONTRAST_WINDOW = (25, 25)
CONTRAST_FLOOR = 0.02  # in log brightness: below this, texture is mostly noise
CONTRAST_LIMIT = 4.0

_LOG_BRIGHTNESS = np.log(np.arange(256) + BLACK_LEVEL).astype(np.float32)
_FROM_CENTRE = np.hypot(*(np.indices((SIZE, SIZE)) - (SIZE - 1) / 2))
_DISC = np.repeat((_FROM_CENTRE <= SIZE / 2)[..., None], 2, axis=-1).astype(np.float32)


class View(msgspec.Struct, frozen=True):
    facing: Facing
    extent: tuple[float, float]  # half the width and height, at unit distance
    tones: Tones = "contrast"

    def fits(self, camera: Camera, image: Array) -> bool:
        """Whether this camera sees all of the view."""
        across, down = camera.extent(image)
        return camera.facing == self.facing and min(across / self.extent[0], down / self.extent[1]) > 0.995

    def shrink(self, image_bgr: Array, camera: Camera) -> Array:
        """The red and blue channels, at the view's resolution."""
        across, down = camera.extent(image_bgr)
        size = round(SIZE * across / self.extent[0]), round(SIZE * down / self.extent[1])
        # OpenCV averages areas quickly only by whole factors.
        while image_bgr.shape[1] >= 2 * size[0]:
            image_bgr = cv2.resize(image_bgr, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        small = cv2.resize(image_bgr, size, interpolation=cv2.INTER_LINEAR)
        return cv2.merge([cv2.extractChannel(small, 2), cv2.extractChannel(small, 0)])

    def normalize(self, red_blue: Array) -> Array:
        plain = self.tones == "plain"
        return red_blue * np.float32(1 / 127.5) - 1 if plain else local_contrast(red_blue)

    def look(
        self,
        contrast: Array,
        extent: tuple[float, float],
        level_from_camera: Array,
        turn_deg: float,
        distortion: Array | None = None,
    ) -> Array:
        """The view turned clockwise from the camera's heading, cut from a frame with this extent.

        Training passes a `distortion` of the view's rays, to imitate other places and heights.
        """
        rays = body_from_pixel(self.facing, (SIZE, SIZE), self.extent)
        if distortion is not None:
            rays = distortion @ rays
        frame_rays = body_from_pixel(self.facing, (contrast.shape[1], contrast.shape[0]), extent)
        frame_from_view = np.linalg.solve(level_from_camera @ frame_rays, earth_from_body(turn_deg) @ rays)
        # A blank border would show the network how the frame was turned; a mirrored one does not.
        pixels: Array = cv2.warpPerspective(
            contrast,
            frame_from_view,
            (SIZE, SIZE),
            flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            borderMode=cv2.BORDER_REFLECT,
        )
        if self.facing == "down":
            pixels *= _DISC  # the same ground at every heading
        return pixels


def local_contrast(red_blue: Array) -> Array:
    """Each pixel against its surroundings, which removes exposure, tone curve and colour cast."""
    detail: Array = cv2.LUT(red_blue, _LOG_BRIGHTNESS)
    detail -= cv2.blur(detail, CONTRAST_WINDOW)
    detail /= cv2.blur(np.abs(detail), CONTRAST_WINDOW) + CONTRAST_FLOOR
    return detail.clip(-CONTRAST_LIMIT, CONTRAST_LIMIT, out=detail)
