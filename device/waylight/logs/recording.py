"""The recording: an MCAP file of JSON messages, a topic for each kind of event, in the order consumed."""

import logging
import os
import struct
import typing
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

import msgspec
from mcap import records
from mcap.exceptions import EndOfFile, McapError
from mcap.stream_reader import StreamReader
from mcap.writer import Writer
from zstandard import ZstdError

from waylight.errors import InputError
from waylight.events import Event, Stamped
from waylight.files import check_format
from waylight.sky.rig import Rig
from waylight.vision.camera import Camera

FORMAT = 1
MAGIC = b"\x89MCAP0\r\n"
METADATA = "waylight"
SYNC_EVERY_S = 1.0
MAX_RECORD_BYTES = 64_000_000

logger = logging.getLogger(__name__)


class Picture(Stamped, frozen=True):
    """A compressed frame, with the camera's tilt when it was taken."""

    data: bytes
    pitch_deg: float
    roll_deg: float
    name: str = ""


class Start(msgspec.Struct, frozen=True):
    """What the device began with."""

    rig: Rig | None = None
    camera: Camera | None = None
    heading_hint_deg: float | None = None


Recorded: TypeAlias = Event | Picture
TOPICS = {kind: "/" + kind.__name__.lower() for kind in typing.get_args(Recorded)}


class Recorder:
    def __init__(self, file: BinaryIO, start: Start) -> None:
        self._file = file
        self._writer = Writer(file)
        self._writer.start(library="waylight")
        self._writer.add_metadata(METADATA, {"format": str(FORMAT), "start": msgspec.json.encode(start).decode()})
        self._channels = {kind: self._register(kind, topic) for kind, topic in TOPICS.items()}
        self._synced_s = 0.0

    def write(self, message: Recorded) -> None:
        stamp_ns = round(message.time_s * 1e9)
        self._writer.add_message(self._channels[type(message)], stamp_ns, msgspec.json.encode(message), stamp_ns)
        if message.time_s - self._synced_s >= SYNC_EVERY_S:
            self._writer.flush()
            os.fsync(self._file.fileno())
            self._synced_s = message.time_s

    def finish(self) -> None:
        self._writer.finish()

    def _register(self, kind: type, topic: str) -> int:
        schema = msgspec.json.schema(kind)
        inline = schema["$defs"].pop(kind.__name__) | {"$defs": schema["$defs"]}
        schema_id = self._writer.register_schema(f"waylight.{kind.__name__}", "jsonschema", msgspec.json.encode(inline))
        return self._writer.register_channel(topic, "json", schema_id)


@contextmanager
def record(path: Path, start: Start) -> Iterator[Recorder]:
    """Written in place and synced as it goes, so that a power cut costs only the end."""
    with path.open("wb") as file:
        recorder = Recorder(file, start)
        try:
            yield recorder
        finally:
            recorder.finish()


def is_recording(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def read_recording(path: Path) -> tuple[Start, Iterator[Recorded]]:
    items = _read(path)
    start = next(items, None)
    if not isinstance(start, Start):
        raise InputError(f"{path} is not a Waylight recording, or is cut off before its first message.")
    return start, (item for item in items if not isinstance(item, Start))


def _read(path: Path) -> Iterator[Start | Recorded]:
    decoders = {topic: msgspec.json.Decoder(kind) for kind, topic in TOPICS.items()}
    by_channel: dict[int, msgspec.json.Decoder[Recorded]] = {}
    count = 0
    with path.open("rb") as file:
        try:
            for item in StreamReader(file, validate_crcs=True, record_size_limit=MAX_RECORD_BYTES).records:
                if isinstance(item, records.Message) and item.channel_id in by_channel:
                    yield by_channel[item.channel_id].decode(item.data)
                    count += 1
                elif isinstance(item, records.Channel) and item.topic in decoders:
                    by_channel[item.id] = decoders[item.topic]
                elif isinstance(item, records.Metadata) and item.name == METADATA:
                    check_format(path, int(item.metadata["format"]), FORMAT)
                    yield msgspec.json.decode(item.metadata["start"], type=Start)
                elif isinstance(item, records.DataEnd):
                    return
        except (
            EndOfFile,
            McapError,
            struct.error,
            ZstdError,
            ValueError,
            KeyError,
            OverflowError,
            MemoryError,
        ):
            if file.read(1):
                raise InputError(f"{path} is damaged after message {count}. Copy it from the device again.") from None
            if count:
                logger.warning("%s was cut off; its first %d messages are whole.", path, count)
