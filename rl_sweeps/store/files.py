"""Files that are either whole or absent."""

import os
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from rl_sweeps.errors import UserError
from rl_sweeps.store.strict_json import decode, encode

FORMAT = 1
DRAFT = ".draft"  # ends the name of whatever is still being written
RENAMING_PAUSES = (0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1)  # seconds


class Damaged(UserError):
    """A stored file is gone, or its content is wrong. Trying again would not help."""

    def __init__(self, path: Path, fault: str = "is damaged") -> None:
        super().__init__(path, fault)
        self.path, self.fault = path, fault

    def __str__(self) -> str:
        return f"{self.path} {self.fault}. Copy it again, or repeat its sweep's command."


@contextmanager
def decoding(path: Path) -> Iterator[None]:
    """Around work on bytes that were read already, so that no error can be the disk's."""
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # each decoder has its own
        raise Damaged(path) from error


@contextmanager
def replacing(path: Path, durable: bool = False) -> Iterator[BinaryIO]:
    """Write a file under another name, and rename it when whole. `durable` outlasts a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}{DRAFT}")
    try:
        with draft.open("wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _rename(draft, path)
    finally:
        draft.unlink(missing_ok=True)


def _rename(draft: Path, path: Path) -> None:
    """Windows refuses while another process has either file open, as a reader briefly does."""
    for seconds in RENAMING_PAUSES:
        with suppress(PermissionError):
            draft.replace(path)
            return
        time.sleep(seconds)
    draft.replace(path)


def write_json(path: Path, content: dict[str, Any], durable: bool = False) -> None:
    with replacing(path, durable) as file:
        file.write(encode({"format": FORMAT} | content, indent=1))


def read_json(path: Path, required: Iterable[str] = ()) -> dict[str, Any]:
    text = path.read_bytes()
    with decoding(path):
        content = decode(text)
        content["format"] = int(content["format"])
    check_format(path, content)
    if not all(key in content for key in required):
        raise Damaged(path)
    return content


def check_format(path: Path, content: dict[str, Any]) -> dict[str, Any]:
    if (version := content["format"]) > FORMAT:
        raise UserError(f"{path} is in format {version}, so it needs a newer rl_sweeps.")
    return content
