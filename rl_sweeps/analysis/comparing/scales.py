"""What each run counts as: a lost one as the worst score, and all on a scale from 0 to 1."""

import math
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from rl_sweeps.analysis.comparing.samples import Note, Place, Range, Scores, by_place
from rl_sweeps.analysis.comparing.scores import LOWER_IS_BETTER
from rl_sweeps.analysis.results import LOST
from rl_sweeps.errors import UserError, did_you_mean

GivenRange = Range | dict[str, Range] | None


class Scale(NamedTuple):
    worst: float
    best: float
    known: bool  # otherwise it is that of the runs, and a lost run may deserve less
    lower_is_better: bool

    @property
    def limits(self) -> Range:
        return min(self.worst, self.best), max(self.worst, self.best)


def put_on_scales(
    scores: Scores, score_range: GivenRange, lower_is_better: bool | None
) -> dict[Place, Scale]:
    """Adds `diverged` and `normalised` to the runs, and a note on each liberty that it takes."""
    runs = scores.runs
    _check(score_range, list(runs["env"].unique()))
    statuses, lost = runs["status"].to_numpy(), runs["status"].isin(LOST).to_numpy()
    values = np.where(lost, np.nan, runs["score"])
    normalised, scales = np.full(len(runs), np.nan), {}
    for (experiment, env), samples in by_place(scores.samples).items():
        rows = np.concatenate([sample.rows for sample in samples])
        seen = values[rows][~np.isnan(values[rows])].tolist()
        given = score_range.get(env) if isinstance(score_range, dict) else score_range
        known = scores.ranges.get((experiment, env)) if given is None else tuple(given)
        low, high = known or (min(seen, default=math.nan), max(seen, default=math.nan))
        is_cost = lower_is_better
        if is_cost is None:
            is_cost = scores.metrics.get(experiment) in LOWER_IS_BETTER
        worst, best = (high, low) if is_cost else (low, high)
        # A real score may lie outside the range, and a lost run must not beat it.
        floor = max([worst, *seen]) if is_cost else min([worst, *seen])
        values[rows[lost[rows]]] = floor
        normalised[rows] = (values[rows] - worst) / ((best - worst) or 1)
        scales[experiment, env] = Scale(worst, best, known is not None, is_cost)

        remarks = []
        if not known and seen:
            remarks.append(f"the range is taken from these runs, as {low:g} to {high:g}.")
        outside = sum(not low <= value <= high for value in seen)
        if outside and given is not None:
            remarks.append(f"scores lie outside the given range: {outside} of {len(rows)}.")
        for status, count in Counter(statuses[rows]).items():
            if status in LOST:
                counted = "have no score" if math.isnan(floor) else f"count as {floor:g}"
                remarks.append(f"{status} runs {counted}: {count} of {len(rows)}.")
        if absent := np.isnan(values[rows]).sum():
            remarks.append(f"runs with no score are left out: {absent} of {len(rows)}.")
        scores.notes += [Note(experiment, f"{env or 'Scores'}: {text}") for text in remarks]
    scores.runs = runs.assign(score=values, diverged=lost, normalised=normalised)
    return scales


def _check(score_range: Any, envs: list[str]) -> None:
    ranges = score_range if isinstance(score_range, dict) else {envs[0]: score_range}
    for env, limits in ranges.items():
        if env not in envs:
            raise UserError(f"score_range names {env}, which has no runs.{did_you_mean(env, envs)}")
        if limits is None:
            continue
        if np.shape(limits) != (2,) or not -math.inf < limits[0] < limits[1] < math.inf:
            raise UserError(f"score_range must be (lowest, highest), not {limits}.")
