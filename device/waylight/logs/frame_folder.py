"""A folder of images with poses.csv and camera.toml."""

import math
from dataclasses import dataclass
from pathlib import Path

from waylight.errors import InputError
from waylight.files import read_toml
from waylight.logs.table import Table, open_table
from waylight.vision.camera import FORMAT, Camera

LABEL_LIMITS = {"lat": 90, "lon": 180, "height_m": 20_000, "heading_deg": 360}


@dataclass(frozen=True, slots=True)
class Pose:
    """One row of poses.csv. A value that is missing, or was not asked for, is NaN."""

    path: Path
    unix_s: float
    pitch_deg: float
    roll_deg: float
    lat: float = math.nan
    lon: float = math.nan
    height_m: float = math.nan
    heading_deg: float = math.nan


def read_frame_folder(folder: Path, *, labelled: bool) -> tuple[Camera, list[Pose]]:
    """The camera and the frames. Position and heading are read only if `labelled`."""
    for name in ("camera.toml", "poses.csv"):
        if not (folder / name).is_file():
            raise InputError(f"{folder} is not a frame folder: it has no {name}. docs/formats.md describes one.")
    camera = read_toml(folder / "camera.toml", Camera, FORMAT)
    with open_table(folder / "poses.csv") as table:
        tilt_columns = {name: table.column(name) for name in ("pitch_deg", "roll_deg") if name in table.names}
        label_columns = [table.column(name) for name in LABEL_LIMITS] if labelled else []
        poses = []
        for row in table:
            path = table.file(row)
            tilt = dict(zip(tilt_columns, table.numbers(row, list(tilt_columns.values())), strict=True))
            labels = _labels(table, row, label_columns)
            poses.append(Pose(path, table.unix_time(row), tilt.get("pitch_deg", 0), tilt.get("roll_deg", 0), *labels))
    if not poses:
        raise InputError(f"{table.path} lists no frames.")
    return camera, poses


def _labels(table: Table, row: list[str], columns: list[int]) -> list[float]:
    labels = table.numbers(row, columns)
    for value, (name, limit) in zip(labels, LABEL_LIMITS.items(), strict=False):
        if abs(value) > limit:
            raise table.error(f"{name} is {value:g}, beyond ±{limit}. Check the column's unit.")
    return labels
