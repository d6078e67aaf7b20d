"""The places that the network chooses among: the corners of the grid squares that were flown over."""

import numpy as np

from waylight.arrays import Array

MAX_PLACES = 320
MIN_SPACING_M = 5.0

_CORNERS = np.array([[0, 0], [0, 1], [1, 0], [1, 1]])


class PlaceGrid:
    def __init__(self, positions_m: Array, finest_m: float = 0.0) -> None:
        self.spacing_m = max(finest_m, MIN_SPACING_M)
        while len(nodes := self._corners(positions_m)) > MAX_PLACES:
            self.spacing_m *= 1.1
        self.places_m = nodes * self.spacing_m

    def shares(self, positions_m: Array) -> Array:
        """Bilinear weights on the places, whose weighted mean is the position itself."""
        steps = np.abs(positions_m[:, None] - self.places_m) / self.spacing_m
        weights = np.maximum(1 - steps, 0).prod(axis=-1)
        weights += 1e-3 * (steps.max(axis=-1) == steps.max(axis=-1).min(axis=1, keepdims=True))  # off the grid
        shares: Array = weights / weights.sum(axis=1, keepdims=True)
        return shares

    def _corners(self, positions_m: Array) -> Array:
        squares = np.unique(np.floor(positions_m / self.spacing_m), axis=0)
        return np.unique((squares[:, None] + _CORNERS).reshape(-1, 2), axis=0)
