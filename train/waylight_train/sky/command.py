"""`waylight train sky`."""

from pathlib import Path

from waylight.commands.options import Seed, Steps
from waylight.files import check_output
from waylight_hw.presets import find_rig
from waylight_train.scores import describe


def train_sky(*, rig: str, out: Path, steps: Steps = 20_000, seed: Seed = 0) -> None:
    """Train the sky compass for a rig, from simulation.

    Args:
        rig: A preset's name or a rig file. Its calibration becomes the model's default.
        out: The int8 model to write.
        steps: How long to train.
        seed: Another seed gives another model.
    """
    check_output(out, [Path(rig)])
    sensor = find_rig(rig)
    from waylight_train.sky import training  # TensorFlow takes seconds to load

    scores = training.train_sky(sensor, out, steps, seed)
    print(f"Wrote {out}. On new simulated skies, with cloud, canopy, tilt and faults:\n{describe(scores)}")
