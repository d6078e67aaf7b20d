import numpy as np
import pytest
import rasterio
from pymavlink import mavwp
from pymavlink.dialects.v20 import common
from rasterio.transform import from_bounds

from scenes import column, read_rows, refusal, waylight
from waylight.errors import InputError
from waylight.geometry import earth_from_body
from waylight.places import Place
from waylight.vision.camera import Camera
from waylight_sim.land.footage import Footage
from waylight_sim.land.geotiff import read_landscape
from waylight_sim.land.landscape import Landscape
from waylight_sim.land.procedural import ORIGIN, make_landscape
from waylight_sim.land.renderer import Conditions
from waylight_sim.land.survey import paper_route, survey, survey_tracks

FOCAL_PX = 160 / np.tan(np.radians(40))
RED = (0, 0, 255)


def plain(**lights):
    """Four kilometres of black ground, with a red square 500 m north and 100 m east."""
    colours = np.zeros((400, 400, 3), np.uint8)
    colours[148:152, 208:212] = RED
    return Landscape(ORIGIN, (4000, 4000), np.zeros((400, 400), np.float32), colours, **lights)


def shot(landscape, position_m, facing="forward", night=False, attitude=(0, 0, 0)):
    conditions = Conditions(night, visibility_m=1e6, noise=0)
    footage = Footage(landscape, Camera(80, facing), conditions, np.random.default_rng(0))
    return footage.image(np.array(position_m, float), earth_from_body(*attitude)).astype(int)


def red_spot(image):
    rows, columns = np.nonzero(image[..., 2] - image[..., 0] > 60)
    return (columns.mean() - 159.5, rows.mean() - 119.5) if len(rows) else None


@pytest.mark.parametrize("east_m", [0, 100, 250])
def test_perspective_and_parallax(east_m):
    expected = FOCAL_PX * (100 - east_m) / 500, FOCAL_PX * 100 / 500
    assert red_spot(shot(plain(), [0, east_m, -100])) == pytest.approx(expected, abs=1)


def test_looking_down_the_nose_is_the_top_of_the_picture():
    assert red_spot(shot(plain(), [500, 0, -300], "down", attitude=(90, 0, 0))) == pytest.approx(
        (0, -FOCAL_PX / 3), abs=1
    )


def test_a_hill_hides_ground_and_lamps():
    lamp = {"lights_m": np.array([[1500, -300, 4]], np.float32), "light_colours": np.array([[0, 0, 1]], np.float32)}
    landscape = plain(**lamp)
    assert red_spot(shot(landscape, [0, 0, -100], night=True)) == pytest.approx(
        (-FOCAL_PX / 5, FOCAL_PX * 96 / 1500), abs=1
    )
    landscape.heights_m[165:170] = 90
    assert red_spot(shot(landscape, [0, 0, -100])) is None
    assert red_spot(shot(landscape, [0, 0, -100], night=True)) is None


def test_a_year_changes_a_quarter_of_the_lights_and_no_hill():
    now, again, later = (make_landscape(3, 10_000, year_later=flag, cells=800) for flag in (False, False, True))
    assert np.array_equal(now.colours, again.colours)
    before, after = ({tuple(light) for light in one.lights_m[:, :2].tolist()} for one in (now, later))
    assert len(before - after) / len(before) == pytest.approx(0.25, abs=0.04)
    assert np.mean(now.heights_m == later.heights_m) > 0.98


def test_the_survey_is_the_papers():
    route = paper_route(0)
    tracks = survey_tracks(route)
    assert (route.length_m, len(tracks), tracks[-1][-1]) == (pytest.approx(17_200), 7, route.goal)
    assert [abs(track[-1] - track[0]) for track in tracks] == pytest.approx([1000] * 7, abs=5)
    assert abs(tracks[0][0] - route.goal) == pytest.approx(11_000, abs=5)
    assert np.histogram(survey(route, 100, np.random.default_rng(0)).heading_deg % 360, 12)[0].min() > 100


