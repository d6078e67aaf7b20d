"""Every experiment of the study, by name."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from waylight_bench.navigation import field_runs, paper_runs
from waylight_bench.navigation.world import Results, World


def plan(world: World, terrain: tuple[Path, list[Path], list[Path]] | None) -> dict[str, Callable[[], Results]]:
    work: dict[str, Callable[[], Results]] = {}
    if terrain:
        work["field-terrain"] = partial(field_runs.real_terrain, world, *terrain)
    return work | {
        "paper": partial(paper_runs.all_data, world),
        "paper-left-out": partial(paper_runs.left_out, world),
        **{f"paper-{stripe}": partial(paper_runs.without_stripe, world, stripe) for stripe in paper_runs.STRIPES},
        "paper-biased": partial(paper_runs.with_gaze, world, biased=True),
        "paper-uniform": partial(paper_runs.with_gaze, world, biased=False),
        "light": partial(paper_runs.light, world),
        "field": partial(field_runs.surveyed, world, world.test_flight),
        "field-year-later": partial(field_runs.surveyed, world, world.year_later),
        "field-elsewhere": partial(field_runs.another_landscape, world),
        "field-left-out": partial(field_runs.left_out, world),
        "field-heights": partial(field_runs.other_heights, world),
        "field-flights": partial(field_runs.flights, world),
        "speeds": partial(field_runs.speeds, world),
    }
