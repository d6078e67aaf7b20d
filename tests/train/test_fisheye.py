import cv2
import numpy as np
import pytest

from scenes import MORNING_S, SITE, SITE_TEXT, column, read_rows, refusal, waylight
from waylight.angles import as_bearing
from waylight.ephemeris import sun_position
from waylight.geometry import direction
from waylight_bench.demo.world import SKY_MODEL

HEADINGS_DEG = [20, 135, 250]
RADII = {
    "equidistant": lambda share: share * np.pi / 2,
    "equisolid": lambda share: 2 * np.arcsin(np.minimum(share * np.sin(np.pi / 4), 1)),
}


def photograph(heading_deg, polarizer_deg, projection):
    """A Rayleigh sky through a polarizer behind the lens, from first principles."""
    down, right = np.indices((300, 400)) - np.array([155.0, 190.0])[:, None, None]
    azimuth, zenith = np.arctan2(-right, -down), RADII[projection](np.hypot(down, right) / 140)
    sun_azimuth_deg, sun_elevation_deg = sun_position(MORNING_S, SITE)
    ray = direction(np.degrees(azimuth), 90 - np.degrees(zenith))
    field = np.cross(ray, direction(sun_azimuth_deg - heading_deg, sun_elevation_deg))
    outward = (field * direction(np.degrees(azimuth), -np.degrees(zenith))).sum(axis=-1)
    around = (field * direction(np.degrees(azimuth) + 90, 0.0)).sum(axis=-1)
    sine_squared = outward**2 + around**2
    in_picture = azimuth + np.arctan2(around, outward)  # anticlockwise from the top
    degree = 0.6 * sine_squared / (2 - sine_squared)
    return 0.15 * (2 - sine_squared) * (1 + degree * np.cos(2 * (in_picture - np.radians(polarizer_deg))))


def make_folder(folder, angles, suffix="png", projection="equisolid"):
    lines = ["file,time,polarizer_deg,heading_deg"]
    for heading_deg in HEADINGS_DEG:
        for angle in angles:
            light, name = photograph(heading_deg, angle, projection), f"{heading_deg}-{angle}.{suffix}"
            blue = (
                (light * 65_535).astype(np.uint16)
                if suffix == "png"
                else np.rint(255 * (1.055 * light ** (1 / 2.4) - 0.055)).astype(np.uint8)
            )
            cv2.imwrite(str(folder / name), np.dstack([blue, blue // 2, blue // 3]))
            lines.append(f"{name},{MORNING_S + len(lines)},{angle},{heading_deg}")
    (folder / "photos.csv").write_text("\n".join(lines))
    (folder / "lens.toml").write_text(f'zenith_px = [190, 155]\nhorizon_radius_px = 140\nprojection = "{projection}"\n')


@pytest.mark.parametrize(
    ("angles", "suffix", "projection"), [([0, 60, 120], "png", "equisolid"), ([10, 55, 100, 145], "jpg", "equidistant")]
)
def test_photos_become_a_log_that_replays_to_the_right_heading(tmp_path, angles, suffix, projection):
    make_folder(tmp_path, angles, suffix, projection)
    waylight("fisheye", tmp_path, "--rig", "reference", "--out", tmp_path / "log.csv")
    waylight("replay", tmp_path / "log.csv", "--sky", SKY_MODEL, "--site", SITE_TEXT, "--csv", tmp_path / "out.csv")
    assert column(read_rows(tmp_path / "log.csv"), "reference_heading_deg").tolist() == HEADINGS_DEG
    assert np.abs(as_bearing(column(read_rows(tmp_path / "out.csv"), "sky_heading_deg") - HEADINGS_DEG)).max() < 0.7


@pytest.mark.parametrize("angles", [[0, 90], [0, 90, 180], [0, 1, 2]])
def test_angles_that_cannot_measure_polarization_are_refused(tmp_path, angles):
    make_folder(tmp_path, angles)
    assert "three polarizer angles" in refusal("fisheye", tmp_path, "--rig", "zenith", "--out", tmp_path / "log.csv")
    assert not (tmp_path / "log.csv").exists()


def test_the_heading_is_optional(tmp_path):
    make_folder(tmp_path, [0, 60, 120])
    listing = tmp_path / "photos.csv"
    listing.write_text(listing.read_text().replace("heading_deg", "note"))
    waylight("fisheye", tmp_path, "--rig", "zenith", "--out", tmp_path / "log.csv")
    assert [row["reference_heading_deg"] for row in read_rows(tmp_path / "log.csv")] == [""] * 3


def test_a_lens_file_for_larger_photos_is_refused(tmp_path):
    make_folder(tmp_path, [0, 60, 120])
    (tmp_path / "lens.toml").write_text('zenith_px = [3000, 2000]\nhorizon_radius_px = 1800\nprojection = "equisolid"')
    assert "outside" in refusal("fisheye", tmp_path, "--rig", "reference", "--out", tmp_path / "log.csv")
