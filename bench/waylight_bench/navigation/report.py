"""The study's report."""

from pathlib import Path

import numpy as np

from waylight.arrays import Array
from waylight.model import read_model
from waylight.vision.navigator import NavCard, Navigator
from waylight_bench.inspection.neurons import KINDS, Tuning
from waylight_bench.inspection.sections import add_inspection
from waylight_bench.navigation import figures, paper_runs
from waylight_bench.navigation.closed_loop import BAT_STEP_M
from waylight_bench.navigation.world import Results, World, good_sectors_deg
from waylight_report.page import Page
from waylight_train.nav.paper import BATCH
from waylight_train.scores import accuracy

ARRIVAL_M = 200.0
FIELD_TESTS = {
    "field": "A separate flight",
    "field-heights": "Taught out and back; flown home 30% higher and lower",
    "field-left-out": "The 4 km stretch left out",
    "field-year-later": "A year later, 2–5 km off",
    "field-terrain": "Real terrain, under another sensor's texture",
    "field-elsewhere": "Another landscape",
}
PAPER_STRIPES = {"top": "26.5 ± 26.2°", "middle": "101.5 ± 43.0°", "bottom": "16.8 ± 65.2°"}


def write_report(path: Path, world: World, results: dict[str, Results]) -> None:
    effort = "" if world.effort == 1 else f" This run had {world.effort:.0%} of the usual training and tests."
    page = Page(
        "Navigation-net, reproduced",
        "Goldshtein, Akrish, Giryes and Yovel (2022) beside our own runs, all in int8. We do not have their footage: "
        f"our landscape is simulated, so their figures and ours are not measured on the same thing.{effort}",
    )
    page.figure(figures.views(world), "The landscape by day, by night and a year later")
    _paper_table(page, world, results)
    _field_tables(page, results)
    _pictures(page, world, results)
    navigator = Navigator(*read_model(paper_runs.paper_model(world), NavCard))
    layers = add_inspection(
        page, navigator, world.frames(world.test_flight(), navigator.card.view), " (the paper's network)"
    )
    page.section(
        "", "The paper found later layers more often unimodal, and wider: from 30–60° to 90°. " + _layer_trend(layers)
    )
    page.write(path)


def _ahead(results: Results) -> str:
    errors = np.abs(results["errors_deg"][np.abs(results["gazes_deg"]) <= paper_runs.GOAL_SECTOR_DEG])
    return f"{errors.mean():.1f} ± {errors.std():.1f}°"


def _mean(errors_deg: Array) -> str:
    return f"{np.abs(errors_deg).mean():.1f}°"


def _sectors(errors_deg: Array) -> str:
    return f"{good_sectors_deg(errors_deg).mean():.0f} ± {good_sectors_deg(errors_deg).std():.0f}°"


def _successes(*groups: Results) -> str:
    arrived = np.concatenate([group["arrived"] for group in groups])
    return f"{arrived.sum()} of {len(arrived)}"


def _paper_table(page: Page, world: World, results: dict[str, Results]) -> None:
    whole, gapped = results["paper"], results["paper-left-out"]
    page.section(
        "The paper's results and ours",
        f"Our reconstruction at 1/{1 / paper_runs.WIDTH:.0f} of its width, trained from nothing with Adam on "
        f"{world.scaled(paper_runs.STEPS) * BATCH:,} views, and tested on a separate flight. The paper scores gaze "
        "within 45° of the goal, where always answering zero gives 22.5°; over the full circle that gives 90°. "
        "Its simulator showed the nearest recorded frame, and ours renders the true view, also beyond the goal.",
    )
    errors = {"All data": ("22.2 ± 19.7°", whole), "4 km left out": ("25.4 ± 19.3°", gapped)}
    errors |= {
        f"Without the {name} third": (theirs, results[f"paper-{name}"]) for name, theirs in PAPER_STRIPES.items()
    }
    errors |= {f"Trained on {name} gaze": ("", results[f"paper-{name}"]) for name in ("biased", "uniform")}
    rows = [[name, theirs, _ahead(ours), _mean(ours["errors_deg"])] for name, (theirs, ours) in errors.items()]
    rows.append(["A year later: sector under 15°", "79 ± 50°", "", _sectors(whole["year_later_deg"])])
    rows.append(["Flights that circle the goal", "100 of 100", "", _successes(whole, gapped)])
    closest_m = np.nanmin(np.abs(np.vstack([whole["paths"], gapped["paths"]]) - world.route.goal), axis=1)
    rows.append(
        ["Flights that pass within one step of it", "", "", f"{np.sum(closest_m < BAT_STEP_M)} of {len(closest_m)}"]
    )
    rows.append(["Flights toward the light that circle it", "none", "", _successes(results["light"])])
    page.table(["", "The paper", "Ours, toward the goal", "Ours, full circle"], rows)
    page.section(
        "Learning from each flight",
        "The paper suggests this and does not test it. Each night, the network that lacked the 4 km stretch also "
        "learns two views from each step of its last flights.",
    )
    page.table(
        ["Night", "Mean error in the stretch", "Median path and miss, over the straight line"],
        [[str(night), f"{error:.1f}°", f"{ratio:.2f}"] for night, (error, ratio) in enumerate(gapped["nights"], 1)],
    )


