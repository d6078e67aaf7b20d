"""A sensor CSV, from anyone's logger, as pipeline events."""

import logging
import math
import re
from collections.abc import Iterator
from pathlib import Path

from waylight.errors import InputError
from waylight.events import Attitude, Event, Gyro, Scan, Utc
from waylight.geometry import body_rates
from waylight.logs.table import Table, open_table

logger = logging.getLogger(__name__)


def read_sensor_csv(path: Path, channels: int) -> Iterator[Event]:
    """The log's Unix time also serves as its monotonic clock."""
    with open_table(path) as table:
        count_columns = _count_columns(table, channels)
        tilt_columns = _tilt_columns(table)
        rate_columns = table.optional("yaw_rate_dps")
        previous_s = None
        for row in table:
            time_s = table.unix_time(row)
            if previous_s is None:
                yield Utc(time_s, time_s)
            elif time_s < previous_s:
                raise table.error(
                    f"time runs backwards by {previous_s - time_s:g} s. Sort the log, or split it at this line."
                )
            previous_s = time_s
            roll_deg, pitch_deg = table.numbers(row, tilt_columns) or (0.0, 0.0)
            yield Attitude(time_s, roll_deg, pitch_deg)
            for rate_dps in table.numbers(row, rate_columns):
                if math.isfinite(rate_dps + roll_deg + pitch_deg):
                    yield Gyro(time_s, *body_rates(roll_deg, pitch_deg, rate_dps))
            yield Scan(time_s, table.numbers(row, count_columns))
        if previous_s is None:
            raise InputError(f"{path} has a header but no rows.")


def _count_columns(table: Table, channels: int) -> list[int]:
    found = sorted(
        (int(match[1]), column)
        for column, name in enumerate(table.names)
        if (match := re.fullmatch(r"ch_?(\d{1,6})", name))
    )
    if len(found) != channels:
        raise InputError(
            f"{table.path} has {len(found)} channels, and the rig has {channels} (ch0 to ch{channels - 1}). "
            "Use the rig and model of the sensor that made this log."
        )
    if missing := set(range(channels)).difference(number for number, _ in found):
        raise table.error(f"there is no ch{min(missing)}. Channels count from ch0, each once.")
    return [column for _, column in found]


def _tilt_columns(table: Table) -> list[int]:
    if "roll_deg" in table.names or "pitch_deg" in table.names:
        return [table.column("roll_deg"), table.column("pitch_deg")]
    if lookalikes := [name for name in table.names if name in ("roll", "pitch", "roll_rad", "pitch_rad")]:
        logger.warning(
            "%s: `%s` is ignored and the rig is taken as level. Tilt goes in roll_deg and pitch_deg.",
            table.path,
            lookalikes[0],
        )
    return []
