"""Successive halving: every variant tries the same values on the same seeds, in three rounds."""

import math

import numpy as np

from rl_sweeps.analysis.sensitivity import Tuning, as_overrides
from rl_sweeps.store.plans import Arm, Plan, Tuned
from rl_sweeps.study.gathering import Runner, Wanted
from rl_sweeps.sweeping.display import say

FIRST_SEED = 1_000_000
SHARES = (0.25, 0.5, 1)  # of the tuning seeds, by the end of each round
FEWEST_SEEDS = 3  # on which a value may be dropped
FINALISTS = 2  # at least


def tuning_seeds(count: int) -> range:
    return range(FIRST_SEED, FIRST_SEED + count)


def _rounds(plan: Plan) -> list[range]:
    assert plan.tuning_seeds
    counts = {max(FEWEST_SEEDS, math.ceil(share * plan.tuning_seeds)) for share in SHARES}
    return [tuning_seeds(min(count, plan.tuning_seeds)) for count in sorted(counts)]


def _wanted(plan: Plan, kept: list[list[int]], seeds: range) -> Wanted:
    """A variant that uses none of the tuned keys has one candidate, and nothing to choose."""
    return {
        arm.candidates[index].setting: seeds
        for arm, own in zip(plan.arms, kept, strict=True)
        for index in own
        if len(arm.candidates) > 1
    }


def _everyone(plan: Plan) -> list[list[int]]:
    return [list(range(len(arm.candidates))) for arm in plan.arms]


def first_round(plan: Plan) -> Wanted:
    return _wanted(plan, _everyone(plan), _rounds(plan)[0])


def tune(plan: Plan, runner: Runner) -> list[Tuned]:
    kept = _everyone(plan)
    scores: list[list[list[float]]] = [[[] for _ in arm.candidates] for arm in plan.arms]
    for seeds in _rounds(plan):
        wanted = _wanted(plan, kept, seeds)
        say(f"Tuning: {len(wanted):,} settings, on {len(seeds):,} seeds.")
        runner.run(plan, wanted)
        for arm, own, own_scores in zip(plan.arms, kept, scores, strict=True):
            if len(arm.candidates) > 1:
                for index in own:
                    own_scores[index] = [
                        runner.scores[arm.candidates[index].setting][s] for s in seeds
                    ]
                own[:] = _better_half(arm, own, own_scores)
    found = [Tuned(scores=own, winner=best[0]) for own, best in zip(scores, kept, strict=True)]
    for tuning in map(Tuning, plan.arms, found, strict=True):
        if len(tuning.arm.candidates) > 1:
            say(f"Tuned {tuning.arm.name} on {tuning.arm.env}: {as_overrides(tuning.chosen)}.")
            for warning in tuning.warnings():
                say(warning)
    return found


def _better_half(arm: Arm, kept: list[int], scores: list[list[float]]) -> list[int]:
    """From the best. In a tie, the value that was listed first is ahead."""
    sign = 1 if arm.yardstick.lower_is_better else -1
    ranked = sorted(kept, key=lambda index: (sign * float(np.mean(scores[index])), index))
    return ranked[: max(FINALISTS, math.ceil(len(kept) / 2))]
