"""One number for each stored run."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from rl_sweeps.analysis.comparing.samples import Note, Place, Range, Sample, Scores
from rl_sweeps.analysis.progress import with_progress
from rl_sweeps.analysis.results import LOST, MEASURES, Results
from rl_sweeps.envs.facts import return_range
from rl_sweeps.errors import UserError, did_you_mean
from rl_sweeps.store.plans import Yardstick
from rl_sweeps.stored_settings import as_text, goal_of, variants_code

NAMES = {
    "eval_return": "evaluation return",
    "train_return": "training return",
    "auc": "area under the {curve}curve",
    "steps_to_threshold": "steps to the threshold on the {curve}curve",
}
LOWER_IS_BETTER = ("steps", "steps_to_threshold", "train_seconds", "eval_seconds")
SHARES = {"success_rate": (0.0, 100.0), "perfect_share": (0.0, 1.0)}  # their ranges
WINDOW = 100  # training episodes whose mean must reach a threshold
COLUMNS = ["experiment", "env", "variant", "condition", "label", "setting", "seed", "status"]

Curve = tuple[np.ndarray, np.ndarray]  # steps and returns


def metric_name(metric: str, curve: str = "") -> str:
    return NAMES[metric].format(curve=curve and f"{curve} ") if metric in NAMES else metric


def check_metric(metric: str) -> None:
    if metric not in (*NAMES, *MEASURES):
        hint = did_you_mean(metric, [*NAMES, *MEASURES])
        raise UserError(f"There is no metric {metric}; try {', '.join(NAMES)}.{hint}")


def from_results(
    results: Results,
    metric: str,
    threshold: float | None,
    only_env: str | None = None,
    yardsticks: dict[Place, Yardstick] | None = None,
    metrics: dict[int, str] | None = None,
) -> Scores:
    """Each experiment's curve, horizon and range follow from its own runs, or from its plan.

    `metrics` has the experiments that go by another than `metric`.
    """
    check_metric(metric)
    runs, yardsticks = results.outcomes[[*COLUMNS, *MEASURES]], yardsticks or {}
    samples = samples_of(results)
    scores = Scores(runs[COLUMNS].copy(), [s for s in samples if len(s.rows)], {}, results.contexts)
    scores.commands, scores.folders = results.commands, results.folders
    values = np.full(len(runs), np.nan)
    planned = {experiment: yardstick for (experiment, _), yardstick in yardsticks.items()}
    for number, members in runs.groupby("experiment"):
        if only_env is not None and only_env not in set(members["env"]):
            continue
        experiment = int(str(number))
        own_metric = scores.metrics[experiment] = (metrics or {}).get(experiment, metric)
        periodic = has_periodic_curves(results, members["setting"].unique())
        if plan := planned.get(experiment):
            periodic = plan.periodic
        curve = "periodic evaluation" if periodic else "training"
        scores.names[experiment] = metric_name(own_metric, curve)
        for env, own in members.groupby("env"):
            if only_env not in (None, env):
                continue
            limits: Range | None
            if fixed := yardsticks.get((experiment, str(env))):
                limits, (values[own.index], note) = fixed.limits, by_yardstick(results, own, fixed)
            else:
                limits = _range(results, own, own_metric)
                values[own.index], note = _measured(results, own, own_metric, periodic, threshold)
            if limits:
                scores.ranges[experiment, str(env)] = limits
            if note:
                scores.notes.append(Note(experiment, f"{env}: {note}"))
    scores.runs["score"] = values
    missing = results.unfinished["setting"].map(results.experiments).value_counts()
    for experiment, count in missing.items():
        scores.notes.append(Note(experiment, f"Unfinished or failed runs are left out: {count}."))
    return scores


def has_periodic_curves(results: Results, settings: Iterable[str]) -> bool:
    return all(results.settings[setting].get("schedule.eval_every") for setting in settings)


def by_yardstick(results: Results, runs: pd.DataFrame, fixed: Yardstick) -> tuple[np.ndarray, str]:
    """Each run's score, which no other run affects, and a note. A lost run has the worst."""
    values, note = _measured(
        results, runs, fixed.metric, fixed.periodic, fixed.threshold, fixed.horizon
    )
    return np.where(runs["status"].isin(LOST), fixed.worst, values), note


