"""The survey as a mission file (QGC WPL 110), which QGroundControl and Mission Planner both load."""

from pathlib import Path

from pymavlink.dialects.v20 import common as mavlink

from waylight.files import replacing
from waylight.places import Place
from waylight_sim.land.survey import Route, survey_tracks

TURN_DPS = 20.0
SETTLE_S = 3.0


def write_mission(path: Path, origin: Place, route: Route, height_m: float) -> int:
    """Write it, and return the number of turns. It ends over the goal, and neither returns nor lands."""
    corners = [origin.moved(corner.real, corner.imag) for track in survey_tracks(route) for corner in track]
    nowhere = Place(0, 0)
    items = [(mavlink.MAV_CMD_NAV_WAYPOINT, (0.0, 0.0, 0, 0), corners[0], 0.0)]  # home, which the autopilot replaces
    items.append((mavlink.MAV_CMD_NAV_TAKEOFF, (0, 0, 0, 0), nowhere, height_m))
    for corner in corners:
        # A condition runs during the navigation command that follows it.
        items.append((mavlink.MAV_CMD_NAV_WAYPOINT, (1, 0, 0, 0), corner, height_m))
        items.append((mavlink.MAV_CMD_CONDITION_YAW, (360, TURN_DPS, 1, 1), nowhere, 0))
        items.append((mavlink.MAV_CMD_NAV_LOITER_TIME, (360 / TURN_DPS + SETTLE_S, 0, 0, 0), corner, height_m))
    lines = ["QGC WPL 110"]
    for index, (command, parameters, place, up_m) in enumerate(items):
        frame = mavlink.MAV_FRAME_GLOBAL_RELATIVE_ALT if index else mavlink.MAV_FRAME_GLOBAL
        cells = [index, int(index == 0), frame, command, *parameters, f"{place.lat:.7f}", f"{place.lon:.7f}", up_m, 1]
        lines.append("\t".join(map(str, cells)))
    with replacing(path) as temporary:
        temporary.write_text("\n".join(lines) + "\n")
    return len(corners)
