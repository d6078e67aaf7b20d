"""Reading a CSV as people and spreadsheets save it, a row at a time."""

import csv
import logging
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TextIO

from waylight.errors import InputError

MAX_TITLE_LINES = 50
MAX_LINE_CHARACTERS = 100_000
UNIX_RANGE_S = (946_684_800, 4_102_444_800)  # the years 2000 to 2100
MISSING = {"", "na", "n/a", "#n/a", "null", "none", "-"}

logger = logging.getLogger(__name__)


def _column_name(cell: str) -> str:
    """`Roll (deg)` and ` ROLL_DEG ` are both `roll_deg`."""
    return "_".join(re.findall(r"[a-z0-9]+", cell.lower().replace("°", " deg")))


class Table:
    """Rows of text under a header that has a `time` column."""

    def __init__(self, path: Path, file: TextIO) -> None:
        self.path = path
        self._line_number = 0
        self._line = ""
        self._lines = self._read_lines(file)
        self._delimiter, self.names = self._find_header()
        self._time_column = self.column("time")

    def error(self, message: str) -> InputError:
        return InputError(f"{self.path}, line {self._line_number}: {message}")

    def column(self, name: str) -> int:
        if self.names.count(name) != 1:
            raise self.error(f"the header needs exactly one `{name}` column, and has {self.names.count(name)}.")
        return self.names.index(name)

    def optional(self, name: str) -> list[int]:
        """The column in a list of one, or an empty list if the table has none."""
        return [self.column(name)] if name in self.names else []

    def __iter__(self) -> Iterator[list[str]]:
        width = max(index for index, name in enumerate(self.names) if name) + 1
        try:
            for row in csv.reader(self._lines, delimiter=self._delimiter, skipinitialspace=True):
                if not any(map(str.strip, row)) or row[0].startswith("#"):
                    continue
                if len(row) < width and not self._line.endswith(("\n", "\r")):
                    logger.warning("%s, line %d: the last line is cut short; left out.", self.path, self._line_number)
                elif len(row) < width or any(map(str.strip, row[len(self.names) :])):
                    raise self.error(f"{len(row)} cells under {width} column names. Mend or delete the line.")
                else:
                    yield row
        except csv.Error as error:
            raise self.error(f"{error}. Look for an unclosed quote.") from None

    def numbers(self, row: list[str], columns: Sequence[int]) -> list[float]:
        """These cells as numbers, with NaN for any that is missing."""
        try:
            return [float(row[column]) for column in columns]
        except ValueError:
            return [self._number(row, column) for column in columns]

    def file(self, row: list[str]) -> Path:
        """The image that the `file` column names, beside the table."""
        path = self.path.parent / row[self.column("file")].strip().replace("\\", "/")
        if not path.is_file():
            raise self.error(f"there is no image {path}. Restore it, or delete the line.")
        return path

    def unix_time(self, row: list[str]) -> float:
        text = row[self._time_column].strip()
        try:
            seconds = float(text.replace(",", "."))
        except ValueError:
            seconds = self._iso_time(text)
        if not UNIX_RANGE_S[0] <= seconds <= UNIX_RANGE_S[1]:
            raise self.error(
                f"time {text!r} is not in the years 2000 to 2100. "
                "Give Unix seconds, not milliseconds or time since start-up."
            )
        return seconds

    def _iso_time(self, text: str) -> float:
        try:
            moment = datetime.fromisoformat(re.sub(r"\s*(UTC|GMT)$", "Z", text.upper()))
        except ValueError:
            raise self.error(f"time {text!r} is neither Unix seconds nor like 2027-05-12T07:08:00Z.") from None
        if moment.tzinfo is None:
            raise self.error(f"time {text!r} has no zone. Add Z for UTC, or an offset such as +02:00.")
        return moment.timestamp()

    def _number(self, row: list[str], column: int) -> float:
        text = row[column].strip().replace("−", "-")
        if text.lower() in MISSING:
            return math.nan
        if self._delimiter != ";" and re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
            raise self.error(
                f"the comma in {self.names[column]} {text!r} could mark thousands or decimals. "
                "Save numbers without thousands separators, and with a decimal point."
            )
        try:
            return float(text.replace(",", "."))
        except ValueError:
            raise self.error(f"{self.names[column]} is {text[:40]!r}, which is not a number.") from None

    def _read_lines(self, file: TextIO) -> Iterator[str]:
        while line := file.readline(MAX_LINE_CHARACTERS):
            self._line = line
            self._line_number += 1
            if len(line) == MAX_LINE_CHARACTERS:
                raise self.error(f"over {MAX_LINE_CHARACTERS:,} characters long. Is this a CSV file?")
            yield line

    def _find_header(self) -> tuple[str, list[str]]:
        for _, line in zip(range(MAX_TITLE_LINES), self._lines, strict=False):
            for delimiter in ",;\t":
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
                names = [_column_name(cell) for cell in cells]
                if "time" in names and sum(map(bool, names)) > 1:
                    return delimiter, names
        raise InputError(f"{self.path} has no header with a `time` column. It must be a CSV file in UTF-8.")


@contextmanager
def open_table(path: Path) -> Iterator[Table]:
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        yield Table(path, file)
