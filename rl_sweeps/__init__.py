"""Fast, resumable sweeps of off-policy deep reinforcement learning."""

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
    """Do what `python -m rl_sweeps -m` does with these overrides, and return those runs.

    Those of a study are the ones that count as evidence, without its tuning runs.
    """
    # Imported here, so that workers and analysis start without Hydra and pandas.
    from rl_sweeps.config.request import expand
    from rl_sweeps.study.gathering import results_of
    from rl_sweeps.sweeping.execute import execute

    if isinstance(overrides, str):
        raise UserError(f"Give the overrides as a list, such as {overrides.split()}.")
    request = expand(overrides, [config_dir] if config_dir else [])
    if request.is_study:
        from rl_sweeps.study.running import run_study

        return results_of(request, run_study(request))
    return results_of(request, execute(request))
