"""Fast, resumable sweeps of deep Q-learning."""

import importlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rl_sweeps.errors import RunsFailed, UserError

if TYPE_CHECKING:
    from rl_sweeps.analysis import Results

__all__ = ["RunsFailed", "UserError", "sweep"]


def __getattr__(name: str) -> Any:
    if name == "analysis":
        return importlib.import_module("rl_sweeps.analysis")
    raise AttributeError(f"module 'rl_sweeps' has no attribute {name!r}")


def sweep(overrides: Sequence[str] = (), config_dir: str | Path | None = None) -> "Results":
    """Do what `python -m rl_sweeps -m` does with these overrides, and return those runs."""
    # Imported here, so that workers and analysis start without Hydra and pandas.
    from rl_sweeps.analysis.results import Results
    from rl_sweeps.config.request import expand
    from rl_sweeps.sweeping.execute import execute

    if isinstance(overrides, str):
        raise UserError(f"Give the overrides as a list, such as {overrides.split()}.")
    request = expand(overrides, [config_dir] if config_dir else [])
    jobs = execute(request)
    commands = [(each.description["setting"], request.command) for each, _ in request.settings]
    results = (job.files.result for job in jobs)
    stored = [(result.record(), result) for result in results if result.exists()]
    return Results(stored, {job.files: job.setting.description for job in jobs}, commands)
