"""Finds each setting's baseline."""

from collections.abc import Iterator

import pandas as pd

from rl_sweeps.errors import UserError, did_you_mean

USUAL_BASELINES = ("random", "uniform", "per_schaul", "per")


def baselines(runs: pd.DataFrame, baseline: str | None) -> dict[tuple[str, str], str | None]:
    """For each environment and label that is no baseline, the label to compare it with, if any."""
    variants = list(runs["variant"].unique())
    names = [*variants, *runs["label"].unique()]
    if baseline is not None and baseline not in names:
        hint = did_you_mean(baseline, names) or f" There are: {'; '.join(dict.fromkeys(names))}."
        raise UserError(f"No run has the baseline {baseline}.{hint}")
    names_a_row = baseline not in (None, *variants)
    found: dict[tuple[str, str], str | None] = {}
    for env, settings in runs.drop_duplicates(["env", "label"]).groupby("env", sort=False):
        groups = [settings] if names_a_row else _experiments(settings, baseline)
        for group in groups:
            found |= {(str(env), label): other for label, other in _pairs(group, baseline)}
            if len(group) == 1 < len(groups):
                found[str(env), group["label"].iloc[0]] = None
    return found


def _experiments(settings: pd.DataFrame, baseline: str | None) -> list[pd.DataFrame]:
    """Variants on different budgets are different experiments, though a random agent serves all."""
    if settings["variant"].nunique() == 1 or (baseline or _default(settings)) == "random":
        return [settings]
    return [own for _, own in settings.groupby("budget", sort=False)]


def _pairs(settings: pd.DataFrame, baseline: str | None) -> Iterator[tuple[str, str | None]]:
    name = baseline or _default(settings)
    column = "variant" if (settings["variant"] == name).any() else "label"
    offered = settings[settings[column] == name]
    for label, condition in settings.drop(offered.index)[["label", "condition"]].to_numpy():
        # A rule's own parameters add to the condition that it shares with its baseline.
        parts = {"", *condition.split(", ")}
        alike = offered[[set(own.split(", ")) <= parts for own in offered["condition"]]]
        yield label, max((offered if len(offered) < 2 else alike)["label"], key=len, default=None)


def _default(settings: pd.DataFrame) -> str:
    variants = list(settings["variant"].unique())
    if len(variants) == 1:
        return str(settings["label"].iloc[0])
    return next(name for name in (*USUAL_BASELINES, variants[0]) if name in variants)
