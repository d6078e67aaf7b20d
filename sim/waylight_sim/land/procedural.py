"""Seeded landscapes of hills, fields, towns, roads and lights.

Nothing is lit from one side or aligned with the map, so only the land itself tells north.
"""

import cv2
import numpy as np

from waylight.arrays import Array, Random
from waylight.places import Place
from waylight_sim.land.landscape import Landscape

ORIGIN = Place(46.5, 7.25)
CELLS = 3000
MAX_FIELDS = 12_000
FIELD_M = 100.0
HILL_SLOPE = 0.028  # a hill's height over its width, at every scale
TOWN_SPACING_M = 4500.0
LAMP_SPACING_M = 60.0
CHANGED_IN_A_YEAR = 0.25  # of the buildings and lamps; every field changes its crop
SODIUM, WHITE = (0.12, 0.6, 1.0), (1.0, 0.95, 0.8)


def make_landscape(seed: int, side_m: float = 30_000, *, year_later: bool = False, cells: int = CELLS) -> Landscape:
    random, year = np.random.default_rng(seed), np.random.default_rng([seed, year_later])
    cell_m = side_m / cells
    heights = _hills(random, cells, side_m)
    colours = _fields(random, year, cells, cell_m)
    towns = random.uniform(0, side_m, (max(8, round((side_m / TOWN_SPACING_M) ** 2)), 2))
    radii_m = np.minimum(random.lognormal(5.6, 0.6, len(towns)), side_m / 15)
    lamps = _roads(colours, towns, random, cell_m)
    houses = _houses(towns, radii_m, random)

    houses, lamps = (_standing(things, random, year_later) for things in (houses, lamps))
    houses, lamps = (
        things[np.all((things[:, :2] > 0) & (things[:, :2] < side_m - cell_m), axis=1)] for things in (houses, lamps)
    )
    lights = np.vstack([houses, lamps])
    east, south = (lights[:, :2] / cell_m).astype(int).T
    ground_m = heights[south, east]
    for (x, y, size, tone), floor_m in zip(houses.tolist(), ground_m.tolist(), strict=False):
        outline = cv2.boxPoints(((x / cell_m, y / cell_m), ((8 + 18 * size) / cell_m, 11 / cell_m), 3600 * tone))
        cv2.fillConvexPoly(colours, outline.astype(np.int32), (70 + 150 * tone, 80 + 140 * tone, 150 + 80 * tone))
        cv2.fillConvexPoly(heights, outline.astype(np.int32), floor_m + 4 + 25 * size**6)
    lights_m = np.column_stack([side_m / 2 - lights[:, 1], lights[:, 0] - side_m / 2, heights[south, east] + 4])
    light_colours = np.where(lights[:, 3:] < 0.65, SODIUM, WHITE) * np.exp(3 * lights[:, 2:3] ** 3)
    return Landscape(
        ORIGIN, (side_m, side_m), heights, colours, lights_m.astype(np.float32), light_colours.astype(np.float32)
    )


def _noise(random: Random, across: int, cells: int) -> Array:
    coarse = random.standard_normal((across, across), np.float32)
    return cv2.resize(coarse, (cells, cells), interpolation=cv2.INTER_CUBIC)


def _hills(random: Random, cells: int, side_m: float) -> Array:
    hills = sum(_noise(random, across, 750) * (HILL_SLOPE * side_m / across) for across in (6, 13, 29, 61, 131))
    return cv2.resize(np.asarray(hills), (cells, cells), interpolation=cv2.INTER_CUBIC)


def _fields(random: Random, year: Random, cells: int, cell_m: float) -> Array:
    """Each point belongs to the nearest farm, which has its own crop and, if the map is fine enough, furrows."""
    count = min(MAX_FIELDS, round((cells * cell_m / FIELD_M) ** 2))
    farms = np.ones((cells, cells), np.uint8)
    farms[tuple(random.integers(cells, size=(2, count)))] = 0
    farm: Array = cv2.distanceTransformWithLabels(farms, cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)[1]
    crops = year.uniform([40, 105, 55], [75, 125, 130], (count + 1, 3)) * year.uniform(0.7, 1.5, (count + 1, 1))
    shade = 1 + 0.04 * _noise(random, cells // 4, cells) + 0.04 * _noise(random, cells // 16, cells)
    if cell_m < 2:
        furrows = (random.uniform(0.5, 1.3, count + 1) * np.exp(2j * np.pi * random.random(count + 1))).astype(
            np.complex64
        )
        metres = np.arange(cells, dtype=np.float32) * cell_m
        shade += 0.07 * np.sin(furrows.real[farm] * metres + furrows.imag[farm] * metres[:, None])
    colours: Array = (crops.astype(np.float32)[farm] * shade[..., None]).clip(0, 255).astype(np.uint8)
    for column, row, radius in random.integers([0, 0, 2], [cells, cells, 7], (3000, 3)).tolist():
        cv2.circle(colours, (column, row), radius, (25, 65, 30), -1, cv2.LINE_AA)  # trees, or woods on a coarse map
    return colours


def _roads(colours: Array, towns: Array, random: Random, cell_m: float) -> Array:
    """Draw a winding road from each town to its two nearest, and return the lamps of those that are lit."""
    lamps = [np.zeros((0, 2))]
    for start in towns:
        for end in towns[np.argsort(np.hypot(*(towns - start).T))[1:3]]:
            along = np.linspace(0, 1, 2 + int(np.hypot(*(end - start)) / LAMP_SPACING_M))[:, None]
            bends = np.sin(np.pi * along * [1, 2, 3]) @ random.normal(0, 0.05, (3, 1))
            road = start + (end - start) * along + (end - start)[::-1] * [1, -1] * bends
            cv2.polylines(
                colours,
                [(road / cell_m).astype(np.int32)],
                False,
                (165, 165, 170),
                max(1, round(5 / cell_m)),
                cv2.LINE_AA,
            )
            lamps += [road] * bool(random.random() < 0.5)
    return np.vstack(lamps)


def _houses(towns: Array, radii_m: Array, random: Random) -> Array:
    """Towns of a few districts each, and lone farms between them."""
    houses = [random.uniform(towns.min(), towns.max(), (20 * len(towns), 2))]
    for town, radius_m in zip(towns, radii_m, strict=True):
        count = round(radius_m**2 / 350)
        districts = random.normal(town, radius_m, (6, 2))
        houses.append(random.normal(districts[random.integers(6, size=count)], radius_m / 2.5))
    return np.vstack(houses)


def _standing(places: Array, random: Random, year_later: bool) -> Array:
    """The ones that stand this year, each with two random traits. Some have gone a year later, and as many are new."""
    age = random.uniform(0, 1 + CHANGED_IN_A_YEAR, len(places))
    things = np.column_stack([places, random.random((len(places), 2))])
    standing: Array = things[age > CHANGED_IN_A_YEAR if year_later else age < 1]
    return standing
