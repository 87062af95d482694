"""One run's files: its result, its work in progress and the claim on it."""

import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock, Timeout

from rl_sweeps.errors import UserError
from rl_sweeps.store.files import DRAFT, read_json, replacing, write_json
from rl_sweeps.store.folders import walk
from rl_sweeps.store.home_paths import without_home
from rl_sweeps.store.records import Unfinished
from rl_sweeps.store.result import CURVES, FILES, RECORD, Result

SEED_FOLDER = re.compile(r"seed-(\d+)")


def safe_name(name: str) -> str:
    """Short, and safe on any file system. A name that had to change gets a hash to stay unique."""
    safe = re.sub(r"[^a-z0-9_]+", "_", name.lower())[:30]
    return safe if safe == name else f"{safe}_{zlib.crc32(name.encode()):08x}"


def setting_folder(env: str, buffer: str, setting: str) -> str:
    return f"{safe_name(env)}-{safe_name(buffer)}-{setting}"


def holds_result(folder: Path, names: list[str]) -> bool:
    """Whole or not. Other tools write a run.json too, so that alone is not enough."""
    if SEED_FOLDER.fullmatch(folder.name):
        return any(name in names for name in FILES)
    return RECORD in names and CURVES in names


def stored_results(top: Path) -> list[Result]:
    """Every result at or below a folder, even if some of its files are damaged or gone."""
    found = sorted(folder for folder, names in walk(top) if holds_result(folder, names))
    return [Result(folder) for folder in found]


@dataclass(frozen=True)
class RunFiles:
    outputs: Path
    setting_folder: str
    seed: int

    def _under(self, top: str) -> Path:
        return self.outputs.joinpath(top, self.setting_folder, f"seed-{self.seed}")

    @property
    def result(self) -> Result:
        return Result(self._under("runs"))

    @property
    def tensorboard(self) -> Path:
        return self._under("tensorboard")

    @property
    def _work(self) -> Path:
        return self.outputs.joinpath("unfinished", f"{self.setting_folder}-seed-{self.seed}")

    @property
    def checkpoint(self) -> Path:
        return self._work / "checkpoint.npz"

    @property
    def log(self) -> Path:
        return self._work / "failure.log"

    @property
    def _lock(self) -> Path:
        return self._work.with_name(self._work.name + ".lock")

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Raises `filelock.Timeout` if a live process has the run. A dead one's lock is void."""
        with FileLock(self._lock, timeout=0):
            self.log.unlink(missing_ok=True)
            for draft in self._work.rglob(f".?*{DRAFT}"):
                draft.unlink()
            yield
        if self.result.exists():
            shutil.rmtree(self._work, ignore_errors=True)
            with suppress(OSError):  # Windows, if another sweep has the file open
                self._lock.unlink()

    def tidy(self) -> None:
        """Remove the work on a stored run, which a kill or a merge of folders may have left."""
        if self._work.exists():
            with suppress(OSError), self.claim():  # a Timeout is an OSError
                pass

    def discard_work(self) -> None:
        shutil.rmtree(self._work, ignore_errors=True)
        self._lock.unlink(missing_ok=True)

    def publish(
        self, record: dict[str, Any], curves: dict[str, Any], weights: dict[str, np.ndarray]
    ) -> None:
        self.result.write(record, curves, weights)

    def report_progress(self, **progress: Any) -> None:
        with suppress(PermissionError):  # on Windows, a viewer may keep it open
            write_json(self._work / "progress.json", progress)

    def progress(self) -> dict[str, Any]:
        try:
            return read_json(self._work / "progress.json")
        except OSError, UserError:
            return {}

    def report_failure(self, cause: str, details: str = "") -> None:
        with suppress(OSError), replacing(self.log) as file:  # a full disk may be the cause
            file.write(f"{cause}\n\n{details}".encode())

    def failure(self) -> str | None:
        try:
            text = self.log.read_text(encoding="utf-8", errors="replace")
        except FileNotFoundError:
            return None
        return without_home(text.partition("\n")[0])

    def unfinished_state(self) -> Unfinished:
        if self._lock.exists():
            try:
                with FileLock(self._lock, timeout=0):
                    pass
            except Timeout:
                return "running"
            except OSError:
                pass  # a read-only folder
        if self.log.exists():
            return "failed"
        return "interrupted" if self._work.exists() else "waiting"
