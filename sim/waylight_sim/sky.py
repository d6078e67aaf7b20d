"""The light that reaches each unit of a rig, for a stack of skies and attitudes."""

from dataclasses import dataclass

import numpy as np

from waylight.arrays import Array, Random
from waylight.sky.receptors import Receptors, swung
from waylight.sky.skylight import neutral_points, polarization, radiance
from waylight_sim.weather import Weather

RAYS_A_UNIT = 19
RAYS_AT_ONCE = 100_000  # small enough to stay in the processor's cache
GLARE_EDGE_DEG = 1.5


@dataclass(frozen=True, slots=True)
class UnitLight:
    """A row for each sky and a column for each unit. The open sky's mean intensity is about 1."""

    intensity: Array
    polarized: Array  # Q + iU
    glare: Array  # direct sun
    open_polarization: Array  # (Q + iU) / I with nothing in the way

    def __getitem__(self, rows: slice | Array) -> "UnitLight":
        return UnitLight(self.intensity[rows], self.polarized[rows], self.glare[rows], self.open_polarization[rows])


def cone_rays(receptors: Receptors, count: int = RAYS_A_UNIT) -> tuple[Array, Array]:
    """Rays that fill each unit's cone evenly, and their analysers; indexed by ray, unit and axis."""
    steps = np.arange(count) + 0.5
    spiral = np.sqrt(steps / count) * np.exp(1j * steps * np.pi * (3 - np.sqrt(5)))
    offsets = (spiral - spiral.mean())[:, None] * np.radians(receptors.acceptances_deg / 2)
    return swung(receptors.views, receptors.analysers, offsets)


def light_on_units(
    receptors: Receptors,
    earth_from_sensor: Array,
    sun: Array,
    weather: Weather,
    random: Random,
    rays_a_unit: int = RAYS_A_UNIT,
) -> UnitLight:
    """Pool Stokes vectors over each unit's cone. `sun` holds directions in the earth frame."""
    rays, analysers = cone_rays(receptors, rays_a_unit)
    rays, analysers = (
        rays.reshape(-1, 3).T.astype(np.float32),
        analysers.reshape(-1, 3).T.astype(np.complex64),
    )
    shape = (len(sun), len(receptors.views))
    intensity = np.empty(shape, np.float32)
    polarized, open_polarization = np.empty(shape, np.complex64), np.empty(shape, np.complex64)
    sun_here = np.einsum("ni,nij->nj", sun, earth_from_sensor)
    up = -earth_from_sensor[:, 2]
    babinet, brewster = neutral_points(sun_here, up, weather.wavelength_nm[:, None])
    marks = np.stack([babinet, brewster, sun_here, up]).astype(np.float32)
    patches = (weather.patch_centres @ earth_from_sensor).astype(np.float32)

    def pooled(by_ray: Array) -> Array:
        means: Array = by_ray.reshape(len(by_ray), rays_a_unit, -1).sum(axis=1) / rays_a_unit
        return means

    step = max(1, RAYS_AT_ONCE // rays.shape[1])
    for start in range(0, len(sun), step):
        rows = slice(start, start + step)
        sky, stokes = _open_rays(marks[:, rows], rays, analysers, weather[rows])
        open_polarization[rows] = pooled(stokes) / pooled(sky)
        through, glow = cover_rays(patches[rows], rays, weather[rows], random)
        intensity[rows] = pooled(sky * (through + glow))
        polarized[rows] = pooled(stokes * through)
    return UnitLight(intensity, polarized, _glare(receptors, sun_here, weather), open_polarization)


def _column(values: Array) -> Array:
    return values.astype(np.float32)[:, None]


def _open_rays(marks: Array, rays: Array, analysers: Array, weather: Weather) -> tuple[Array, Array]:
    """Each ray's intensity and Q + iU."""
    toward_sun, height = marks[2:] @ rays
    sky = radiance(toward_sun, height, _column(weather.turbidity)) ** _column(weather.shading)
    sky /= sky.mean(axis=1, keepdims=True)
    degree = _column(weather.degree) * (1 - _column(weather.horizon_haze) * (1 - height) ** 2) * (height > 0)
    stokes = polarization(*(marks[:2] @ analysers)) * (degree * sky)
    return np.where(height > 0, sky, _column(weather.ground)), stokes


def cover_rays(patches: Array, rays: Array, weather: Weather, random: Random) -> tuple[Array, Array]:
    """The share of each ray's skylight that gets through, and the glow that is added to it."""
    through = np.ones((len(patches), rays.shape[1]), np.float32)
    glow = np.zeros_like(through)
    for patch in range(patches.shape[1]):
        inside = patches[:, patch] @ rays > _column(np.cos(np.radians(weather.patch_radii_deg[:, patch])))
        glow += through * inside * _column(weather.patch_glow[:, patch])
        through *= 1 - inside * _column(weather.patch_opacity[:, patch])
    if weather.speckle.any():
        through *= random.random(through.shape, np.float32) >= _column(weather.speckle)
    return through, glow


def _glare(receptors: Receptors, sun: Array, weather: Weather) -> Array:
    """Diodes have a size, so the sun still grazes them somewhat outside the nominal cone."""
    from_axis_deg = np.degrees(np.arccos((sun @ receptors.views.T).astype(np.float32).clip(-1, 1)))
    inside_deg = (0.6 * receptors.acceptances_deg).astype(np.float32) - from_axis_deg
    glare: Array = _column(weather.glare) * (0.5 + 0.5 * np.tanh(inside_deg / (2 * GLARE_EDGE_DEG)))
    return glare
