"""Saving a training run as it goes, so that the same command takes it up again."""

import logging
import shutil
import time
from pathlib import Path
from typing import Any

import numpy as np

from waylight.files import replacing

SAVE_EVERY_S = 20.0

logger = logging.getLogger(__name__)


class Checkpoints:
    """A file for each stage of training. `run` names everything that the result depends on."""

    def __init__(self, out: Path, run: str) -> None:
        self.folder = out.with_name(f".{out.name}.training")
        self._run = run
        self._saved = time.monotonic()

    def restore(self, stage: str, variables: list[Any]) -> int:
        """The number of steps that this stage has already done."""
        if not self._path(stage).is_file():
            return 0
        with np.load(self._path(stage)) as saved:
            for index, variable in enumerate(variables):
                variable.assign(saved[f"arr_{index}"])
            step = int(saved["step"])
        logger.warning("%s: resuming after step %d.", stage, step)
        return step

    def save(self, stage: str, step: int, variables: list[Any], *, last: bool) -> None:
        if last or time.monotonic() - self._saved > SAVE_EVERY_S:
            with replacing(self._path(stage)) as temporary, temporary.open("wb") as file:
                np.savez(file, *(variable.numpy() for variable in variables), step=step)
            self._saved = time.monotonic()

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, stage: str) -> Path:
        return self.folder / f"{self._run}-{stage}.npz"
