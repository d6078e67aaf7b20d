"""Drawing on the sky as a map does: the zenith in the middle, the nose up and right to the right."""

from typing import Any

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import Circle

from waylight.arrays import Array
from waylight.geometry import azimuth_elevation
from waylight.sky.receptors import Receptors, swung
from waylight_report.plots import BAD, BLUE, MUTED

OUTLINE = np.exp(2j * np.pi * np.linspace(0, 1, 40))


def on_chart(directions: Array) -> Array:
    """Degrees right of and above the zenith."""
    azimuth_deg, elevation_deg = azimuth_elevation(directions)
    azimuth = np.radians(azimuth_deg)
    points: Array = (90 - elevation_deg)[..., None] * np.stack([np.sin(azimuth), np.cos(azimuth)], axis=-1)
    return points


def draw_horizon(axes: Any, title: str = "") -> None:
    """The horizon, and circles at 30° and 60° of elevation."""
    for radius in (30, 60, 90):
        axes.add_patch(Circle((0, 0), radius, fill=False, color=MUTED, linewidth=0.8 if radius == 90 else 0.3))
    axes.set(xlim=(-95, 95), ylim=(-95, 95), aspect="equal", title=title)
    axes.set_axis_off()


def draw_rig(axes: Any, receptors: Receptors, title: str = "") -> None:
    """Each unit's field, with a stroke along its lowest channel's polarizer."""
    radii = np.radians(receptors.acceptances_deg / 2)
    fields, _ = swung(receptors.views, receptors.analysers, OUTLINE[:, None] * radii)
    firsts = receptors.members.argmax(axis=0)
    along = np.exp(1j * np.radians(receptors.polarizers_deg[firsts])) * np.minimum(radii, 0.6 / np.sqrt(len(radii)))
    strokes, _ = swung(receptors.views, receptors.analysers, np.array([-along, along]))
    colours = [BLUE if working else BAD for working in (~receptors.working @ receptors.members) == 0]
    alpha = 0.25 if len(radii) < 20 else 0.1
    axes.add_collection(PolyCollection(list(on_chart(fields).swapaxes(0, 1)), facecolors=colours, alpha=alpha))
    axes.add_collection(LineCollection(list(on_chart(strokes).swapaxes(0, 1)), colors="black", linewidths=0.7))
    draw_horizon(axes, title)
    axes.text(0, 88, "nose", ha="center", va="top", color="#4a5661")
