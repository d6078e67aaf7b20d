"""Following each channel's gain and dark level, and the mount's lean, from earlier scans alone.

On one heading, such errors cannot be told from a turn. So evidence is kept by sector of heading, each
sector counts once however long it was held, and nothing moves until the sectors span the circle.
Mounting yaw looks exactly like heading from every side, and never adapts.
"""

import numpy as np

from waylight.arrays import Array
from waylight.geometry import earth_from_body
from waylight.sky.pattern import PatternFit, SkyPattern
from waylight.sky.receptors import Receptors

SECTORS = 24
MAX_GAP_SECTORS = 2
MEMORY_S = 600.0
REFRESH_S = 2.0  # how often one sector's evidence is renewed

# Drifts are counted in their usual sizes. A few are far larger, so the prior has heavy tails.
USUAL_LOG_GAIN = 0.015
USUAL_DARK_NOISES = 0.5
USUAL_LEAN_DEG = 1.5
MAX_LOG_GAIN = 0.15
MAX_DARK_NOISES = 4.0  # under the least usable reading
MAX_LEAN_DEG = 4.0

_LEANS = np.array([np.eye(3), earth_from_body(0, USUAL_LEAN_DEG, 0), earth_from_body(0, 0, USUAL_LEAN_DEG)])


class Adaptation:
    """Moves the calibration of the receptors that it is given."""

    def __init__(self, receptors: Receptors, pattern: SkyPattern) -> None:
        self._receptors = receptors
        self._pattern = pattern
        self._calibrated = receptors.gains, receptors.dark_counts, receptors.body_from_sensor
        self._dark_step = USUAL_DARK_NOISES * receptors.rig.adc.noise_counts
        bounds = MAX_LOG_GAIN / USUAL_LOG_GAIN, MAX_DARK_NOISES / USUAL_DARK_NOISES, MAX_LEAN_DEG / USUAL_LEAN_DEG
        self._bounds = np.repeat(bounds, [len(receptors.gains), len(receptors.gains), 2])
        self._drift = np.zeros_like(self._bounds)
        self._seen_s = np.full(SECTORS, -np.inf)
        self._evidence: dict[int, tuple[Array, Array]] = {}

    def learn(self, time_s: float, heading_deg: float, ratios: Array, means: Array, fit: PatternFit) -> None:
        sector = int(heading_deg * SECTORS / 360) % SECTORS
        if time_s - self._seen_s[sector] < REFRESH_S:
            return
        self._seen_s[sector] = time_s
        slopes = self._slopes(ratios, means, fit)
        trust = 1 / max(float(fit.scatter), 1.0)
        normal = trust * slopes @ self._pattern.information(ratios, fit) @ slopes.T
        self._evidence[sector] = normal, trust * slopes @ (fit.weights * fit.residuals) + normal @ self._drift

        recent = np.flatnonzero(time_s - self._seen_s < MEMORY_S)
        if np.diff(recent, append=recent[0] + SECTORS).max() <= MAX_GAP_SECTORS + 1:
            normals, pulls = zip(*(self._evidence[sector] for sector in recent.tolist()), strict=True)
            prior = np.diag(1 / (1 + self._drift**2 / 2))
            self._apply(np.linalg.solve(sum(normals, prior), sum(pulls)).clip(-self._bounds, self._bounds))

    def _slopes(self, ratios: Array, means: Array, fit: PatternFit) -> Array:
        """How each drift moves the readings: a row for each gain, each dark level, pitch and roll."""
        sky = fit.degree * self._pattern.clear_sky(fit.marks[0] @ _LEANS)
        dark = USUAL_DARK_NOISES * self._receptors.noise(means) * np.sign(ratios) / self._receptors.gains
        return np.concatenate([np.diag(USUAL_LOG_GAIN * ratios), np.diag(dark), sky[1:] - sky[0]])

    def _apply(self, drift: Array) -> None:
        self._drift = drift
        gains, dark_counts, body_from_sensor = self._calibrated
        gain, dark = drift[:-2].reshape(2, -1)
        self._receptors.gains = gains * np.exp(USUAL_LOG_GAIN * gain)
        self._receptors.dark_counts = dark_counts + self._dark_step * dark
        self._receptors.body_from_sensor = body_from_sensor @ earth_from_body(0, *(USUAL_LEAN_DEG * drift[-2:]))
