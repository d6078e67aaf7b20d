"""Flights along a route: the paper's survey, a plain flight out and back, and views at random for tests."""

from dataclasses import dataclass

import numpy as np

from waylight.arrays import Array, Random
from waylight_sim.flight import Flight

TRACKS = 7
SURVEYED_M = 11_000.0  # the end of the route, over which the tracks are spread
LEG_M = 250.0  # along the route, with a full turn after each
LEGS_A_TRACK = 4
ZIGZAG_M = 80.0  # to either side
FRAME_SPACING_M = 10.0
FRAMES_A_TURN = 60
FRAME_PERIOD_S = 1.0
WOBBLE_DEG = 1.5


@dataclass(frozen=True, slots=True)
class Route:
    """A straight line. Places are north + i·east in metres, so their angle is a heading."""

    start: complex
    goal: complex

    @property
    def length_m(self) -> float:
        return abs(self.goal - self.start)

    def at(self, to_go_m: Array, right_m: Array | float = 0.0) -> Array:
        places: Array = self.goal + (1j * right_m - to_go_m) * (self.goal - self.start) / self.length_m
        return places


def paper_route(seed: int) -> Route:
    """17.2 km across the middle of a procedural landscape, in a direction of its own."""
    half = 8600 * np.exp(2j * np.pi * np.random.default_rng([seed, 2]).random())
    return Route(complex(-half), complex(half))


def survey_tracks(route: Route) -> list[Array]:
    """The corners of each zigzag. The last track ends on the goal."""
    track_m = LEG_M * LEGS_A_TRACK
    surveyed_m = max(min(SURVEYED_M, route.length_m), track_m)
    ends_m = np.linspace(0, surveyed_m - track_m, min(TRACKS, int(surveyed_m // track_m)))[::-1]
    corners = np.arange(LEGS_A_TRACK, -1, -1)
    return [route.at(end_m + LEG_M * corners, ZIGZAG_M * (-1.0) ** corners * (corners > 0)) for end_m in ends_m]


def survey(route: Route, height_m: float, random: Random) -> Flight:
    """Most frames face along the zigzag, as the paper's did."""
    return _flown([leg for corners in survey_tracks(route) for leg in _legs(corners, turning=True)], height_m, random)


def out_and_back(route: Route, height_m: float, turns: int, random: Random) -> Flight:
    """From the goal to the start and back, with this many full turns in all."""
    stops = route.at(np.linspace(0, route.length_m, max(2, turns)))
    return _flown(_legs(stops, turning=True) + _legs(stops[::-1], turning=False), height_m, random)


def views_at(places: Array, headings_deg: Array, height_m: float, random: Random) -> Flight:
    pitch_deg, roll_deg = random.normal(0, WOBBLE_DEG, (2, len(places)))
    position_m = np.column_stack([places.real, places.imag, np.full(len(places), -height_m)])
    time_s = FRAME_PERIOD_S * np.arange(len(places))
    return Flight(time_s, position_m, headings_deg, pitch_deg, roll_deg, np.zeros(len(places)))


def random_views(route: Route, to_go_m: tuple[float, float], count: int, height_m: float, random: Random) -> Flight:
    """Anywhere within 150 m of this part of the route, facing anywhere."""
    places = route.at(np.linspace(to_go_m[1], to_go_m[0], count), random.uniform(-150, 150, count))
    return views_at(places, random.uniform(0, 360, count), height_m, random)


def homeward(route: Route, count: int, height_m: float, random: Random) -> Flight:
    """Along the route to the goal, wandering up to 50 m aside and looking up to 30° off it."""
    places = route.at(np.linspace(route.length_m, 0, count, endpoint=False), random.uniform(-50, 50, count))
    return views_at(
        places, np.angle(route.goal - route.start, deg=True) + random.uniform(-30, 30, count), height_m, random
    )


def _legs(corners: Array, *, turning: bool) -> list[tuple[Array, Array]]:
    """The places and headings of the frames on each leg, and of a turn at each corner."""
    parts = []
    for corner, onward in zip(corners, [*corners[1:], None], strict=True):
        if onward is not None:
            heading_deg = np.angle(onward - corner, deg=True)
        if turning:
            parts.append((np.full(FRAMES_A_TURN, corner), heading_deg + np.arange(FRAMES_A_TURN) * 360 / FRAMES_A_TURN))
        if onward is not None:
            places = np.linspace(corner, onward, max(2, round(abs(onward - corner) / FRAME_SPACING_M)), endpoint=False)
            parts.append((places, np.full(len(places), heading_deg)))
    return parts


def _flown(parts: list[tuple[Array, Array]], height_m: float, random: Random) -> Flight:
    places, headings_deg = (np.concatenate(values) for values in zip(*parts, strict=True))
    return views_at(places, headings_deg + random.normal(0, 2 * WOBBLE_DEG, len(places)), height_m, random)
