"""The model file: a TFLite flatbuffer, then a zip archive that holds its card.

TFLite's own metadata tools append files in the same way, so every interpreter opens the result.
"""

import hashlib
import io
import zipfile
import zlib
from pathlib import Path
from typing import ClassVar, TypeVar

import msgspec
import numpy as np

from waylight.arrays import Array
from waylight.errors import InputError
from waylight.files import check_format, replacing
from waylight.network import Network

FORMAT = 1
MEMBER = "waylight.json"
MAX_BYTES = 256_000_000
VECTOR_TOLERANCE_STEPS = 4  # interpreters round differently, and the differences add up through the layers


class Card(msgspec.Struct, frozen=True, kw_only=True):
    """What a network needs beside its weights."""

    kind: ClassVar[str]
    scores: dict[str, float] = {}


CardKind = TypeVar("CardKind", bound=Card)


class _Version(msgspec.Struct):
    format: int


class _Contents(_Version):
    kind: str
    graph_bytes: int
    graph_sha256: str
    vectors: list[tuple[bytes, bytes]]  # an int8 input and the output that it must give
    card: msgspec.Raw


def write_model(path: Path, flatbuffer: bytes, card: Card, test_inputs: Array) -> None:
    network = Network(flatbuffer)
    contents = _Contents(
        format=FORMAT,
        kind=card.kind,
        graph_bytes=len(flatbuffer),
        graph_sha256=hashlib.sha256(flatbuffer).hexdigest(),
        vectors=[(one.tobytes(), network.run_int8(one).tobytes()) for one in network.quantize(test_inputs)],
        card=msgspec.Raw(msgspec.json.encode(card)),
    )
    with replacing(path) as temporary:
        temporary.write_bytes(flatbuffer)
        with zipfile.ZipFile(temporary, "a") as archive:
            archive.writestr(zipfile.ZipInfo(MEMBER), msgspec.json.encode(contents), zipfile.ZIP_DEFLATED)


def read_model(path: Path, card_kind: type[CardKind]) -> tuple[Network, CardKind]:
    """A network that has passed its test vectors, and its card."""
    cure = f"Copy it again, or make one with `waylight train {card_kind.kind}`."
    if not path.is_file():
        raise InputError(f"{path}: no such model. Check the path, or make one with `waylight train {card_kind.kind}`.")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for a model. {cure}")
    data = path.read_bytes()
    try:
        text = zipfile.ZipFile(io.BytesIO(data)).read(MEMBER)
        check_format(path, msgspec.json.decode(text, type=_Version).format, FORMAT)
        contents = msgspec.json.decode(text, type=_Contents)
        if contents.kind != card_kind.kind:
            raise InputError(
                f"{path} is a {contents.kind} model, and a {card_kind.kind} model is needed here. "
                f"Pass it as --{contents.kind}."
            )
        card = msgspec.json.decode(contents.card, type=card_kind)
    except (
        zipfile.BadZipFile,
        zlib.error,
        KeyError,
        ValueError,
        RuntimeError,
        EOFError,
        msgspec.DecodeError,
    ):
        raise InputError(f"{path} is truncated, damaged or not a Waylight model. {cure}") from None
    flatbuffer = data[: contents.graph_bytes]
    if hashlib.sha256(flatbuffer).hexdigest() != contents.graph_sha256:
        raise InputError(f"{path} is damaged: its network does not match its checksum. {cure}")
    network = Network(flatbuffer)
    for given, expected in contents.vectors:
        outputs = network.run_int8(np.frombuffer(given, np.int8).reshape(network.input_shape))
        if np.abs(outputs.astype(int) - np.frombuffer(expected, np.int8)).max() > VECTOR_TOLERANCE_STEPS:
            raise InputError(f"{path} fails its test vectors on this interpreter. Reinstall ai-edge-litert.")
    return network, card
