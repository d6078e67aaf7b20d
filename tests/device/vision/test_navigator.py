import numpy as np
import pytest

from scenes import column, read_rows, refusal, waylight
from waylight.angles import as_bearing
from waylight.errors import InputError
from waylight.estimate import Withheld
from waylight.geometry import earth_from_body
from waylight.model import read_model
from waylight.vision.camera import Camera
from waylight.vision.navigator import NavCard, Navigator
from waylight.vision.view import View
from waylight_bench.demo.world import CAMERA, GOAL_M, LANDSCAPE_SEED, NAV_MODEL, ORIGIN, START_UNIX_S
from waylight_sim.flight import fly
from waylight_sim.instruments import write_frame_folder
from waylight_sim.landscape import Landscape

HOME = Landscape(LANDSCAPE_SEED)
NAVIGATOR = Navigator(*read_model(NAV_MODEL, NavCard))
RANDOM = np.random.default_rng(0)
OVERHEAD = np.array([0, 0, -100.0])


def test_views_hold_red_then_blue():
    image = np.full((240, 320, 3), (10, 20, 30), np.uint8)
    assert View("down", (0.5, 0.5)).shrink(image, CAMERA)[0, 0].tolist() == [30, 10]


@pytest.mark.parametrize("facing", ["forward", "down"])
def test_a_view_is_level_whatever_the_camera(facing):
    def seen(fov_deg, size, heading_deg, pitch_deg, roll_deg):
        camera, view = Camera(fov_deg, facing), View(facing, (0.35, 0.35))
        image = HOME.photograph(camera, size, OVERHEAD, earth_from_body(heading_deg, pitch_deg, roll_deg))
        small = view.shrink(image, camera).astype(np.float32)
        return view.look(small, camera.extent(image), earth_from_body(0, pitch_deg, roll_deg), 40 - heading_deg)

    assert np.abs(seen(60, (640, 480), 40, 0, 0) - seen(100, (1280, 720), 33, 6, -9)).mean() < 3


def test_another_camera_at_another_height_finds_the_goal():
    camera = Camera(100, "down")
    image = HOME.photograph(camera, (800, 600), OVERHEAD * 1.2, earth_from_body(200, 5, -10))
    goal = NAVIGATOR.sight(image, camera, 5, -10)
    assert abs(as_bearing(goal.bearing.angle_deg - (np.degrees(np.arctan2(GOAL_M[1], GOAL_M[0])) - 200))) < 4
    assert goal.distance_m == pytest.approx(np.hypot(*GOAL_M), rel=0.05)


@pytest.mark.parametrize("camera", [Camera(50, "down"), Camera(80, "forward")])
def test_an_unsuitable_camera_is_refused(camera):
    with pytest.raises(InputError, match="needs a camera that faces down"):
        NAVIGATOR.sight(np.zeros((240, 320, 3), np.uint8), camera, 0, 0)


@pytest.mark.parametrize(
    ("pixels", "reason"),
    [
        (RANDOM.integers(0, 8, (240, 320, 3)), Withheld.DARK),
        (np.full((240, 320, 3), 180), Withheld.FEATURELESS),
        (RANDOM.integers(0, 256, (240, 320, 3)), Withheld.UNFAMILIAR),
    ],
)
def test_frames_of_nothing_are_withheld(pixels, reason):
    assert NAVIGATOR.sight(pixels.astype(np.uint8), CAMERA, 0, 0) is reason


def test_another_landscape_is_unfamiliar():
    elsewhere = Landscape(LANDSCAPE_SEED + 1)
    poses = np.random.default_rng(0).uniform(-800, 800, (200, 3))
    images = (elsewhere.photograph(CAMERA, (320, 240), np.array([n, e, -100]), earth_from_body(h)) for n, e, h in poses)
    assert np.mean([isinstance(NAVIGATOR.sight(image, CAMERA, 0, 0), Withheld) for image in images]) >= 0.97


@pytest.fixture
def frames(tmp_path):
    flight = fly(np.arange(12.0), np.linspace(0, 66, 12), (-60, -60, -95), 10)
    write_frame_folder(tmp_path / "frames", HOME, CAMERA, flight, START_UNIX_S, ORIGIN, np.random.default_rng(0))
    return tmp_path / "frames"


def test_replay_reads_neither_position_nor_heading(frames, tmp_path):
    waylight("replay", frames, "--nav", NAV_MODEL, "--csv", tmp_path / "labelled.csv")
    rows = [line.split(",") for line in (frames / "poses.csv").read_text().splitlines()]
    (frames / "poses.csv").write_text("\n".join(",".join(row[:2] + row[6:]) for row in rows))
    waylight("replay", frames, "--nav", NAV_MODEL, "--csv", tmp_path / "bare.csv")
    assert read_rows(tmp_path / "bare.csv") == read_rows(tmp_path / "labelled.csv")
    assert np.isfinite(column(read_rows(tmp_path / "bare.csv"), "goal_bearing_deg")).sum() >= 11


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("00003.jpg", None, "line 5: there is no image"),
        ("00003.jpg", b"", "00003.jpg is damaged"),
        ("camera.toml", None, "no camera.toml"),
        ("camera.toml", b'horizontal_fov_deg = 1.2\nfacing = "down"', "horizontal_fov_deg"),
    ],
)
def test_a_broken_folder_is_named(frames, tmp_path, name, content, words):
    (frames / name).unlink()
    if content is not None:
        (frames / name).write_bytes(content)
    assert words in refusal("replay", frames, "--nav", NAV_MODEL, "--csv", tmp_path / "out.csv")
    assert list(tmp_path.iterdir()) == [frames]