def _measured(
    results: Results,
    runs: pd.DataFrame,
    metric: str,
    periodic: bool,
    threshold: float | None,
    horizon: int | None = None,
) -> tuple[np.ndarray, str]:
    if metric in MEASURES:
        return runs[metric].to_numpy(float), ""
    is_finished, values = (runs["status"] == "finished").to_numpy(), np.full(len(runs), np.nan)
    finished = runs[is_finished]
    if finished.empty:
        return values, ""
    keys = with_progress(finished[["setting", "seed"]].to_numpy(), "Reading curves")
    curves = [_curve(results, setting, seed, periodic) for setting, seed in keys]
    if metric == "auc":
        values[is_finished], note = _areas(curves, horizon or _shared_steps(finished))
    else:
        goal = goal_of_settings(results, finished["setting"]) if threshold is None else threshold
        longest = horizon or finished["steps"].max()
        values[is_finished], note = _steps_to(goal, curves, longest, periodic)
    return values, note


def range_of_returns(results: Results, setting: str, seed: int) -> Range | None:
    record = results.record(setting, seed)
    return return_range(record["config"]["env"], record["spaces"]["time_limit"])


def samples_of(results: Results) -> list[Sample]:
    """One for each setting, even if it has no runs yet."""
    rows, samples = results.outcomes.groupby("setting").indices, []
    for setting, local in results.local_labels.items():
        own, code = results.settings[setting], variants_code(results.settings[setting])
        conditions = {key: as_text(value) for key, value in own.items() if key not in code}
        experiment, label = results.experiments[setting], results.labels[setting]
        own_rows = rows.get(setting, np.zeros(0, int))
        samples.append(Sample(experiment, label, local, conditions, own_rows, setting))
    return sorted(samples, key=lambda sample: sample.experiment)


def _curve(results: Results, setting: str, seed: int, periodic: bool) -> Curve:
    curves = results.curves(setting, seed, "periodic_" if periodic else "episode_")
    returns = curves["return"]
    return curves["step"], returns.mean(axis=1) if returns.ndim == 2 else returns


def _shared_steps(runs: pd.DataFrame) -> int:
    stopped = runs["stopped_episode"].notna()
    return runs["steps"].max() if stopped.all() else runs.loc[~stopped, "steps"].min()


def _areas(curves: list[Curve], horizon: int) -> tuple[list[float], str]:
    """The curve's mean height. Each return stands for the steps that led up to it."""
    areas = []
    for steps, returns in curves:
        edges = np.concatenate([[0], np.minimum(steps[:-1], horizon), [horizon]])
        areas.append(np.diff(edges) @ returns / horizon if len(steps) else np.nan)
    return areas, f"the area is the mean height over the first {horizon:,} steps."


def _steps_to(
    goal: float, curves: list[Curve], longest: int, periodic: bool
) -> tuple[list[float], str]:
    reached = []
    for steps, returns in curves:
        means = returns if periodic else pd.Series(returns).rolling(WINDOW).mean().to_numpy()
        reached.append(steps[(means >= goal - 1e-9 * abs(goal)) & (steps <= longest)][:1])
    never = sum(len(steps) == 0 for steps in reached)
    note = f"{never} of {len(reached)} runs never reached {goal:g}, and count as {longest:,} steps."
    return [steps[0] if len(steps) else longest for steps in reached], note if never else ""


def goal_of_settings(results: Results, settings: Iterable[str]) -> float:
    """The threshold that these settings, of one environment, share."""
    settings = set(settings)
    envs = (results.descriptions[setting]["config"]["env"] for setting in settings)
    goal, *others = set(map(goal_of, envs))
    if goal is None or others:
        env = results.labels[settings.pop()].env
        raise UserError(f"{env} has no one top score, so give a threshold.")
    return goal


def _range(results: Results, runs: pd.DataFrame, metric: str) -> Range | None:
    if metric in ("steps", "steps_to_threshold"):
        return 0, runs["steps"].max()
    if metric in SHARES:
        return SHARES[metric]
    if metric not in NAMES:
        return None
    firsts = runs.drop_duplicates("setting")[["setting", "seed"]].to_numpy()
    ranges: set[Any] = {range_of_returns(results, setting, seed) for setting, seed in firsts}
    if None in ranges:
        return None
    return min(low for low, _ in ranges), max(high for _, high in ranges)
