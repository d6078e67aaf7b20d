import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import settings

from scenes import SARDINIA, SARDINIA_SITE, SHARED, waylight
from terminal import Terminal

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")


@pytest.fixture
def terminal():
    with Terminal() as pty:
        yield pty


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "data").is_dir():
        pytest.skip("the real recordings (../shared/data) are not here")
    return SHARED


@pytest.fixture(scope="session")
def sardinia_rig(shared, tmp_path_factory):
    rig = tmp_path_factory.mktemp("sardinia") / "rig.toml"
    waylight(
        "calibrate", *sorted(SARDINIA.glob("fit/*.csv")), "--rig", "edinburgh", "--site", SARDINIA_SITE, "--out", rig
    )
    return rig


@pytest.fixture(scope="session")
def sardinia_model(sardinia_rig):
    model = sardinia_rig.with_name("sky.tflite")
    waylight("train", "sky", "--rig", sardinia_rig, "--out", model, "--steps", 8000)
    return model
