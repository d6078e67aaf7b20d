"""The training report: where the route is weak."""

from pathlib import Path
from typing import Any

import numpy as np

from waylight.angles import as_bearing
from waylight.vision.navigator import NavCard
from waylight_report.page import Page
from waylight_report.plots import BAD, BLUE, MUTED, ORANGE, new_figure
from waylight_train.nav.assessment import Answers

WEAK_DEG = 10.0


def write_report(path: Path, card: NavCard, held_out: Answers, whole_route: Answers) -> None:
    scores = held_out.scores()
    page = Page(
        f"Route to {', '.join(card.goals)}", "Scores are in int8, on stretches that the network had not yet seen."
    )
    figures = {"Median error": "median_deg", "Mean error": "mean_deg", "Median sigma": "median_sigma_deg"}
    page.headlines(
        {"Answered": f"{scores['answered']:.0%}"}
        | {name: f"{scores[key]:.1f}°" for name, key in figures.items() if key in scores}
    )
    page.section(
        "Where the route is weak",
        "Fly again, with a full turn, wherever frames are withheld or wrong. The finished model has seen its frames, "
        "so a weak place on the right is truly weak; the left shows how it does between the places that were flown.",
    )
    figure, charts = new_figure(1, 2, height=4.6, sharex=True, sharey=True)
    for chart, title, some in zip(
        charts, ("Held-out stretches", "The finished model"), (held_out, whole_route), strict=True
    ):
        _draw_map(chart, card, some, whole_route)
        chart.set_title(title)
    charts[0].set_ylabel("North of the first goal (m)")
    charts[1].legend(markerscale=2, fontsize=8)
    page.figure(figure, "Maps of the frames that are right, wrong and withheld")

    if card.view.facing == "forward":
        _add_gaze(page, whole_route)
    page.write(path)


def _add_gaze(page: Page, whole_route: Answers) -> None:
    page.section("Gaze", "The network knows only the directions in which the camera looked.")
    figure, (plot,) = new_figure(1, 1, height=2.4)
    gaze_deg = as_bearing(np.array([-frame.bearing_deg for frame in whole_route.frames]))
    good = np.abs(whole_route.errors_deg) <= WEAK_DEG
    plot.hist(
        [gaze_deg[good], gaze_deg[~good]],
        np.arange(-180, 181, 15),
        stacked=True,
        color=[BLUE, ORANGE],
        label=["right", "weak"],
    )
    plot.set(xlabel="Gaze, clockwise from the goal (°)", ylabel="Frames", xlim=(-180, 180))
    plot.legend()
    page.figure(figure, "Frames by gaze")


def _draw_map(chart: Any, card: NavCard, some: Answers, route: Answers) -> None:
    chart.plot(*(-np.array([frame.to_goal_m[::-1] for frame in route.frames]).T), ".", ms=1, color=MUTED)
    north_m, east_m = -np.array([frame.to_goal_m for frame in some.frames]).T
    size = np.abs(some.errors_deg)
    kinds = {
        "right": (size <= WEAK_DEG, BLUE),
        "withheld": (np.isnan(size), ORANGE),
        f"over {WEAK_DEG:.0f}°": (size > WEAK_DEG, BAD),
    }
    for label, (rows, colour) in kinds.items():
        chart.plot(east_m[rows], north_m[rows], ".", ms=5, color=colour, label=label, alpha=0.7)
    first = next(iter(card.goals.values()))
    for name, goal in card.goals.items():
        place = goal.offset_from(first.lat, first.lon)[::-1]
        chart.plot(*place, "k*", ms=11)
        chart.annotate(name, place, xytext=(6, 3), textcoords="offset points")
    chart.set(xlabel="East of the first goal (m)", box_aspect=1)
    points_m = np.vstack([chart.dataLim.min, chart.dataLim.max])
    east, north = points_m.mean(axis=0)[:, None] + 0.55 * np.ptp(points_m, axis=0).max() * np.array([-1, 1])
    chart.set(xlim=east, ylim=north)
