import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from waylight.errors import InputError
from waylight.model import MEMBER, read_model
from waylight.sky.compass import SkyCard
from waylight_bench.demo.world import NAV_MODEL, SKY_MODEL

MODEL = SKY_MODEL.read_bytes()
CONTENTS = json.loads(zipfile.ZipFile(io.BytesIO(MODEL)).read(MEMBER))


def rewritten(path, **changes):
    path.write_bytes(MODEL[: CONTENTS["graph_bytes"]])
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(MEMBER, json.dumps(CONTENTS | changes))
    return path


def test_shipped_models_are_small():
    assert SKY_MODEL.stat().st_size < 300_000
    assert NAV_MODEL.stat().st_size < 1_000_000


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    with pytest.raises(InputError, match=r"format 2.*Upgrade"):
        read_model(rewritten(tmp_path / "m.tflite", format=2), SkyCard)


def test_wrong_answers_to_the_test_vectors_are_refused(tmp_path):
    (first, _), (_, second) = CONTENTS["vectors"][:2]
    with pytest.raises(InputError, match="test vectors"):
        read_model(rewritten(tmp_path / "m.tflite", vectors=[[first, second]]), SkyCard)


@given(st.integers(0, len(MODEL) - 1) | st.integers(len(MODEL) - 150, len(MODEL) - 1), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_harmless(tmp_path_factory, position, flip):
    path = tmp_path_factory.getbasetemp() / "changed.tflite"
    damaged = bytearray(MODEL)
    damaged[position] ^= flip
    path.write_bytes(damaged)
    try:
        _, card = read_model(path, SkyCard)
    except InputError:
        return
    assert position >= CONTENTS["graph_bytes"]
    assert card == read_model(SKY_MODEL, SkyCard)[1]
