"""Progress of long work, on standard error."""

import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import track

LOG_EVERY_S = 15.0

Item = TypeVar("Item")


def progress(items: Iterable[Item], label: str, total: int | None = None) -> Iterator[Item]:
    """A bar on a terminal, and an occasional line in a log."""
    console = Console(stderr=True)
    if console.is_terminal:
        yield from track(items, label, total=total, console=console, transient=True)
        return
    logged = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - logged > LOG_EVERY_S:
            console.out(f"{label}: {done}" + (f" of {total}" if total else ""))
            logged = time.monotonic()
        yield item
