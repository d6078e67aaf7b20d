"""The paper's 64 test skies, under its four covers."""

from dataclasses import replace

import numpy as np

from waylight.arrays import Array
from waylight.geometry import direction
from waylight.sky.receptors import Receptors
from waylight_sim.sky import UnitLight, light_on_units
from waylight_sim.weather import Weather, open_sky, random_directions
from waylight_train.sky.paper import every_sky

# Azimuth, elevation and turbidity.
TEST_SKIES = every_sky(np.array([30.5, 118.5, 233.5, 324.5]), np.array([30.0, 40, 50, 60]), np.array([3.0, 4, 6, 8]))
COVERS = {"A": "open", "B": "one large area", "C": "six patches", "D": "30% of points"}
PATCH_RADII_DEG = {"A": [], "B": [30.0], "C": [11.0] * 6, "D": []}
LOWEST_PATCH_DEG = 35.0
RAYS_A_UNIT = 199  # the paper sums image points, which lie far closer than training needs

HIDDEN_AS = {
    "dark": "gives no light",
    "left out": "is left out of each receptor's mean",
    "unpolarized": "is as bright as the sky, with a degree of zero",
}


def cover_weather(cover: str, skies: Array = TEST_SKIES) -> Weather:
    """The same patches on every call."""
    radii_deg = np.ones((len(skies), 1)) * PATCH_RADII_DEG[cover]
    return replace(
        open_sky(len(skies), skies[:, 2]),
        speckle=np.full(len(skies), 0.3 * (cover == "D")),
        patch_centres=random_directions(np.random.default_rng(ord(cover)), radii_deg.shape, LOWEST_PATCH_DEG),
        patch_radii_deg=radii_deg,
        patch_opacity=np.ones_like(radii_deg),
        patch_glow=np.zeros_like(radii_deg),
    )


def covered_light(receptors: Receptors) -> dict[tuple[str, str], UnitLight]:
    """By cover, and by what the hidden sky is taken to be."""
    level, sun = np.broadcast_to(np.eye(3), (len(TEST_SKIES), 3, 3)), direction(*TEST_SKIES[:, :2].T)
    dark = {
        cover: light_on_units(receptors, level, sun, cover_weather(cover), np.random.default_rng(0), RAYS_A_UNIT)
        for cover in COVERS
    }
    whole = dark["A"].intensity
    lights = {}
    for cover, light in dark.items():
        restored = np.divide(whole, light.intensity, out=np.zeros_like(whole), where=light.intensity > 0)
        lights[cover, "dark"] = light
        lights[cover, "left out"] = replace(
            light, intensity=light.intensity * restored, polarized=light.polarized * restored
        )
        lights[cover, "unpolarized"] = replace(light, intensity=whole)
    return lights
