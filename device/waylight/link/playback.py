"""Playing a log to an autopilot in real time."""

import time
from collections.abc import Iterable, Iterator

from waylight.errors import InputError
from waylight.events import Event, Tick
from waylight.link.serial_link import SerialLink
from waylight.pipeline import Output, Pipeline


def play(events: Iterable[Event], pipeline: Pipeline, link: SerialLink, speed: float = 1.0) -> Iterator[Output]:
    """Send the heading at the link's steady rate, and pass on the answers to scans and frames."""
    began: tuple[float, float] | None = None
    for event in with_ticks(events, link.period_s):
        output = pipeline.step(event)
        if output is None:
            continue
        if not isinstance(event, Tick):
            yield output
            continue
        began_s, log_began_s = began = began or (time.monotonic(), event.time_s)
        due_s = began_s + (event.time_s - log_began_s) / speed
        time.sleep(max(due_s - time.monotonic(), 0))
        if link.hears_armed_vehicle():
            raise InputError(f"The vehicle on {link.device} is armed, and these headings are not its own. Disarm it.")
        link.send(event.time_s - log_began_s, output)


def with_ticks(events: Iterable[Event], period_s: float) -> Iterator[Event]:
    """The events, with a tick at each period from the first, and one after the last."""
    first_s = None
    ticks = 0
    for event in events:
        first_s = event.time_s if first_s is None else first_s
        while first_s + ticks * period_s < event.time_s - 1e-6:
            yield Tick(first_s + ticks * period_s)
            ticks += 1
        if not isinstance(event, Tick):
            yield event
    if first_s is not None:
        yield Tick(first_s + ticks * period_s)
