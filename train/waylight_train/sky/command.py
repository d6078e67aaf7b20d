"""`waylight train sky`."""

from pathlib import Path
from typing import Literal

from waylight.commands.options import Seed, Steps
from waylight.files import check_output
from waylight_hw.presets import find_rig
from waylight_train.scores import describe, describe_int8

STEPS = 20_000


def train_sky(
    *, rig: str, out: Path, arch: Literal["field", "paper"] = "field", steps: Steps = STEPS, seed: Seed = 0
) -> None:
    """Train the sky compass for a rig, from simulation.

    Args:
        rig: A preset's name or a rig file. Its calibration becomes the model's default.
        out: The int8 model to write.
        arch: The network to fly, or the paper's, which knows only the sun's axis under a level, open sky.
        steps: How long to train.
        seed: Another seed gives another model.
    """
    check_output(out, [Path(rig)])
    sensor = find_rig(rig)
    from waylight_train.sky import paper, training  # TensorFlow takes seconds to load

    if arch == "paper":
        scores = paper.write_paper_model(paper.fit_paper_network(sensor, steps, seed), sensor, out)
        print(f"Wrote {out}. On new open skies:\n{describe_int8(scores)}")
    else:
        scores = training.train_sky(sensor, out, steps, seed)
        print(f"Wrote {out}. On new simulated skies, with cloud, canopy, tilt and faults:\n{describe(scores)}")
