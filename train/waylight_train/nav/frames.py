"""Labelled frames, held in memory at the network's resolution."""

import logging
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from waylight.arrays import Array
from waylight.errors import InputError
from waylight.logs.frame_folder import Pose, read_frame_folder
from waylight.places import Place
from waylight.progress import progress
from waylight.vision.camera import Camera
from waylight.vision.images import read_image
from waylight.vision.navigator import MAX_TILT_DEG
from waylight.vision.view import View

MIN_FRAMES = 20
MAX_GOAL_DISTANCE_M = 200_000.0
VIEW_SHARE = {"forward": 0.8, "down": 0.9}  # of the frame; the margin is room to level and turn the view
HELD_OUT_STRETCHES = 4
HELD_OUT_SHARE = 0.2

logger = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Frame:
    red_blue: Array
    extent: tuple[float, float]
    pose: Pose
    to_goal_m: Array  # north and east

    @property
    def bearing_deg(self) -> float:
        return math.degrees(math.atan2(self.to_goal_m[1], self.to_goal_m[0])) - self.pose.heading_deg


def load_frames(folders: list[Path], goal: Place) -> tuple[View, list[Frame]]:
    """The widest view that every folder's camera can give, and the frames in the order flown."""
    flights = [read_frame_folder(folder, labelled=True) for folder in folders]
    listed = [(camera, pose) for camera, poses in flights for pose in sorted(poses, key=lambda one: one.unix_s)]
    usable = [(camera, pose) for camera, pose in listed if _usable(pose)]
    if len(usable) < MIN_FRAMES:
        raise InputError(
            f"{folders[0]}: {len(usable)} frames have lat, lon, height_m, heading_deg and a tilt under "
            f"{MAX_TILT_DEG:.0f}°. Training needs at least {MIN_FRAMES}."
        )
    if len(usable) < len(listed):
        logger.warning("%d frames lack a label or are tilted too far; left out.", len(listed) - len(usable))
    view = _common_view([(camera, poses[0]) for camera, poses in flights])
    frames = []
    for camera, pose in progress(usable, "Reading frames", len(usable)):
        to_goal_m = goal.offset_from(pose.lat, pose.lon)
        if np.hypot(*to_goal_m) > MAX_GOAL_DISTANCE_M:
            raise InputError(
                f"{pose.path} is {np.hypot(*to_goal_m) / 1000:.0f} km from the goal, and the limit is "
                f"{MAX_GOAL_DISTANCE_M / 1000:.0f} km. Check the order and signs of --goal, and the frame's position."
            )
        image = read_image(pose.path)
        if not view.fits(camera, image):
            raise InputError(f"{pose.path} has another shape than its folder's first frame. Leave it out.")
        frames.append(Frame(view.shrink(image, camera), camera.extent(image), pose, to_goal_m))
    return view, frames


def split_by_stretch(frames: list[Frame]) -> tuple[list[Frame], list[Frame]]:
    """Frames to train on, and unbroken stretches of flight to test on."""
    phase = (np.arange(len(frames)) * HELD_OUT_STRETCHES / len(frames)) % 1
    held = np.abs(phase - 0.5) <= HELD_OUT_SHARE / 2
    return [frames[i] for i in np.flatnonzero(~held)], [frames[i] for i in np.flatnonzero(held)]


def _usable(pose: Pose) -> bool:
    labelled = math.isfinite(pose.lat + pose.lon + pose.height_m + pose.heading_deg)
    has_fix = (pose.lat, pose.lon) != (0, 0)
    return labelled and has_fix and abs(pose.pitch_deg) <= MAX_TILT_DEG and abs(pose.roll_deg) <= MAX_TILT_DEG


def _common_view(firsts: list[tuple[Camera, Pose]]) -> View:
    facing = firsts[0][0].facing
    for camera, pose in firsts:
        if camera.facing != facing:
            raise InputError(f"{pose.path.parent} faces {camera.facing}, not {facing}. Train a model for each.")
    extents = np.array([camera.extent(read_image(pose.path)) for camera, pose in firsts])
    across, down = (VIEW_SHARE[facing] * extents.min(axis=0)).tolist()
    return View(facing, (min(across, down),) * 2 if facing == "down" else (across, down))
