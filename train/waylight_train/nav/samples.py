"""Training views: frames turned, shifted and degraded, with labels that follow."""

from collections.abc import Iterator

import cv2
import numpy as np

from waylight.angles import as_bearing
from waylight.arrays import Array, Random
from waylight.geometry import earth_from_body
from waylight.vision.navigator import HEADINGS_DEG
from waylight.vision.view import SIZE, View, local_contrast
from waylight_train.nav.frames import Frame
from waylight_train.nav.place_grid import PlaceGrid

FRAMES_A_BATCH = 16
VIEWS_A_FRAME = 3
FOREIGN_SHARE = 0.15
HEADING_BLUR_DEG = 4.0
TILT_ERROR_DEG = 3.0
FORWARD_TURN_DEG = 12.0
DOWNWARD_SHIFT = 0.7  # of the view's half width


def batches(frames: list[Frame], view: View, grid: PlaceGrid, random: Random) -> Iterator[tuple[Array, Array]]:
    """Endless inputs, and targets laid out like the network's outputs."""
    while True:
        inputs, headings_deg, to_goal_m, foreign = [], [], [], []
        for index in random.integers(len(frames), size=FRAMES_A_BATCH):
            frame = frames[index]
            is_foreign = random.random() < FOREIGN_SHARE
            contrast = local_contrast(_degraded(_foreign(frame, random) if is_foreign else frame.red_blue, random))
            for _ in range(VIEWS_A_FRAME):
                pixels, heading_deg, moved_m = _random_view(frame, contrast, view, random)
                inputs.append(pixels)
                headings_deg.append(heading_deg)
                to_goal_m.append(frame.to_goal_m - moved_m)
                foreign.append(is_foreign)
        facing = np.exp(-0.5 * (as_bearing(HEADINGS_DEG - np.array(headings_deg)[:, None]) / HEADING_BLUR_DEG) ** 2)
        facing /= facing.sum(axis=1, keepdims=True)
        targets = np.column_stack([facing, grid.shares(np.array(to_goal_m)), foreign])
        yield np.stack(inputs), targets.astype(np.float32)


def _random_view(frame: Frame, contrast: Array, view: View, random: Random) -> tuple[Array, float, Array]:
    """The pixels, the heading that they face, and how far north and east the viewpoint has moved."""
    pose = frame.pose
    pitch_deg, roll_deg = random.normal([pose.pitch_deg, pose.roll_deg], TILT_ERROR_DEG)
    if view.facing == "down":
        turn_deg = random.uniform(0, 360)
        zoom = np.exp(random.uniform(-0.3, 0.25))
        ahead, right = random.uniform(-1, 1, 2) * DOWNWARD_SHIFT * view.extent[0]
        distortion = np.array([[zoom, 0, ahead], [0, zoom, right], [0, 0, 1]])
    else:
        turn_deg = random.uniform(-FORWARD_TURN_DEG, FORWARD_TURN_DEG)
        zoom = np.exp(random.uniform(-0.1, 0.1))
        ahead = right = 0.0
        distortion = np.diag([1, zoom, zoom])
    pixels = view.look(contrast, frame.extent, earth_from_body(0, pitch_deg, roll_deg), turn_deg, distortion)
    if random.random() < 0.5:  # something in the way, or changed
        top, left = random.integers(SIZE, size=2)
        reach = random.integers(10, SIZE // 4)
        pixels[max(0, top - reach) : top + reach, max(0, left - reach) : left + reach] = 0
    heading_deg = pose.heading_deg + turn_deg
    return pixels, heading_deg, earth_from_body(heading_deg)[:2, :2] @ [ahead, right] * pose.height_m


def _degraded(red_blue: Array, random: Random) -> Array:
    """Another exposure, tone curve, focus and noise level."""
    gamma, gain = np.exp(random.normal(0, 0.3, (2, 2)))
    curve = 255 * gain * np.linspace(0, 1, 256)[:, None] ** gamma
    image: Array = cv2.LUT(red_blue, curve.clip(0, 255).astype(np.uint8)[None])
    if random.random() < 0.4:
        image = cv2.GaussianBlur(image, (5, 5), random.uniform(0.4, 1.2))
    if random.random() < 0.4:
        reach = int(random.integers(1, 6))
        noise = random.integers(0, 2 * reach + 1, image.shape, dtype=np.uint8)
        image = cv2.addWeighted(image, 1, noise, 1, -reach)
    return image


def _foreign(frame: Frame, random: Random) -> Array:
    """A place that was never flown: the frame's mirror image, or noise."""
    if random.random() < 0.75:
        return cv2.flip(frame.red_blue, 1)
    height, width = frame.red_blue.shape[:2]
    grain = int(np.exp(random.uniform(0, 3)))
    noise = random.normal(128, random.uniform(3, 60), (height // grain + 1, width // grain + 1, 1 + random.integers(2)))
    coarse = np.broadcast_to(noise, (*noise.shape[:2], 2)).clip(0, 255).astype(np.uint8, order="C")
    return cv2.resize(coarse, (width, height), interpolation=cv2.INTER_LINEAR)
