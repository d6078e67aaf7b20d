from dataclasses import replace

import numpy as np
import pytest

from scenes import REFERENCE
from waylight.geometry import UP, direction, earth_from_body
from waylight.sky.receptors import Receptors, analyser
from waylight.sky.skylight import neutral_points, polarization
from waylight_sim.radiative import RadiativeSky
from waylight_sim.sensor import diode_light
from waylight_sim.sky import light_on_units
from waylight_sim.weather import open_sky

RECEPTORS = Receptors(REFERENCE)
RANDOM = np.random.default_rng(0)


def lit(sun_deg, attitude_deg=(0, 0, 0), **weather):
    turn = earth_from_body(*attitude_deg)[None]
    return light_on_units(RECEPTORS, turn, direction(*sun_deg)[None], replace(open_sky(1), **weather), RANDOM)


@pytest.mark.parametrize("elevation_deg", [10.0, 30.0, 60.0])
def test_pattern_agrees_with_radiative_transfer(elevation_deg):
    angles = np.meshgrid(np.arange(-170.0, 180, 20), np.arange(20.0, 90, 10))
    intensity, polarized = RadiativeSky(elevation_deg).along(direction(*angles), analyser(*angles))
    theirs = polarized / intensity
    ours = polarization(*(analyser(*angles) @ point for point in neutral_points(direction(0.0, elevation_deg), UP)))
    assert np.percentile(np.abs(np.angle(theirs / ours, deg=True))[np.abs(theirs) > 0.1] / 2, 90) < 2
    assert np.corrcoef(np.abs(theirs).ravel(), np.abs(ours).ravel())[0, 1] > 0.97


@pytest.mark.parametrize("wavelength_nm", [350.0, 450.0, 550.0])
def test_the_neutral_point_moves_with_wavelength_as_in_radiative_transfer(wavelength_nm):
    elevations = np.arange(35.0, 70, 0.25)
    intensity, polarized = RadiativeSky(30, wavelength_nm).along(
        direction(0.0, elevations), analyser(0 * elevations, elevations)
    )
    babinet, _ = neutral_points(direction(0.0, 30.0), UP, wavelength_nm)
    assert np.degrees(np.arcsin(babinet @ UP)) == pytest.approx(
        elevations[np.abs(polarized / intensity).argmin()], abs=2.5
    )


def test_opposite_the_sun_the_horizontal_polarizer_is_brightest():
    assert diode_light(RECEPTORS, lit((180.0, 45.0)), RANDOM)[0, :4].argmax() == 0


def test_turning_right_moves_the_pattern_to_the_left():
    assert lit((100.0, 30.0), (45, 0, 0)).polarized == pytest.approx(
        np.roll(lit((100.0, 30.0)).polarized, -1), abs=1e-4
    )


def test_haze_weakens_the_pattern():
    hazy, clean = (
        light_on_units(RECEPTORS, np.eye(3)[None], direction(0.0, 30.0)[None], open_sky(1, t), RANDOM) for t in (8, 2)
    )
    assert np.abs(hazy.open_polarization).max() < np.abs(clean.open_polarization).max() / 3


def test_a_leaf_darkens_only_the_unit_under_it():
    leaf = {"patch_centres": direction(90.0, 45.0)[None, None], "patch_radii_deg": np.array([[15.0]])}
    light = lit((0.0, 20.0), **leaf, patch_opacity=np.ones((1, 1)), patch_glow=np.zeros((1, 1)))
    assert (light.intensity[0] == 0).tolist() == [unit == 2 for unit in range(8)]


def test_the_sun_glares_only_into_the_unit_that_faces_it():
    assert (lit((135.0, 48.0), glare=np.array([50.0])).glare[0] > 1).tolist() == [unit == 3 for unit in range(8)]
