import numpy as np
import pytest

from scenes import column, read_rows, waylight
from waylight.angles import as_bearing
from waylight.vision.camera import Camera
from waylight_bench.demo.world import GOAL, GOAL_M, ORIGIN, START_UNIX_S
from waylight_sim.flight import fly
from waylight_sim.instruments import write_frame_folder
from waylight_sim.landscape import Landscape
from waylight_train.nav.frames import split_by_stretch
from waylight_train.nav.place_grid import MAX_PLACES, PlaceGrid

GOAL_TEXT = f"{GOAL.lat},{GOAL.lon}"
LANDSCAPE = Landscape(5)


def circling(folder, frames, start_m):
    time_s = np.linspace(0, 150, frames)
    flight = fly(time_s, 12 * time_s, start_m, 8)
    write_frame_folder(folder, LANDSCAPE, Camera(80, "forward"), flight, START_UNIX_S, ORIGIN, np.random.default_rng(0))
    return flight


def test_a_forward_camera_learns_from_two_flights_and_flies_a_third(tmp_path):
    circling(tmp_path / "first", 150, (0, 0, -100))
    circling(tmp_path / "second", 140, (30, -20, -110))
    flight = circling(tmp_path / "third", 47, (15, -5, -104))
    model, out = tmp_path / "nav.tflite", tmp_path / "out.csv"
    waylight(
        "train", "nav", tmp_path / "first", tmp_path / "second", "--goal", GOAL_TEXT, "--out", model, "--steps", 600
    )
    waylight("replay", tmp_path / "third", "--nav", model, "--csv", out)
    north, east = (GOAL_M - flight.position_m[:, :2]).T
    errors = np.abs(
        as_bearing(
            column(read_rows(out), "goal_bearing_deg") - np.degrees(np.arctan2(east, north)) + flight.heading_deg
        )
    )
    assert np.mean(~np.isnan(errors)) > 0.7
    assert np.nanmean(errors) < 5


@pytest.mark.parametrize(
    ("frames", "goal", "words"),
    [
        (5, GOAL_TEXT, "at least 20"),
        (30, "7.25,46.5", "order and signs of --goal"),
        (30, GOAL_TEXT, "no model was written"),
    ],
)
def test_hopeless_training_writes_nothing(tmp_path, frames, goal, words):
    circling(tmp_path / "frames", frames, (0, 0, -100))
    result = waylight(
        "train", "nav", tmp_path / "frames", "--goal", goal, "--out", tmp_path / "m.tflite", "--steps", 4, status=2
    )
    assert words in result.stderr
    assert not (tmp_path / "m.tflite").exists()


def test_held_out_frames_come_in_stretches():
    taught, held_out = split_by_stretch(list(range(1000)))
    assert sorted(taught + held_out) == list(range(1000))
    assert len(held_out) == pytest.approx(200, abs=5)
    assert np.sum(np.diff(held_out) > 1) == 3


def test_place_shares_give_the_position_back():
    positions = np.cumsum(np.random.default_rng(0).normal(3, 10, (3000, 2)), axis=0)
    grid = PlaceGrid(positions)
    assert len(grid.places_m) <= MAX_PLACES
    assert grid.shares(positions) @ grid.places_m == pytest.approx(positions, abs=0.5)
