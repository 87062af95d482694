"""A stored run's three files, and whether they are whole."""

import io
import os
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from rl_sweeps.store.files import DRAFT, Damaged, decoding, read_json, replacing, write_json
from rl_sweeps.store.records import RECORD_KEYS, with_finite_summary

RECORD, CURVES, WEIGHTS = FILES = "run.json", "curves.npz", "weights.safetensors"
# The files' sizes and times when they were last found whole, which spares reading them again.
CHECKED = ".checked"


@dataclass(frozen=True)
class Result:
    """A stored run, wherever its folder has been moved to.

    A file that is missing or has wrong content raises `Damaged`. One that cannot be read just now
    raises its `OSError`, so that a good result is never taken for one to replace.
    """

    path: Path

    def exists(self) -> bool:
        """Whether all of it is there and whole."""
        stamp = self._stamp()
        if stamp is None:
            return False
        if stamp == self._checked_stamp():
            return True
        try:
            record = self.record()
            self.check_curves(record)
            if "checksums" not in record:
                self.curves()  # each array has a checksum in the ZIP file
            self.check_weights(record)
        except Damaged:
            return False
        with suppress(OSError):  # a read-only folder is checked each time
            (self.path / CHECKED).write_bytes(stamp)
        return True

    def record(self) -> dict[str, Any]:
        with self._reading(RECORD) as path:
            record = read_json(path, RECORD_KEYS)
            with decoding(path):
                return with_finite_summary(record)

    def curves(self, prefix: str = "") -> dict[str, np.ndarray]:
        with self._content(CURVES) as data, np.load(io.BytesIO(data), allow_pickle=False) as arrays:
            return {n.removeprefix(prefix): arrays[n] for n in arrays if n.startswith(prefix)}

    def weights(self) -> dict[str, np.ndarray]:
        record = self.record()
        with self._content(WEIGHTS, record) as data:
            return safetensors.numpy.load(data)

    def check_curves(self, record: dict[str, Any]) -> None:
        """Unpacks nothing. Without the record's checksum, it finds only a file that was cut."""
        with self._content(CURVES, record) as data:
            if not zipfile.is_zipfile(io.BytesIO(data)):
                raise ValueError("the ZIP file has no end")

    def check_weights(self, record: dict[str, Any]) -> None:
        """They can be large, so they are read only if the files changed since the last check."""
        checked = self._checked_stamp()
        if checked is None or checked != self._stamp():
            with self._content(WEIGHTS, record) as data:
                safetensors.deserialize(data)

    def write(
        self, record: dict[str, Any], curves: dict[str, Any], weights: dict[str, np.ndarray]
    ) -> None:
        """One rename makes a new result appear. A mended one keeps the other files beside it."""
        mending = self.path.exists()
        final = self.path.resolve() if mending else self.path
        draft = final.with_name(f".{final.name}{DRAFT}")  # a link may lead to another disk
        shutil.rmtree(draft, ignore_errors=True)

        compressed = io.BytesIO()
        np.savez_compressed(compressed, **curves)
        contents = {CURVES: compressed.getvalue(), WEIGHTS: safetensors.numpy.save(weights)}
        for name, data in contents.items():
            with replacing(draft / name, durable=True) as file:
                file.write(data)
        checksums = {name: zlib.crc32(data) for name, data in contents.items()}
        record = with_finite_summary(record) | {"checksums": checksums}
        write_json(draft / RECORD, record, durable=True)

        if mending:
            for name in FILES:  # the record goes first, so that a mix of old and new is damaged
                (draft / name).replace(final / name)
            shutil.rmtree(draft, ignore_errors=True)
        else:
            draft.rename(final)

    # These two run for every stored run of every sweep, where pathlib would double their time.
    def _stamp(self) -> bytes | None:
        try:
            stats = [os.stat(f"{self.path}/{name}") for name in FILES]  # noqa: PTH116
        except FileNotFoundError, NotADirectoryError:
            return None
        return str([(s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats]).encode()

    def _checked_stamp(self) -> bytes | None:
        try:
            with open(f"{self.path}/{CHECKED}", "rb", buffering=0) as file:  # noqa: PTH123
                return file.read()
        except OSError:
            return None

    @contextmanager
    def _content(self, name: str, record: dict[str, Any] | None = None) -> Iterator[bytes]:
        """A file's bytes, to decode. They must match the record's checksum, if it has one."""
        with self._reading(name) as path:
            data = path.read_bytes()
            with decoding(path):
                checksums = (record or {}).get("checksums")
                if checksums and checksums[name] != zlib.crc32(data):
                    raise ValueError("it does not match the checksum in the record")
                yield data

    @contextmanager
    def _reading(self, name: str) -> Iterator[Path]:
        try:
            yield self.path / name
        except FileNotFoundError:
            raise Damaged(self.path / name, "is missing") from None
        except Damaged:
            with suppress(OSError):  # a failing disk changes content and leaves the times alone
                (self.path / CHECKED).unlink()
            raise
