"""The clear sky's polarization and radiance, in the manner of Wang et al. (2016).

Polarization is the complex number (Q + iU) / I. It is measured against an analyser p + iq, where p and q
are unit vectors across the line of sight, so no equation here depends on a chart of the sky.
"""

import numpy as np

from waylight.arrays import Array, Numbers

BLUE_NM = 450.0


def neutral_points(sun: Array, up: Array, wavelength_nm: Numbers = BLUE_NM) -> tuple[Array, Array]:
    """The unpolarized directions above the sun (Babinet's) and below it (Brewster's).

    Their distances are straight lines through the results of full radiative transfer in clean air.
    """
    height = (sun * up).sum(axis=-1, keepdims=True)
    flat = np.sqrt(np.maximum(1 - height**2, 1e-6))
    toward_zenith = (up - height * sun) / flat
    from_zenith = np.arctan2(flat, height) * (BLUE_NM / wavelength_nm) ** 1.25
    above = 0.28 * from_zenith
    below = np.minimum(0.37 * from_zenith, 0.44)
    return np.cos(above) * sun + np.sin(above) * toward_zenith, np.cos(below) * sun - np.sin(below) * toward_zenith


def polarization(babinet_across: Array, brewster_across: Array) -> Array:
    """The pattern of Berry, Dennis and Lee (2004), for a sky whose greatest degree is 1.

    The arguments are the dot products of the analyser with each neutral point.
    """
    product = babinet_across * brewster_across
    pattern: Array = product * (1 / (np.abs(product) - 2))
    return pattern


def greatest_degree(turbidity: Numbers) -> Array:
    return np.asarray(np.exp((0.6 - turbidity) / 4))


def radiance(toward_sun: Array, toward_zenith: Array, turbidity: Numbers) -> Array:
    """Perez's relative radiance, from the cosines of the angles to the sun and to the zenith."""
    a, b = 0.1787 * turbidity - 1.4630, -0.3554 * turbidity + 0.4275
    c, d = -0.0227 * turbidity + 5.3251, 0.1206 * turbidity - 2.5771
    e = -0.0670 * turbidity + 0.3703
    gradation = 1 + a * np.exp(b / np.maximum(toward_zenith, 0.02))
    indicatrix = 1 + c * np.exp(d * np.arccos(toward_sun.clip(-1, 1))) + e * toward_sun**2
    return np.asarray(gradation * indicatrix)