def _field_tables(page: Page, results: dict[str, Results]) -> None:
    page.section(
        "The field network",
        "Through the runtime, over the full circle. Errors are of the frames that it answers; Forced withholds "
        "nothing, like the two baselines beside it.",
    )
    rows = []
    for key, name in FIELD_TESTS.items():
        if one := results.get(key):
            given = np.isfinite(one["errors_deg"])
            scores = accuracy(one["errors_deg"][given], one["sigmas_deg"][given], len(given))
            forms = {"answered": "{:.1%}", "mean_deg": "{:.1f}°", "median_deg": "{:.1f}°", "gross_errors": "{:.1%}"}
            forms |= {"median_sigma_deg": "{:.1f}°", "within_2_sigma": "{:.0%}"}
            cells = [form.format(scores[score]) if score in scores else "" for score, form in forms.items()]
            rows.append([name, *cells, *(_mean(one[kind]) for kind in ("forced_deg", "memory_deg", "gazes_deg"))])
    header = [
        "Answered",
        "Mean",
        "Median",
        "Over 30°",
        "Sigma",
        "Within 2σ",
        "Forced",
        "Perfect memory",
        "Always ahead",
    ]
    page.table(["", *header], rows)
    trips = results["field-flights"]
    arrived = trips["arrived"] & (trips["miss_m"] <= ARRIVAL_M)
    page.headlines(
        {
            "Arrive in a crosswind, within 200 m": f"{arrived.sum()} of {len(arrived)}",
            "Median path and miss, over the straight line": f"{np.median(trips['ratio']):.2f}",
            "A year later: sector under 15°, forced": _sectors(results["field-year-later"]["forced_deg"]),
        }
    )
    page.table(
        ["Network", "Size", "One inference, one thread"],
        [
            [name, f"{size / 1e6:.1f} MB", f"{seconds * 1e3:.2f} ms"]
            for name, (size, seconds) in results["speeds"].items()
        ],
    )


def _pictures(page: Page, world: World, results: dict[str, Results]) -> None:
    def curve(key: str, kind: str = "errors_deg") -> tuple[Array, Array]:
        return results[key]["gazes_deg"], results[key][kind]

    page.section("Mean error against gaze", "In degrees, with the goal up the page and nothing withheld.")
    panels = {
        "All data": {"paper's": curve("paper"), "field": curve("field", "forced_deg")},
        "The left-out stretch": {"paper's": curve("paper-left-out"), "field": curve("field-left-out", "forced_deg")},
        "The paper's, by gaze in training": {name: curve(f"paper-{name}") for name in ("biased", "uniform")},
    }
    page.figure(figures.polar_errors(panels), "Polar plots of error against gaze")
    page.section(
        "Nine places, a year later", "Green gazes have errors under 15°. Black is the survey, and grey the lights."
    )
    errors = {
        "The paper's network": results["paper"]["year_later_deg"],
        "Field, forced": results["field-year-later"]["forced_deg"],
    }
    page.figure(figures.far_places(world, errors), "A map of the nine places")
    page.section("Closed-loop flights", "Blue flights succeed. Ours have a crosswind of a third of their airspeed.")
    trips = {
        "The paper's network and controller": [results["paper"], results["paper-left-out"]],
        "Ours": [results["field-flights"]],
        "Toward the light": [results["light"]],
    }
    page.figure(figures.flights(world, trips), "Maps of the flights")
    page.figure(figures.light(world, results["light"]), "Brightness by direction")


def _layer_trend(layers: list[Tuning]) -> str:
    singles = [layer.kinds == KINDS.index("unimodal") for layer in layers]
    parts = [
        f"{single.mean():.0%} unimodal and {np.median(layer.widths_deg[single]):.0f}° wide"
        if single.any()
        else "none unimodal"
        for layer, single in zip(layers, singles, strict=True)
    ]
    return f"Ours, in order: {'; '.join(parts)}."
