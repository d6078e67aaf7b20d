"""`make models`: train the shipped models again, on simulation alone."""

import tempfile
from pathlib import Path

import numpy as np

from waylight_bench.demo import world
from waylight_sim.instruments import write_frame_folder
from waylight_sim.landscape import Landscape
from waylight_train.nav.command import train_nav
from waylight_train.sky.command import train_sky


def rebuild_nav() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        frames = Path(scratch) / "frames"
        landscape, flight, random = (
            Landscape(world.LANDSCAPE_SEED),
            world.teaching_flight(),
            np.random.default_rng(1),
        )
        write_frame_folder(frames, landscape, world.CAMERA, flight, world.START_UNIX_S, world.ORIGIN, random)
        train_nav([frames], goal=f"{world.GOAL.lat},{world.GOAL.lon}", out=world.NAV_MODEL)


if __name__ == "__main__":
    train_sky(rig="reference", out=world.SKY_MODEL)
    rebuild_nav()
