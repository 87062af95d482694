"""The command that removes chosen runs, after showing them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from tabulate import tabulate

from rl_sweeps.analysis.loading import load
from rl_sweeps.analysis.results import KEYS, Results
from rl_sweeps.errors import UserError, did_you_mean
from rl_sweeps.labels import seed_ranges
from rl_sweeps.store.removal import Removal
from rl_sweeps.stored_settings import as_text

MOST_SEEDS = 100_000  # of a range


def forget(folder: Path, where: Sequence[str] = (), older: bool = False, yes: bool = False) -> None:
    if folder.is_file():
        raise UserError(f"{folder} is a packed file. Forget the runs in their folder, and pack it.")
    if not where and not older:
        raise UserError("Choose the runs with --where, such as --where variant=per, or --older.")
    results = load(folder, all_versions=True)
    runs = chosen_runs(results, where)
    if older:
        runs = runs[runs["setting"].isin(results.superseded)]
    if runs.empty:
        raise UserError(f"No run in {folder} is as you chose, so nothing was removed.")
    if (runs["status"] == "running").any():
        raise UserError("Some of those runs are running. Stop their sweep first.")

    removal = Removal(folder, set(zip(runs["setting"], runs["seed"], strict=True)))
    rows = [
        [env, label, setting, status, seed_ranges(own["seed"])]
        for (env, label, setting, status), own in runs.groupby(
            ["env", "label", "setting", "status"], sort=False
        )
    ]
    print(tabulate(rows, ["env", "label", "setting", "status", "seeds"], disable_numparse=True))
    print(f"\nRuns to remove for good, with weights and checkpoints: {len(runs):,}. They are in:")
    print(*(f"  {place}" for place in removal.places), sep="\n")
    if yes or _is_confirmed():
        removal.carry_out()
        print("Removed.")
    else:
        print("Nothing was removed. Answer yes, or add --yes.")


def _is_confirmed() -> bool:
    try:
        return input("Remove them? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False


def chosen_runs(results: Results, where: Sequence[str]) -> pd.DataFrame:
    """Those that meet every KEY=VALUE, finished or not. A key that is repeated takes any of its."""
    frames = results.outcomes, results.unfinished
    runs = [run for frame in frames for run in frame[[*KEYS, "status"]].to_dict("records")]
    facts = [
        results.settings[run["setting"]] | {"experiment": results.experiments[run["setting"]]} | run
        for run in runs
    ]
    known = {str(key) for run in facts for key in run}
    wanted: dict[str, list[str]] = {}
    for condition in where:
        key, equals, value = condition.partition("=")
        if not equals:
            raise UserError(f"--where takes KEY=VALUE, such as variant=per, not {condition}.")
        if key not in known:
            raise UserError(f"Runs have no {key}.{did_you_mean(key, sorted(known))}")
        wanted.setdefault(key, []).extend(_seeds(value) if key == "seed" else _values(value))

    def is_chosen(run: dict[Any, Any]) -> bool:
        return all(key in run and _is_among(run[key], values) for key, values in wanted.items())

    kept = [run for run, own in zip(runs, facts, strict=True) if is_chosen(own)]
    return pd.DataFrame(kept, columns=[*KEYS, "status"])


def _seeds(text: str) -> list[str]:
    """Also as this command prints them, such as 0-7."""
    seeds = _values(text)
    for first, last in re.findall(r"(\d+)-(\d+)", text):
        seeds += map(str, range(int(first), int(last) + 1)[:MOST_SEEDS])
    return seeds


def _values(text: str) -> list[str]:
    """The whole, which may be a label or a list, and what its commas separate."""
    with suppress(yaml.YAMLError):
        return [text, *map(_typed, yaml.load(f"[{text}]", yaml.BaseLoader))]
    return [text]


def _typed(value: Any) -> str:
    return f"[{','.join(map(_typed, value))}]" if isinstance(value, list) else str(value)


def _is_among(value: Any, texts: list[str]) -> bool:
    if isinstance(value, float):  # 1e-3 is 0.001
        return bool((pd.to_numeric(texts, errors="coerce") == value).any())
    return as_text(value) in texts
