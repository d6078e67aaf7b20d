"""Training views: frames turned, shifted and degraded, with labels that follow."""

from collections.abc import Iterator

import numpy as np

from waylight.angles import as_bearing
from waylight.arrays import Array, Random
from waylight.geometry import earth_from_body
from waylight.vision.readings import HEADING_BLUR_DEG, HEADINGS_DEG
from waylight.vision.view import SIZE, View
from waylight_train.nav.appearance import another_day, elsewhere
from waylight_train.nav.frames import Frame
from waylight_train.nav.place_grid import PlaceGrid

FRAMES_A_BATCH = 16
VIEWS_A_FRAME = 3
FOREIGN_SHARE = {"forward": 0.2, "down": 0.12}
SEVERITY = {"forward": 1.0, "down": 0.2}  # from above, texture is all there is, and is learnt at every heading
TILT_ERROR_DEG = 2.0
FORWARD_TURN_DEG = 12.0
DOWNWARD_SHIFT = 0.7  # of the view's half width


def batches(frames: list[Frame], view: View, grid: PlaceGrid, random: Random) -> Iterator[tuple[Array, Array]]:
    """Endless inputs, and targets laid out like the network's outputs."""
    while True:
        inputs, headings_deg, to_goal_m, foreign = [], [], [], []
        for index in random.integers(len(frames), size=FRAMES_A_BATCH):
            frame = frames[index]
            is_foreign = random.random() < FOREIGN_SHARE[view.facing]
            red_blue = elsewhere(frame.red_blue, random) if is_foreign else frame.red_blue
            contrast = view.normalize(another_day(red_blue, random, SEVERITY[view.facing]))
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
        zoom, stretch = np.exp(random.uniform(-1, 1, 2) * [0.08, 0.25])  # another height stretches the ground
        ahead = right = 0.0
        distortion = np.diag([1, zoom, zoom * stretch])
    pixels = view.look(contrast, frame.extent, earth_from_body(0, pitch_deg, roll_deg), turn_deg, distortion)
    if random.random() < 0.5:  # something in the way, or changed
        top, left = random.integers(SIZE, size=2)
        reach = random.integers(10, SIZE // 4)
        pixels[max(0, top - reach) : top + reach, max(0, left - reach) : left + reach] = 0
    heading_deg = pose.heading_deg + turn_deg
    return pixels, heading_deg, earth_from_body(heading_deg)[:2, :2] @ [ahead, right] * pose.height_m
