"""The one place that names the other packages. Each is loaded only when it is needed."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from waylight.sky.rig import Rig

GROUPS = {"train": "Train a model."}

COMMANDS = {
    "demo": ("waylight_bench.demo.command:demo", "Fly a simulated flight with the shipped models."),
    "calibrate": (
        "waylight_train.calibration.command:calibrate",
        "Measure a sky sensor from a few turns outdoors.",
    ),
    "train sky": (
        "waylight_train.sky.command:train_sky",
        "Train the sky compass for a rig, from simulation.",
    ),
    "train nav": ("waylight_train.nav.command:train_nav", "Teach a route from frame folders."),
    "replay": ("waylight.commands.replay:replay", "Run a log through the models, to a CSV or a serial port."),
}

EXTRAS = {"tensorflow": "train", "keras": "train"}


def find_rig(name_or_path: str) -> "Rig":
    rig: Rig = resolve_name("waylight_hw.presets:find_rig")(name_or_path)
    return rig
