"""`waylight rig show`."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from waylight.arrays import Array, Random
from waylight.files import check_output
from waylight.progress import progress
from waylight.sky.receptors import Receptors
from waylight.sky.rig import Rig
from waylight_bench.sky.expected_error import GAIN_ERROR, expected_errors
from waylight_hw.presets import find_rig
from waylight_report.page import Page
from waylight_report.plots import BLUE, new_figure
from waylight_report.sky_chart import draw_rig, on_chart
from waylight_sim.weather import Weather, open_sky, random_directions

SUN_DEG = [5, 15, 30, 45, 60, 70, 80]
TILTS_DEG = [0, 10, 20, 30, 40]
COVERS = [0, 0.2, 0.4, 0.6, 0.8]
MIDDLING_SUN_DEG = (20, 50)
CLOUDS = 12
CLOUD_OPACITY = 0.9
MOST_LABELS = 16


def show(rig: str, /, *, out: Path | None = None) -> None:
    """Draw a rig's fields, its channel map and the error to expect from it.

    Args:
        rig: A preset's name or a rig file.
        out: The page to write; NAME.rig.html unless given.
    """
    sensor = find_rig(rig)
    out = out or Path(f"{Path(rig).stem}.rig.html")
    check_output(out, [Path(rig)])
    receptors = Receptors(sensor)
    circle = "It sees only the sun's axis, and needs a heading hint." if sensor.sees_only_axis else ""
    page = Page(f"The {sensor.name} rig", f"{len(sensor.units)} units and {sensor.channel_count} channels. {circle}")

    page.section(
        "Fields on the sky",
        "As a map, with the zenith in the middle. A stroke shows each unit's first polarizer; red marks a fault.",
    )
    figure, (chart,) = new_figure(1, 1, height=4.6)
    draw_rig(chart, receptors)
    if len(sensor.units) <= MOST_LABELS and not sensor.sees_only_axis:
        for point, members in zip(on_chart(receptors.views), receptors.members.T, strict=True):
            outside = point * (1 + (receptors.acceptances_deg.max() / 2 + 9) / max(np.hypot(*point), 1))
            chart.text(*outside, f"ch{members.argmax()}…", ha="center", va="center")
    page.figure(figure, "Each unit's field of view")

    page.section(
        "Error to expect",
        f"Simulated, with the {GAIN_ERROR:.0%} gain errors that calibration leaves, and exact tilt, time and site. "
        "Lines are medians and bands reach the 90th percentile. Unless it is what varies, the rig is level under "
        f"an open sky, with the sun {MIDDLING_SUN_DEG[0]}° to {MIDDLING_SUN_DEG[1]}° up.",
    )
    page.figure(_error_figure(sensor), "Heading error against sun elevation, tilt and cloud cover")

    page.section("Channel map", "Polarizers are measured from the horizontal toward greater azimuth, turning up.")
    page.table(
        ["Channels", "Polarizers (°)", "Azimuth (°)", "Elevation (°)", "Cone (°)", "Faults"], _channel_map(sensor)
    )
    page.write(out)
    print(f"Wrote {out}.")


def _channel_map(rig: Rig) -> list[list[str]]:
    diodes = rig.diodes
    return [
        [
            ", ".join(map(str, unit.channels)),
            ", ".join(f"{angle:g}" for angle in unit.polarizers_deg),
            *(f"{angle:g}" for angle in (unit.azimuth_deg, unit.elevation_deg, unit.acceptance_deg)),
            "; ".join(f"ch{channel} {diodes[channel].fault}" for channel in unit.channels if diodes[channel].fault),
        ]
        for unit in rig.units
    ]


def _error_figure(rig: Rig) -> Any:
    skies = 300 if rig.channel_count <= 64 else 120
    sweeps: dict[str, tuple[list[Any], Callable[[float], Array]]] = {
        "Sun elevation (°)": (SUN_DEG, lambda sun: expected_errors(rig, (sun, sun), 0, skies, _clouds(0))),
        "Tilt (°)": (TILTS_DEG, lambda tilt: expected_errors(rig, MIDDLING_SUN_DEG, tilt, skies, _clouds(0))),
        "Share of sky under cloud": (
            COVERS,
            lambda cover: expected_errors(rig, MIDDLING_SUN_DEG, 0, skies, _clouds(cover)),
        ),
    }
    figure, axes = new_figure(1, len(sweeps), sharey=True)
    for plot, (label, (values, errors)) in zip(axes, progress(sweeps.items(), "Simulating", len(sweeps)), strict=True):
        median, worse = np.array([np.percentile(errors(value), [50, 90]) for value in values]).T
        plot.plot(values, median, "o-", color=BLUE)
        plot.fill_between(values, median, worse, color=BLUE, alpha=0.2, linewidth=0)
        plot.set(xlabel=label, yscale="log", ylim=(0.02, 35))
        plot.set_yticks([0.03, 0.1, 0.3, 1, 3, 10, 30], ["0.03", "0.1", "0.3", "1", "3", "10", "30"])
    axes[0].minorticks_off()
    axes[0].set_ylabel("Heading error (°)")
    return figure


def _clouds(cover: float) -> Callable[[Random, int], Weather]:
    """Round clouds at random, sized to hide about this share of the sky, and the sun in plain view."""
    radius_deg = np.degrees(np.arccos((1 - cover) ** (1 / CLOUDS)))

    def weather(random: Random, count: int) -> Weather:
        every = np.ones((count, CLOUDS))
        return replace(
            open_sky(count),
            glare=np.full(count, 30.0),
            patch_centres=random_directions(random, (count, CLOUDS), 0),
            patch_radii_deg=radius_deg * every,
            patch_opacity=CLOUD_OPACITY * every,
            patch_glow=1.3 * every,
        )

    return weather
