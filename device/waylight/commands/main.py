"""The entry point: runs a command, and turns bad input into one message and exit status 2."""

import logging
import os
import signal
import sys
from typing import NoReturn

from cyclopts import App, CycloptsError, Parameter

from waylight.commands.table import COMMANDS, EXTRAS, GROUPS
from waylight.errors import InputError

BAD_INPUT = 2


def build_app() -> App:
    app = App(
        name="waylight",
        help="True heading from the polarized sky, and the bearing to a goal from one camera.",
        default_parameter=Parameter(negative=()),
    )
    groups = {"": app}
    for words, summary in GROUPS.items():
        parent, _, name = words.rpartition(" ")
        groups[words] = App(name=name, help=summary)
        groups[parent].command(groups[words])
    for words, (target, summary) in COMMANDS.items():
        parent, _, name = words.rpartition(" ")
        groups[parent].command(target, name=name, help=summary)
    return app


def main() -> None:
    # Our matrices are small: more threads only spin, and take the core that another job needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    notices = logging.StreamHandler()
    notices.addFilter(lambda record: record.name.startswith("waylight"))
    logging.basicConfig(format="waylight: %(message)s", handlers=[notices])
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that temporary files are removed
    try:
        build_app()(exit_on_error=False, print_error=False)
    except (InputError, CycloptsError) as error:
        _refuse(str(error))
    except OSError as error:
        _refuse(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except ModuleNotFoundError as error:
        if error.name not in EXTRAS:
            raise
        extra = EXTRAS[error.name]
        _refuse(f"this command needs the `{extra}` extra. In the Waylight checkout, run: pip install '.[{extra}]'")


def _refuse(message: str) -> NoReturn:
    print(f"waylight: {message}", file=sys.stderr)
    sys.exit(BAD_INPUT)
