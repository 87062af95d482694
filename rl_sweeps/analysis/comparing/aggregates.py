"""Scores across environments, after Agarwal et al., "Deep Reinforcement Learning at the Edge of
the Statistical Precipice". Each environment weighs the same."""

import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from rl_sweeps.analysis.comparing.samples import Note, Place, Sample
from rl_sweeps.analysis.comparing.scales import Scale
from rl_sweeps.analysis.comparing.statistics import BLOCK, interquartile_mean
from rl_sweeps.analysis.progress import with_progress

RESAMPLES = 2000
LEVELS = np.linspace(0, 1, 51)

# For an experiment and a variant, its normalised scores in each environment.
Strata = dict[tuple[int, str], list[np.ndarray]]


def _mean(*strata: np.ndarray, axis: int = -1) -> np.ndarray:
    return np.mean([stratum.mean(axis=axis) for stratum in strata], axis=0)


def _share_above(*strata: np.ndarray, axis: int = -1) -> np.ndarray:
    return _mean(*(np.less.outer(LEVELS, stratum) for stratum in strata))


def _estimate(strata: list[np.ndarray], statistic: Callable[..., np.ndarray]) -> tuple[Any, ...]:
    """The value and its 95% interval, from resampling the runs within each environment."""
    value = statistic(*strata)
    if min(map(len, strata)) < 2:
        return value, value * np.nan, value * np.nan
    batch = max(1, BLOCK // (np.size(value) * sum(map(len, strata))))
    with warnings.catch_warnings(action="ignore"):  # about runs that all agree
        found = stats.bootstrap(
            strata,
            statistic,
            n_resamples=RESAMPLES,
            batch=batch,
            method="percentile",
            axis=-1,
            rng=0,
        )
    return value, *found.confidence_interval


def stratify(
    samples: list[Sample], runs: pd.DataFrame, scales: dict[Place, Scale]
) -> tuple[Strata, list[Note]]:
    """The variants with one setting in each of several environments, and why others are not."""
    normalised, lost = runs["normalised"].to_numpy(), runs["diverged"].to_numpy()
    strata, notes = {}, []
    for suite in _suites(samples):
        experiment, envs = suite[0].experiment, {sample.label.env for sample in suite}
        by_variant = defaultdict(list)
        for sample in sorted(suite, key=lambda sample: sample.label.env):
            by_variant[sample.label.variant].append(sample)
        for variant, own in by_variant.items():
            unbounded = [s for s in own if lost[s.rows].any() and not scales[s.place].known]
            if lacking := envs - {sample.label.env for sample in own}:
                reason = f"it has no runs on {', '.join(sorted(lacking))}"
            elif len(own) > len(envs):
                reason = "it has several settings in one of them"
            elif unbounded:
                reason = f"it lost runs on {unbounded[0].label.env}, which needs a score range"
            else:
                strata[experiment, variant] = [normalised[sample.rows] for sample in own]
                continue
            notes.append(Note(experiment, f"{variant} has no score across environments: {reason}."))
    return strata, notes


def _suites(samples: list[Sample]) -> list[list[Sample]]:
    """An experiment on several environments, or the same variants tried on each in turn."""
    experiments, in_turn, suites = defaultdict(list), defaultdict(list), []
    for sample in samples:
        experiments[sample.experiment].append(sample)
    for own in experiments.values():
        if len({sample.label.env for sample in own}) > 1:
            suites.append(own)
        else:
            in_turn[frozenset(sample.label.variant for sample in own)].append(own)
    for alike in in_turn.values():
        if 1 < len(alike) == len({own[0].label.env for own in alike}):
            suites.append([sample for own in alike for sample in own])
    return suites


def aggregates(strata: Strata) -> pd.DataFrame:
    rows = []
    for (experiment, variant), own in with_progress(strata.items(), "Aggregating"):
        estimates = *_estimate(own, interquartile_mean), *_estimate(own, _mean)
        rows.append([variant, sum(map(len, own)), *estimates, experiment])
    measures = [name + end for name in ("iqm", "mean") for end in ("", "_low", "_high")]
    return pd.DataFrame(rows, columns=["variant", "n", *measures, "experiment"])


def profiles(strata: Strata) -> pd.DataFrame:
    rows = [
        [variant, *point, experiment]
        for (experiment, variant), own in with_progress(strata.items(), "Profiling")
        for point in zip(LEVELS, *_estimate(own, _share_above), strict=True)
    ]
    columns = ["variant", "level", "share", "share_low", "share_high", "experiment"]
    return pd.DataFrame(rows, columns=columns)
