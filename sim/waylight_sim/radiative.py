"""An independent sky from polarized radiative transfer (sasktran2), which shares no equation with ours."""

import numpy as np
import sasktran2 as sk

from waylight.arrays import Array
from waylight.geometry import azimuth_elevation, earth_from_body
from waylight.sky.receptors import Receptors, analyser
from waylight_sim.sky import UnitLight, cone_rays

STEP_DEG = 3
AZIMUTHS_DEG = np.arange(0, 181, STEP_DEG)  # from the sun; the other half is a mirror image
ELEVATIONS_DEG = np.arange(0, 91, STEP_DEG).clip(0.5, 89.9)
EARTH_RADIUS_M = 6_372_000.0
HAZE_HEIGHT_M = 1500.0
HAZE_ASYMMETRY = 0.6
GROUND_RADIANCE = 0.3


class RadiativeSky:
    """One sky, tabulated. Air scatters as Rayleigh's law says; haze scatters forward and does not polarize."""

    def __init__(
        self,
        sun_elevation_deg: float,
        wavelength_nm: float = 450.0,
        albedo: float = 0.15,
        haze_depth: float = 0.0,
    ) -> None:
        cos_zenith = np.sin(np.radians(sun_elevation_deg))
        heights_m = np.array([0, 0.5, 1, 2, 3, 5, 8, 12, 17, 24, 32, 45, 65]) * 1000
        config = sk.Config()
        config.num_stokes, config.num_streams = 3, 8
        config.multiple_scatter_source = sk.MultipleScatterSource.DiscreteOrdinates
        geometry = sk.Geometry1D(
            cos_zenith,
            0.0,
            EARTH_RADIUS_M,
            heights_m,
            sk.InterpolationMethod.LinearInterpolation,
            sk.GeometryType.Spherical,
        )
        viewing = sk.ViewingGeometry()
        for elevation in np.radians(ELEVATIONS_DEG):
            for azimuth in np.radians(AZIMUTHS_DEG):
                viewing.add_ray(sk.SolarAnglesObserverLocation(cos_zenith, azimuth, np.sin(elevation), 2.0))
        atmosphere = sk.Atmosphere(
            geometry, config, wavelengths_nm=np.array([wavelength_nm]), calculate_derivatives=False
        )
        sk.climatology.us76.add_us76_standard_atmosphere(atmosphere)
        atmosphere["air"] = sk.constituent.Rayleigh()
        atmosphere["ground"] = sk.constituent.LambertianSurface(albedo)
        if haze_depth:
            extinction = haze_depth / HAZE_HEIGHT_M * np.exp(-heights_m / HAZE_HEIGHT_M)[:, None]
            moments = np.zeros((atmosphere.storage.leg_coeff.shape[0], *extinction.shape))
            orders = np.arange(len(moments) // 4)  # four coefficients an order; the first is the phase function's
            moments[::4] = ((2 * orders + 1) * HAZE_ASYMMETRY**orders)[:, None, None]
            atmosphere["haze"] = sk.constituent.Manual(extinction, np.full_like(extinction, 0.95), moments)
        stokes = sk.Engine(config, geometry, viewing).calculate_radiance(atmosphere)["radiance"].to_numpy()[0]
        intensity, q, u = (stokes / stokes[:, 0].mean()).T.reshape(3, len(ELEVATIONS_DEG), len(AZIMUTHS_DEG))
        self.sun_elevation_deg = sun_elevation_deg
        self._intensity = intensity
        self._polarized = -q - 1j * u  # from sasktran2's vertical reference to our horizontal one

    def along(self, rays: Array, analysers: Array) -> tuple[Array, Array]:
        """Intensity and Q + iU along rays in the sun frame, against these analysers."""
        azimuth_deg, elevation_deg = azimuth_elevation(rays)
        rows, columns = (
            elevation_deg.clip(0, 89.99) / STEP_DEG,
            np.abs(azimuth_deg).clip(0, 179.99) / STEP_DEG,
        )
        polarized = _interpolated(self._polarized, rows, columns)
        polarized = np.where(azimuth_deg < 0, polarized.conj(), polarized)
        polarized *= (analyser(azimuth_deg, elevation_deg).real * analysers).sum(axis=-1) ** 2
        above = elevation_deg > 0
        return np.where(above, _interpolated(self._intensity, rows, columns), GROUND_RADIANCE), polarized * above

    def light_on_units(self, receptors: Receptors, attitudes_deg: Array) -> UnitLight:
        """For each heading from the sun, pitch and roll."""
        turns = np.array([earth_from_body(*attitude) @ receptors.body_from_sensor for attitude in attitudes_deg])
        rays, analysers = (np.einsum("nij,ruj->nrui", turns, vectors) for vectors in cone_rays(receptors))
        intensity, polarized = (values.mean(axis=1) for values in self.along(rays, analysers))
        return UnitLight(intensity, polarized, np.zeros_like(intensity), polarized / intensity)


def _interpolated(table: Array, rows: Array, columns: Array) -> Array:
    row, column = rows.astype(int), columns.astype(int)
    down, across = rows - row, columns - column
    upper, lower = (table[at, column] * (1 - across) + table[at, column + 1] * across for at in (row, row + 1))
    values: Array = upper * (1 - down) + lower * down
    return values
