"""The study's pictures of the sky."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from waylight.arrays import Array
from waylight.geometry import direction
from waylight.sky.receptors import Receptors, analyser
from waylight.sky.skylight import radiance
from waylight_bench.pol_ann.covers import COVERS, cover_weather
from waylight_bench.pol_ann.experiments import DRAS
from waylight_bench.pol_ann.images import pixel_angles, polarization_images
from waylight_hw.presets import find_rig
from waylight_report.plots import new_figure
from waylight_report.sky_chart import draw_horizon, draw_rig
from waylight_sim.radiative import RadiativeSky
from waylight_sim.weather import open_sky

SIZE = 160
EXAMPLES = [(30.0, 3.0, 450.0), (60.0, 3.0, 450.0), (30.0, 6.0, 450.0), (30.0, 3.0, 350.0)]  # sun, turbidity, nm
CLEAN_AIR = 2.0  # the turbidity that stands beside radiative transfer without haze


def sky_examples() -> Figure:
    sun_deg, turbidity, wavelength_nm = np.array(EXAMPLES).T
    images = _images(sun_deg, open_sky(len(EXAMPLES), turbidity, wavelength_nm))
    figure, axes = new_figure(3, len(EXAMPLES), height=6.6)
    titles = [f"Sun {sun:.0f}°, turbidity {haze:.0f}, {nm:.0f} nm" for sun, haze, nm in EXAMPLES]
    _draw_polarization(figure, axes[:8], images, titles)
    rays = direction(*pixel_angles(SIZE))
    light = radiance(direction(0.0, sun_deg) @ rays.T, -rays[:, 2], turbidity[:, None]).reshape(images.shape)
    light = np.where(np.isnan(images), np.nan, light)
    _draw_row(figure, axes[8:], light / np.nanmean(light, axis=(1, 2), keepdims=True), "Radiance", "cividis", (0, 3))
    return figure


def against_radiative_transfer() -> tuple[Figure, float, float]:
    """The picture, and the median differences in angle (degrees) and in degree of polarization."""
    sun_deg, angles = np.array([15.0, 45.0]), pixel_angles(SIZE)
    ours = _images(sun_deg, open_sky(2, CLEAN_AIR))
    stokes = [RadiativeSky(sun).along(direction(*angles), analyser(*angles)) for sun in sun_deg]
    theirs = np.where(np.isnan(ours), np.nan, [(-polarized / light).reshape(SIZE, SIZE) for light, polarized in stokes])
    figure, axes = new_figure(2, 4, height=4.5)
    titles = [f"Sun {sun:.0f}°: {source}" for sun in sun_deg for source in ("ours", "sasktran2")]
    _draw_polarization(figure, axes, np.array([ours[0], theirs[0], ours[1], theirs[1]]), titles)
    angle_deg = np.nanmedian(np.abs(np.angle(theirs * ours.conj(), deg=True))) / 2
    return figure, float(angle_deg), float(np.nanmedian(np.abs(np.abs(theirs) - np.abs(ours))))


def dras() -> Figure:
    figure, axes = new_figure(1, len(DRAS), height=2.7)
    for chart, (name, preset) in zip(axes, DRAS.items(), strict=True):
        draw_rig(chart, Receptors(find_rig(preset)), f"DRA-{name}")
    return figure


def covers() -> Figure:
    figure, axes = new_figure(1, len(COVERS), height=2.5)
    images = np.array(
        [_images(np.array([30.0]), cover_weather(cover, np.array([[0, 30, 3.0]])))[0] for cover in COVERS]
    )
    _draw_row(figure, axes, np.abs(images), "Degree", "viridis", (0, 0.75))
    for chart, (cover, meaning) in zip(axes, COVERS.items(), strict=True):
        chart.set_title(f"{cover}: {meaning}")
    return figure


def _images(sun_deg: Array, weather: Any) -> Array:
    return polarization_images(np.column_stack([0 * sun_deg, sun_deg]), weather, SIZE, np.random.default_rng(0))


def _draw_polarization(figure: Figure, axes: list[Any], images: Array, titles: list[str]) -> None:
    _draw_row(figure, axes[: len(images)], np.abs(images), "Degree", "viridis", (0, 0.75))
    _draw_row(
        figure, axes[len(images) :], np.angle(images, deg=True) / 2, "Angle from meridian (°)", "twilight", (-90, 90)
    )
    for chart, title in zip(axes, titles, strict=False):
        chart.set_title(title, fontsize=8.5)


def _draw_row(
    figure: Figure, axes: list[Any], values: Array, label: str, colours: str, limits: tuple[float, float]
) -> None:
    for chart, image in zip(axes, values, strict=True):
        drawn = chart.imshow(
            image, colours, vmin=limits[0], vmax=limits[1], extent=(-90, 90, -90, 90), interpolation="nearest"
        )
        draw_horizon(chart)
    figure.colorbar(drawn, ax=axes, label=label, shrink=0.85, aspect=12, pad=0.01)
