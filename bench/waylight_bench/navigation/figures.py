"""The study's figures."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from waylight.arrays import Array
from waylight.geometry import earth_from_body
from waylight_bench.navigation.world import FAR_PLACES_M, HEIGHT_M, SEED, VIEWS_A_PLACE, Results, World
from waylight_report.plots import BAD, BLUE, GREEN, MUTED, ORANGE, new_figure
from waylight_sim.land.procedural import make_landscape
from waylight_sim.land.survey import survey_tracks

GAZE_BINS_DEG = np.arange(-180, 181, 30)


def views(world: World) -> Figure:
    films = {
        "Day": world.footage("day", night=False),
        "Night": world.footage("night"),
        "A year later": world.footage("night", make_landscape(SEED, year_later=True)),
    }
    places = world.route.at(np.array([10_000.0, 7000, 4000, 1000]))
    figure, axes = new_figure(len(films), len(places), height=5.3)
    charts = iter(axes)
    for name, footage in films.items():
        for index, (place, chart) in enumerate(zip(places, charts, strict=False)):
            chart.imshow(
                footage.image(np.array([place.real, place.imag, -HEIGHT_M]), earth_from_body(90 * index))[..., ::-1]
            )
            chart.set(xticks=[], yticks=[], ylabel="" if index else name)
    return figure


def polar_errors(panels: dict[str, dict[str, tuple[Array, Array]]]) -> Figure:
    """For each panel, named pairs of gazes and errors. The goal is up."""
    figure, axes = new_figure(1, len(panels), height=3.7, subplot_kw={"projection": "polar"})
    middles = np.radians(GAZE_BINS_DEG[:-1] + 15)
    for chart, (title, curves) in zip(axes, panels.items(), strict=True):
        for name, (gazes_deg, errors_deg) in curves.items():
            totals, counts = (
                np.histogram(gazes_deg, GAZE_BINS_DEG, weights=one)[0] for one in (np.abs(errors_deg), None)
            )
            means = totals / np.where(counts, counts, np.nan)
            chart.plot(np.append(middles, middles[0]), np.append(means, means[0]), ".-", label=name)
        _compass_rose(chart, title)
        chart.set_rmin(0)
        chart.legend(loc="upper center", bbox_to_anchor=(0.5, -0.08), ncols=2, fontsize=8)
    return figure


def far_places(world: World, errors_deg: dict[str, Array]) -> Figure:
    figure, axes = new_figure(1, len(errors_deg), height=4.6)
    rays = 900 * np.exp(2j * np.pi * np.arange(VIEWS_A_PLACE) / VIEWS_A_PLACE)
    for chart, (title, errors) in zip(axes, errors_deg.items(), strict=True):
        _draw_map(chart, world, title)
        for place, good in zip(
            world.route.at(*FAR_PLACES_M), np.abs(errors).reshape(-1, VIEWS_A_PLACE) < 15, strict=True
        ):
            ends = (place + rays) / 1000
            chart.scatter(ends.imag, ends.real, 7, np.where(good, GREEN, BAD))
    return figure


def flights(world: World, panels: dict[str, list[Results]]) -> Figure:
    figure, axes = new_figure(1, len(panels), height=3.6)
    for chart, (title, groups) in zip(axes, panels.items(), strict=True):
        _draw_map(chart, world, title)
        for group in groups:
            for path, arrived in zip(group["paths"] / 1000, group["arrived"], strict=True):
                chart.plot(
                    path.imag[np.isfinite(path)],
                    path.real[np.isfinite(path)],
                    color=BLUE if arrived else BAD,
                    linewidth=0.5,
                    alpha=0.6,
                )
    return figure


def light(world: World, results: Results) -> Figure:
    figure, (chart,) = new_figure(1, 1, height=3.4, subplot_kw={"projection": "polar"})
    around = np.radians(np.append(results["headings_deg"], 360))
    for brightness in results["brightness"]:
        chart.plot(around, np.append(brightness, brightness[0]) - results["brightness"].min(), color=ORANGE, alpha=0.7)
    chart.axvline(np.angle(world.route.goal - world.route.start), color="black")
    _compass_rose(chart, "Brightness by true direction, at seven places; the black line points to the goal")
    chart.set_yticklabels([])
    return figure


def _compass_rose(chart: Any, title: str) -> None:
    chart.set(theta_zero_location="N", theta_direction=-1, title=title)


def _draw_map(chart: Any, world: World, title: str) -> None:
    lights_km, route = world.landscape.lights_m / 1000, world.route
    chart.plot(lights_km[:, 1], lights_km[:, 0], ",", color=MUTED, alpha=0.5)
    for track in survey_tracks(route):
        chart.plot(track.imag / 1000, track.real / 1000, color="black", linewidth=1.2, zorder=3)
    chart.plot(route.goal.imag / 1000, route.goal.real / 1000, "*", ms=12, color=ORANGE, mec="black", zorder=4)
    chart.set(xlim=(-12, 12), ylim=(-12, 12), aspect="equal", title=title, xlabel="km")
    chart.grid(False)
