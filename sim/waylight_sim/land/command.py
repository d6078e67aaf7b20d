"""`waylight survey`."""

from pathlib import Path
from typing import Annotated

import numpy as np
from cyclopts import Parameter
from cyclopts.validators import Number

from waylight.commands.options import LatLon, Seed
from waylight.errors import InputError
from waylight.places import Place, parse_place
from waylight.vision.camera import Camera, Facing
from waylight_sim.land.footage import Footage
from waylight_sim.land.landscape import Landscape
from waylight_sim.land.mission import write_mission
from waylight_sim.land.procedural import make_landscape
from waylight_sim.land.renderer import random_conditions
from waylight_sim.land.survey import Route, paper_route, survey, survey_tracks

ROUTE_RANGE_M = (1000.0, 100_000.0)

Height = Annotated[float, Parameter(validator=Number(gte=20, lte=2000))]


def mission(*, start: LatLon, goal: LatLon, out: Path, height: Height = 100) -> None:
    """Write the survey flight as a mission for ArduCopter.

    Args:
        start: Where the route begins. Its last 11 km are surveyed.
        goal: Where it ends.
        out: The .waypoints file to write.
        height: Metres above the take-off point. The mission does not follow terrain.
    """
    end = parse_place(goal)
    turns = write_mission(out, end, route_between(end, parse_place(start), end), height)
    print(f"Wrote {out}: {turns} full turns. Check it against the terrain, and add a landing.")


def render(
    *,
    out: Path,
    seed: Seed = 0,
    night: bool = False,
    year_later: bool = False,
    elevation: Path | None = None,
    photo: list[Path] | None = None,
    start: LatLon | None = None,
    goal: LatLon | None = None,
    facing: Facing = "forward",
    height: Height = 100,
) -> None:
    """Render the survey flight as a frame folder, over a procedural landscape or real terrain.

    Args:
        out: The new frame folder.
        seed: Picks the procedural landscape, and the day's air and exposure.
        night: Fly by moonlight and lamps.
        year_later: Change the procedural landscape's crops, buildings and lamps.
        elevation: A GeoTIFF of heights in metres, for real terrain.
        photo: An orthophoto GeoTIFF of that terrain. Repeat it for each tile.
        start: Where the route begins; needed for real terrain.
        goal: Where it ends.
        facing: The camera's direction.
        height: Metres above the ground.
    """
    if bool(start) != bool(goal) or ((elevation or photo) and not (elevation and photo and goal)):
        raise InputError("--start goes with --goal, and real terrain needs both, with --elevation and --photo.")
    if elevation and photo:
        from waylight_sim.land.geotiff import read_landscape  # rasterio is an extra

        landscape = read_landscape(elevation, photo)
    else:
        landscape = make_landscape(seed, year_later=year_later)
    route = route_over(landscape, start, goal) if start and goal else paper_route(seed)
    random = np.random.default_rng([seed, night, year_later])
    flight = survey(route, height, random)
    Footage(landscape, Camera(80, facing), random_conditions(random, night=night), random).write(out, flight)
    end = landscape.origin.moved(route.goal.real, route.goal.imag)
    print(f"Wrote {len(flight.time_s)} frames to {out}. The goal is {end.lat:.6f},{end.lon:.6f}.")


def route_between(origin: Place, start: Place, goal: Place) -> Route:
    route = Route(*(complex(*place.offset_from(origin.lat, origin.lon)) for place in (start, goal)))
    if not ROUTE_RANGE_M[0] <= route.length_m <= ROUTE_RANGE_M[1]:
        raise InputError(f"--start is {route.length_m / 1000:.1f} km from --goal, and a route is 1 to 100 km long.")
    return route


def route_over(landscape: Landscape, start: str, goal: str) -> Route:
    route = route_between(landscape.origin, parse_place(start), parse_place(goal))
    corners = np.concatenate(survey_tracks(route))
    if not landscape.covers(corners.real, corners.imag).all():
        (north_m, east_m), centre = landscape.size_m, landscape.origin
        raise InputError(
            f"The route leaves the map, which is {north_m / 1000:.1f} km north to south and {east_m / 1000:.1f} km "
            f"across, around {centre.lat:.4f},{centre.lon:.4f}."
        )
    return route
