"""Which runs sweeps have asked for, so that analysis can tell what is missing."""

import hashlib
import logging
import re
import time
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import Any

from rl_sweeps.store.files import Damaged, read_json, write_json

log = logging.getLogger(__name__)

FOLDER = "requests"
REQUEST_KEYS = ("setting", "config", "folder", "seeds", "command")
# Not what editors, sync tools and macOS leave beside them, such as ._NAME.json and NAME (1).json.
REQUEST_NAME = re.compile(r"\w.*-[0-9a-f]{8}\.json")


def record_request(
    outputs: Path, folder: str, setting: dict[str, Any], seeds: list[int], command: str
) -> None:
    """The name follows from the content, so sweeps and copied folders never overwrite another's."""
    digest = hashlib.sha256(str([sorted(seeds), command]).encode()).hexdigest()[:8]
    path = outputs / FOLDER / f"{folder}-{digest}.json"
    request = setting | {"folder": folder, "seeds": seeds, "command": command}
    if setting["sources"]:  # the time says which version of the user's code is the latest
        request["asked"] = time.time()
    with suppress(FileNotFoundError, Damaged):
        stored = read_json(path, REQUEST_KEYS)
        if not setting["sources"] and stored["seeds"] == seeds:  # some may have been forgotten
            return
    write_json(path, request, durable=True)


def requests_for(outputs: Path, setting_folders: Container[str]) -> list[dict[str, Any]]:
    """Those for these settings. The others are not read."""
    names = sorted(path.name for path in (outputs / FOLDER).glob("*.json"))
    wanted = [name for name in names if name.rpartition("-")[0] in setting_folders]
    return read_requests(outputs / FOLDER, wanted)


def read_requests(folder: Path, names: list[str]) -> list[dict[str, Any]]:
    """The requests among a folder's files."""
    return list(requests_by_file(folder, names).values())


def requests_by_file(folder: Path, names: list[str]) -> dict[Path, dict[str, Any]]:
    if folder.name != FOLDER:
        return {}
    requests = {}
    for name in filter(REQUEST_NAME.fullmatch, names):
        try:
            requests[folder / name] = read_json(folder / name, REQUEST_KEYS)
        except Damaged as damage:
            log.warning(
                f"{damage.path} is damaged, so runs that it asked for may be missing unnoticed. "
                "Copy it again, or delete it."
            )
    return requests
