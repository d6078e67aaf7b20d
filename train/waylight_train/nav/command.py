"""`waylight train nav`."""

from pathlib import Path

from waylight.commands.options import LatLon, Seed, Steps
from waylight.files import check_output
from waylight.places import parse_place
from waylight_train.nav.frames import load_frames
from waylight_train.scores import describe


def train_nav(frames: list[Path], /, *, goal: LatLon, out: Path, steps: Steps = 8000, seed: Seed = 0) -> None:
    """Teach a route from frame folders.

    Args:
        frames: Frame folders with positions and headings, all forward or all downward.
        goal: The place to find.
        out: The int8 model to write.
        steps: How long to train.
        seed: Another seed gives another model.
    """
    check_output(out, [folder / name for folder in frames for name in ("poses.csv", "camera.toml")])
    place = parse_place(goal)
    view, labelled = load_frames(frames, place)
    from waylight_train.nav import training  # TensorFlow takes seconds to load

    scores = training.train_nav(labelled, view, place, out, steps, seed)
    print(f"Wrote {out}. On stretches of flight that were held out until the last quarter of training:")
    print(describe(scores))
