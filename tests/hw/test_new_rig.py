import pytest

from scenes import refusal, waylight
from waylight.sky.rig import read_rig
from waylight_hw.presets import find_rig


@pytest.mark.parametrize(("arguments", "preset"), [(["ring"], "reference"), (["dra", "--rows", 3], "dra-w-3")])
def test_the_defaults_are_the_presets_geometry(tmp_path, arguments, preset):
    waylight("rig", "new", *arguments, "--saturation", 4090, "--out", tmp_path / "mine.toml")
    assert read_rig(tmp_path / "mine.toml").geometry == find_rig(preset).geometry


def test_a_ring_from_a_few_numbers_is_never_overwritten(tmp_path):
    arguments = [
        "rig",
        "new",
        "ring",
        "--units",
        5,
        "--polarizers",
        "0, 60, 120",
        "--saturation",
        1020,
        "--out",
        tmp_path / "r.toml",
    ]
    waylight(*arguments)
    last = read_rig(tmp_path / "r.toml").units[-1]
    assert (last.azimuth_deg, last.channels) == (288, [12, 13, 14])
    assert "exists" in refusal(*arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        ["ring", "--polarizers", "0"],
        ["ring", "--polarizers", "a,b"],
        ["ring", "--elevation", 100],
        ["dra", "--length", 110],
    ],
)
def test_impossible_rigs_are_refused(tmp_path, arguments):
    refusal("rig", "new", *arguments, "--saturation", 4090, "--out", tmp_path / "r.toml")
    assert not list(tmp_path.iterdir())