def test_pymavlink_loads_the_mission(tmp_path):
    waylight(
        "survey", "mission", "--start", "-33.73,24.38", "--goal", "-33.65,24.40", "--out", tmp_path / "s.waypoints"
    )
    loader = mavwp.MAVWPLoader()
    loader.load(str(tmp_path / "s.waypoints"))
    turns = [item for item in loader.wpoints if item.command == common.MAV_CMD_CONDITION_YAW]
    assert [(item.param1, item.param4) for item in turns] == [(360, 1)] * 35
    assert (loader.wpoints[-1].x, loader.wpoints[-1].y, loader.wpoints[-1].z) == pytest.approx((-33.65, 24.40, 100))


def write_geotiff(path, bands, bounds=(9.98, 49.99, 10.02, 50.01), **options):
    count, height, width = bands.shape
    transform = from_bounds(*bounds, width, height)
    with rasterio.open(
        path, "w", "GTiff", width, height, count, "EPSG:4326", transform, bands.dtype, **options
    ) as file:
        file.write(bands)
    return path


@pytest.fixture
def terrain(tmp_path):
    """A slope up to the north with a hole in it, under two tiles: red to the west and blue to the east."""
    heights = np.linspace(300, 100, 50, dtype=np.float32)[None, :, None].repeat(60, axis=2)
    heights[0, 20:24, 20:24] = -9999
    tiles = [
        write_geotiff(
            tmp_path / f"{west}.tif",
            np.tile(np.uint8(colour)[:, None, None], (1, 40, 40)),
            (west, 49.99, west + 0.02, 50.01),
        )
        for west, colour in ((9.98, (200, 10, 10)), (10.0, (10, 10, 200)))
    ]
    return write_geotiff(tmp_path / "dem.tif", heights, nodata=-9999), tiles


def test_geotiffs_keep_their_place_scale_and_colours(terrain):
    landscape = read_landscape(*terrain)
    assert (landscape.origin.lat, landscape.origin.lon) == pytest.approx((50, 10))
    assert landscape.size_m == pytest.approx((2224, 2859), abs=5)
    assert landscape.ground_m(556, 0) == pytest.approx(251, abs=3)
    assert landscape.heights_m.min() >= 100
    assert [landscape.colours[20, column].tolist() for column in (5, -5)] == [[10, 10, 200], [200, 10, 10]]


def test_unusable_geotiffs_are_named(terrain, tmp_path):
    elevation, tiles = terrain
    far = write_geotiff(tmp_path / "far.tif", np.ones((3, 9, 9), np.uint8), (11, 51, 11.01, 51.01))
    (tmp_path / "text.tif").write_text("hello")
    for photos, words in (
        ([elevation], "8-bit"),
        ([far], "cover under"),
        ([*tiles, tmp_path / "text.tif"], "not a GeoTIFF"),
    ):
        with pytest.raises(InputError, match=words):
            read_landscape(elevation, photos)


def test_rendering_real_terrain_to_a_frame_folder(terrain, tmp_path):
    elevation, (west, east) = terrain
    arguments = ["survey", "render", "--elevation", elevation, "--photo", west, "--photo", east, "--start", "49.994,10"]
    assert "leaves the map" in refusal(*arguments, "--goal", "50.03,10", "--out", tmp_path / "frames")
    waylight(*arguments, "--goal", "50.004,10", "--out", tmp_path / "frames")
    rows = read_rows(tmp_path / "frames" / "poses.csv")
    assert np.hypot(*Place(50.004, 10).offset_from(column(rows, "lat")[-1], column(rows, "lon")[-1])) < 1
    assert len(list((tmp_path / "frames").glob("*.jpg"))) == len(rows)
    assert "already exists" in refusal(*arguments, "--goal", "50.004,10", "--out", tmp_path / "frames")
