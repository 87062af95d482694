"""Expands overrides into each combination that they ask for."""

import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from rl_sweeps.config.collector import ONE_VALUE, Collector
from rl_sweeps.config.composer import Composer, check_hydra_key, is_group, sweep_in
from rl_sweeps.config.grid import (
    Grid,
    Removal,
    check_size,
    combinations,
    parse_grid,
    size,
    tied_values,
    ties,
)
from rl_sweeps.config.request import Request
from rl_sweeps.config.schema import Options
from rl_sweeps.config.seeds import parse_seeds
from rl_sweeps.errors import UserError, concealed, one_line
from rl_sweeps.flatten import flatten
from rl_sweeps.store.home_paths import without_home


def expand(
    overrides: Sequence[str], config_dirs: Sequence[str | Path] = (), multirun: bool = True
) -> Request:
    concealed.clear()
    try:
        return _expand(overrides, config_dirs, multirun)
    except UserError as error:
        if concealed:  # the error, or the one that caused it, may quote a variable's text
            raise UserError(one_line(error)) from None
        raise


def _expand(overrides: Sequence[str], config_dirs: Sequence[str | Path], multirun: bool) -> Request:
    composer = Composer(config_dirs)
    typed = _checked_grid(composer, overrides)
    multirun |= any(key == "hydra.mode" and values == ["MULTIRUN"] for key, values in typed)
    collector, runs = Collector(composer), 0
    for swept, own, seed_values, tied in _plans(composer, typed, multirun):
        seeds = seed_values and parse_seeds(composer, seed_values)
        check_size(runs + size(swept + own) * (len(seeds) if isinstance(seeds, list) else 1))
        for pairs in combinations(swept + own):
            runs += collector.add(pairs[: len(swept)], pairs[len(swept) :], seeds, tied)
            check_size(runs)
    return collector.request(_command(overrides, config_dirs))


def _checked_grid(composer: Composer, overrides: Sequence[str]) -> Grid:
    grid = parse_grid(composer.parser, overrides)
    for key, values in grid:
        check_hydra_key(key)
        is_of_sweep = key in Options.model_fields or re.match(r"hydra|(judge|tune|together)\b", key)
        if len(values) > 1 and is_of_sweep:
            is_list = key in ("together", "tune.keys", "judge.score_range")
            hint = f" Put a list in brackets: '{key}=[A,B]'." if is_list else ""
            raise UserError(f"{key} {ONE_VALUE}{hint}")
        if isinstance(values[0], Removal) and (is_group(key) or key == "hydra"):
            if key != "experiment":
                raise UserError(f"~{key} would leave no {key}. Choose another with {key}=NAME.")
            values[0] = None
    return grid


def _plans(
    composer: Composer, typed: Grid, multirun: bool
) -> Iterator[tuple[Grid, Grid, list[Any] | None, list[list[str]]]]:
    """For each typed choice of files: what they sweep, what else is typed, seeds and tied keys.

    Seeds stay away from Hydra, which would compose each.
    """
    groups = {key: values for key, values in typed if is_group(key)}
    typed_seeds = groups.pop("seed", None)
    keys = [(key, values) for key, values in typed if not is_group(key)]
    for chosen in combinations(list(groups.items())):
        chosen = [pair for pair in chosen if pair != ("experiment", None)]
        files = composer.files(dict(chosen))
        swept = _checked_grid(composer, sweep_in(files))
        several = [key for key, values in typed if len(values) > 1]
        if several and not (multirun or swept):
            raise UserError(
                f"{several[0]} has several values: add -m to sweep them, or write a list as [a,b]."
            )
        given = {"seed", *groups}
        for key, values in keys:  # a mapping replaces only the keys that it holds
            given.update(*(flatten({key: value}) for value in values))
        kept = [(key, values) for key, values in swept if key not in given]
        own = [(group, [option]) for group, option in chosen] + keys
        tied = ties(dict(kept + keys).get("together", [files["together"]])[0])
        for pinned in tied_values(kept + typed, tied):
            if all(pinned.get(group, option) == option for group, option in chosen):
                seeds = typed_seeds or dict(swept).get("seed")
                yield _pin(kept, pinned), _pin(own, pinned), seeds, tied


def _pin(grid: Grid, pinned: dict[str, Any]) -> Grid:
    return [(key, [pinned[key]] if key in pinned else values) for key, values in grid]


def _command(overrides: Sequence[str], config_dirs: Sequence[str | Path]) -> str:
    """Less what says only where and how to run."""
    local = re.compile(rf"\W*(hydra|({'|'.join(Options.model_fields)})\s*=)")
    folders = [word for folder in config_dirs for word in ("--config-dir", str(folder))]
    kept = [override for override in overrides if not local.match(override)]
    return shlex.join(["python", "-m", "rl_sweeps", "-m", *without_home([*folders, *kept])])
