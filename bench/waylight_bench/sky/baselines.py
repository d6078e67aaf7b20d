"""Two compasses to beat. Both are given the rig's gains and told which channels are bad, and assume a level rig."""

import numpy as np

from waylight.arrays import TINY, Array
from waylight.geometry import direction
from waylight.sky.receptors import Receptors
from waylight.sky.rig import Diode, Rig

TEMPLATE_HEADINGS_DEG = np.arange(0, 360, 0.5)
GLITCH = 1.5  # of the saturation count


def with_gains_only(rig: Rig) -> Receptors:
    design = rig.as_designed()
    return Receptors(design.calibrated([Diode(gain=one.gain, fault=one.fault) for one in rig.diodes], design.aims))


def rayleigh_template(receptors: Receptors, counts: Array, sun_deg: tuple[float, float]) -> float:
    """The heading at which the single-scattering sky correlates best with the opponent channels."""
    ratios, _ = receptors.opponent(receptors.light(counts, receptors.usable(counts)))
    lit = np.sign(ratios)
    across = direction(sun_deg[0] - TEMPLATE_HEADINGS_DEG, sun_deg[1]) @ receptors.analysers.T
    sky = -(across**2) / (2 - np.abs(across) ** 2)
    templates = receptors.opponent((1 + 0.5 * (receptors.tunings * sky[:, receptors.unit_of]).real) * lit)[0] - lit
    match = templates @ (ratios - lit) / (np.linalg.norm(templates, axis=1) + TINY)
    return float(TEMPLATE_HEADINGS_DEG[match.argmax()]) if match.max() > 0 else np.nan


def vector_sum(receptors: Receptors, counts: Array, sun_deg: tuple[float, float]) -> float:
    """In the manner of Gkanias et al. (2023): each unit votes for its azimuth with brightness less polarization.

    It reads each unit's horizontal and vertical diodes on a logarithmic scale, clipped or not.
    """
    level = np.log(np.maximum((counts - receptors.dark_counts) / receptors.gains, 1))
    sound = receptors.working & (counts < GLITCH * receptors.rig.adc.saturation_counts)
    pair = [receptors.members * (sound & (receptors.polarizers_deg % 180 == angle))[:, None] for angle in (0, 90)]
    whole = pair[0].any(axis=0) & pair[1].any(axis=0)
    if whole.sum() < 3:
        return np.nan
    horizontal, vertical = ((level @ diodes)[whole] for diodes in pair)
    votes = (horizontal + vertical) / 2 - np.tanh((horizontal - vertical) / 2)
    # The first harmonic by least squares, which is the vector sum when no unit is missing.
    azimuths = np.radians(receptors.azimuths_deg[whole])
    _, ahead, right = np.linalg.pinv(np.column_stack([azimuths * 0 + 1, np.cos(azimuths), np.sin(azimuths)])) @ votes
    return float(sun_deg[0] - np.degrees(np.arctan2(right, ahead))) % 360
