"""A comparison's rows: one test for listed seeds, and a study's own test for its pairs."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rl_sweeps.analysis.comparing import sequential, statistics
from rl_sweeps.analysis.comparing.equivalence import equivalence_p, interval_is_inside
from rl_sweeps.analysis.comparing.permutation import permutation_p
from rl_sweeps.analysis.comparing.planned import Course, PlannedPair
from rl_sweeps.analysis.comparing.scales import Scale
from rl_sweeps.analysis.intervals import crowded

Row = dict[str, Any]


def fixed_row(
    ours: np.ndarray, theirs: np.ndarray, scale: Scale, effect: float, comparisons: int
) -> Row:
    low, high = statistics.difference_interval(ours, theirs)
    is_equivalent = (
        scale.known  # otherwise nothing limits what an unseen run could do to the mean
        and min(len(ours), len(theirs)) > 1
        and effect > 0
        and interval_is_inside(ours, theirs, effect)
        and equivalence_p(ours, theirs, effect, scale.limits) < statistics.ALPHA
    )
    return _described(ours, theirs, scale, effect, comparisons) | {
        "low": low,
        "high": high,
        "p": permutation_p(ours, theirs, comparisons),
        "is_equivalent": bool(is_equivalent),
    }


def planned_row(pair: PlannedPair, course: Course, scale: Scale) -> Row:
    """`course` has had a look."""
    ours, theirs, design = course.ours, course.theirs, pair.design
    low, high = statistics.difference_interval(
        ours, theirs, design.looks[course.looks - 1].interval
    )
    nominal = sequential.nominal_p(ours, theirs, pair.arm.min_effect, pair.arm.yardstick.limits)
    p = sequential.repeated_p(design, course.looks - 1, float(nominal))
    return _described(ours, theirs, scale, pair.arm.min_effect, design.comparisons) | {
        "low": low,
        "high": high,
        "p": p,
        "p_holm": min(1.0, p * design.comparisons),
        "differs": course.differs,
        "is_equivalent": course.equivalent,
    }


def waiting_row(pair: PlannedPair, ours: np.ndarray, theirs: np.ndarray, scale: Scale) -> Row:
    """A study's pair before its first look."""
    return _described(ours, theirs, scale, pair.arm.min_effect, pair.design.comparisons)


def _described(
    ours: np.ndarray, theirs: np.ndarray, scale: Scale, effect: float, comparisons: int
) -> Row:
    sign = -1 if scale.lower_is_better else 1
    difference = ours.mean() - theirs.mean()
    return {
        "n": len(ours),
        "baseline_n": len(theirs),
        "mean": ours.mean(),
        "baseline_mean": theirs.mean(),
        "iqm": float(statistics.interquartile_mean(ours)),
        "baseline_iqm": float(statistics.interquartile_mean(theirs)),
        "difference": difference,
        "improvement": statistics.probability_of_improvement(sign * ours, sign * theirs),
        "min_effect": effect,
        "seeds_needed": statistics.seeds_needed(ours, theirs, effect, comparisons),
        "crowded": crowded(ours, scale.best) or crowded(theirs, scale.best),
        "range_known": scale.known,
        "is_ahead": sign * difference > 0,
        "is_equivalent": False,
        "differs": False,
    } | dict.fromkeys(("low", "high", "p", "p_holm"), math.nan)


def with_verdicts(rows: pd.DataFrame) -> pd.DataFrame:
    """Each experiment is corrected for its own rows. A study's rows bring their correction."""
    is_fixed = ~rows["planned"].astype(bool)
    p_values = rows["p"].astype(float).where(is_fixed).groupby(rows["experiment"])
    holm = p_values.transform(lambda own: statistics.holm(own.to_numpy()))
    p_holm = holm.where(is_fixed, rows["p_holm"]).astype(float)
    differs = (p_holm < statistics.ALPHA).where(is_fixed, rows["differs"].astype(bool))
    needs_range = differs & rows["needs_range"].astype(bool)
    differs &= ~needs_range
    is_inside = (-rows["min_effect"] < rows["low"]) & (rows["high"] < rows["min_effect"])
    has_no_spread = rows["low"].isna() & (rows["difference"].abs() < rows["min_effect"])
    verdict = np.select(
        [differs & rows["is_ahead"].astype(bool), differs, rows["is_equivalent"].astype(bool)],
        ["better", "worse", "equivalent"],
        "cannot tell",
    )
    small = (verdict != "cannot tell") & (is_inside | has_no_spread)
    return rows.assign(p_holm=p_holm, needs_range=needs_range, verdict=verdict, small=small)
