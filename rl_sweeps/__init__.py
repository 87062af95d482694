"""Fast, resumable sweeps of off-policy deep reinforcement learning."""

from collections.abc import Sequence
from pathlib import Path

from rl_sweeps import analysis
from rl_sweeps.errors import RunsFailed, UserError
lazy from rl_sweeps.config.expansion import expand
lazy from rl_sweeps.study.gathering import results_of
lazy from rl_sweeps.study.running import run_study
lazy from rl_sweeps.sweeping.execute import execute

__all__ = ["RunsFailed", "UserError", "analysis", "sweep"]


def sweep(overrides: Sequence[str] = (), config_dir: str | Path | None = None) -> analysis.Results:
    """Do what `python -m rl_sweeps -m` does with these overrides, and return those runs.

    Those of a study are the ones that count as evidence, without its tuning runs.
    """
    if isinstance(overrides, str):
        raise UserError(f"Give the overrides as a list, such as {overrides.split()}.")
    request = expand(overrides, [config_dir] if config_dir else [])
    if request.is_study:
        return results_of(request, run_study(request))
    return results_of(request, execute(request))
