"""From one set of photos to one scan."""

import numpy as np

from waylight.arrays import Array
from waylight.geometry import UP, azimuth_elevation
from waylight.sky.receptors import Receptors, swung
from waylight_sim.sky import cone_rays
from waylight_train.fisheye.lens import Lens
from waylight_train.fisheye.photos import Photo, blue_light, stokes_mixing

RAYS_A_UNIT = 2000
CLIPPED = 0.97
MAX_LOST_SHARE = 0.1  # of a unit's cone, clipped or out of the picture
WHITE = 0.9  # of the ADC's range


class Polarimeter:
    def __init__(self, lens: Lens, receptors: Receptors) -> None:
        self._receptors = receptors
        rays, analysers = (vectors @ receptors.body_from_sensor.T for vectors in cone_rays(receptors, RAYS_A_UNIT))
        self._pixels = lens.pixels(rays)
        # The lens carries the picture's axes, nose and then right, out along each meridian.
        azimuth, elevation = np.radians(azimuth_elevation(rays))
        _, picture_axes = swung(UP, np.array([1, 1j, 0]), (np.pi / 2 - elevation) * np.exp(1j * azimuth))
        # A unit's analyser, as a mix of those axes and their mirror image.
        self._to_unit = (
            (analysers * picture_axes).sum(axis=-1) / 2,
            (analysers * picture_axes.conj()).sum(axis=-1) / 2,
        )

    def counts(self, photos: list[Photo]) -> Array:
        """What the rig would read. A unit that is clipped in the photos reads clipped, and one outside them NaN."""
        receptors, adc = self._receptors, self._receptors.rig.adc
        light = np.array([blue_light(photo.path, *self._pixels) for photo in photos])
        clipped, outside = (light >= CLIPPED).any(axis=0), np.isnan(light).any(axis=0)
        seen = ~clipped & ~outside
        intensity, q, u = np.tensordot(np.linalg.pinv(stokes_mixing(photos)), np.where(seen, light, 0), 1)
        mirrored, direct = self._to_unit
        polarized = mirrored**2 * (q - 1j * u) + direct**2 * (q + 1j * u)
        units = receptors.unit_of
        behind = intensity.sum(axis=0)[units] + (receptors.tunings * polarized.sum(axis=0)[units]).real
        behind /= np.maximum(seen.sum(axis=0), 1)[units]
        counts = receptors.dark_counts + behind * receptors.gains * WHITE * (adc.saturation_counts - adc.dark_counts)
        counts = np.where(clipped.mean(axis=0)[units] > MAX_LOST_SHARE, adc.saturation_counts, counts)
        return np.where(outside.mean(axis=0)[units] > MAX_LOST_SHARE, np.nan, counts)
