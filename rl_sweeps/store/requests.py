"""Which runs sweeps have asked for, so that analysis can tell what is missing."""

import hashlib
from pathlib import Path
from typing import Any

from rl_sweeps.store.files import read_json, write_json
from rl_sweeps.store.runs import RunFiles


def record_request(
    outputs: Path, folder: str, setting: dict[str, Any], seeds: list[int], command: str
) -> None:
    """The name follows from the content, so sweeps and copied folders never overwrite another's."""
    digest = hashlib.sha256(str(sorted(seeds)).encode()).hexdigest()[:8]
    path = outputs / "requests" / f"{folder}-{digest}.json"
    if not path.exists():
        write_json(
            path, setting | {"folder": folder, "seeds": seeds, "command": command}, durable=True
        )


def read_requests(outputs: Path) -> tuple[dict[RunFiles, dict[str, Any]], list[tuple[str, str]]]:
    """What was asked for at or below `outputs`: each run's setting, and the settings' commands."""
    requests = {path: read_json(path) for path in sorted(outputs.glob("**/requests/*.json"))}
    runs = {
        RunFiles(path.parents[1], request["folder"], seed): request
        for path, request in requests.items()
        for seed in request["seeds"]
    }
    return runs, [(request["setting"], request["command"]) for request in requests.values()]
