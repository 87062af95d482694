"""The comparisons that a study planned, and how far each has come."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np

from rl_sweeps.analysis import sensitivity
from rl_sweeps.analysis.comparing import sequential, wording
from rl_sweeps.analysis.comparing.pairing import Pair, pair_up
from rl_sweeps.analysis.comparing.samples import Note, Place, Sample
from rl_sweeps.analysis.comparing.scales import GivenRange
from rl_sweeps.analysis.results import Results
from rl_sweeps.store.plans import Arm, Design, Plan, Yardstick

BySeed = Mapping[int, float]


class Course(NamedTuple):
    """A comparison at its last look."""

    looks: int
    ours: np.ndarray
    theirs: np.ndarray
    differs: bool
    equivalent: bool
    is_over: bool


@dataclass(frozen=True)
class PlannedPair:
    plan: Plan
    design: Design
    arm: Arm
    setting: str
    baseline: str  # its setting

    @property
    def seeds(self) -> range:
        """All that it may come to use."""
        return self.plan.seeds(self.design.looks[-1])

    def course(self, ours: BySeed, theirs: BySeed) -> Course:
        """Seeds count in order, up to the first that is missing. Any past the end are ignored."""
        seeds = list(takewhile(lambda seed: seed in ours and seed in theirs, count(self.seeds[0])))
        first, second = (np.array([[side[seed] for seed in seeds]]) for side in (ours, theirs))
        limits = self.arm.yardstick.limits
        found = sequential.follow(self.design, first, second, self.arm.min_effect, limits)
        looks, differs, equivalent = (values.item() for values in found)
        used = self.design.looks[looks - 1].seeds if looks else 0
        is_over = differs or equivalent or looks == len(self.design.looks)
        return Course(looks, first[0, :used], second[0, :used], differs, equivalent, is_over)

    def repeats(self, other: PlannedPair) -> bool:
        """Whether another plan has judged the same two settings on some of the same seeds."""
        is_same = {self.setting, self.baseline} == {other.setting, other.baseline}
        overlaps = self.seeds[0] in other.seeds or other.seeds[0] in self.seeds
        return is_same and overlaps and self.design.looks[-1].seeds != other.design.looks[-1].seeds


class Asked(NamedTuple):
    """What the caller of `compare` chose. None leaves it to the plan."""

    baseline: str | None
    metric: str | None
    min_effect: float | None
    threshold: float | None
    score_range: GivenRange
    lower_is_better: bool | None


class Studies(NamedTuple):
    plans: list[Plan]  # all that bear on the runs, from the latest
    pairs: list[PlannedPair]  # all of theirs
    followed: list[PlannedPair]  # those that are judged as planned
    yardsticks: dict[Place, Yardstick]  # of those
    metrics: dict[int, str]  # for each studied experiment, unless the caller chose one


NO_STUDIES = Studies([], [], [], {}, {})


def planned_pairs(plan: Plan) -> list[PlannedPair]:
    settings = plan.settings
    if plan.design is None or not settings:
        return []
    return [
        PlannedPair(plan, plan.design, plan.arms[own], settings[own], settings[other])
        for own, other in plan.pairs
    ]


def find_studies(results: Results, asked: Asked) -> Studies:
    """An experiment has one metric, and a pair one verdict. In a clash the latest plan holds."""
    plans, stored = results.plans, set(results.outcomes["setting"])
    pairs = [pair for plan in plans for pair in planned_pairs(plan)]
    followed: dict[tuple[str, str], PlannedPair] = {}
    yardsticks: dict[Place, Yardstick] = {}
    metrics: dict[int, str] = {}
    for pair in pairs:
        if not ({pair.setting, pair.baseline} <= stored and _agrees(asked, pair, results)):
            continue
        experiment, yardstick = results.experiments[pair.setting], pair.arm.yardstick
        place = experiment, results.labels[pair.setting].env
        if (
            results.experiments[pair.baseline] == experiment
            and metrics.setdefault(experiment, yardstick.metric) == yardstick.metric
            and yardsticks.setdefault(place, yardstick) == yardstick
        ):
            followed.setdefault((pair.setting, pair.baseline), pair)
    for pair in pairs:
        if asked.metric is None and pair.setting in stored:
            metrics.setdefault(results.experiments[pair.setting], pair.arm.yardstick.metric)
    return Studies(plans, pairs, list(followed.values()), yardsticks, metrics)


def _agrees(asked: Asked, pair: PlannedPair, results: Results) -> bool:
    label, yardstick = results.labels[pair.baseline], pair.arm.yardstick
    names = pair.plan.baseline, label.variant, str(label), str(results.local_labels[pair.baseline])
    limits: Any = asked.score_range
    if isinstance(limits, dict):
        limits = limits.get(label.env)
    return (
        asked.baseline in (None, *names)
        and asked.metric in (None, yardstick.metric)
        and asked.min_effect in (None, pair.arm.min_effect)
        and asked.threshold in (None, yardstick.threshold)
        and asked.lower_is_better in (None, yardstick.lower_is_better)
        and (limits is None or np.array_equal(limits, yardstick.limits))
    )


def pair_as_planned(
    samples: list[Sample], baseline: str | None, studies: Studies
) -> tuple[list[Pair], list[Sample]]:
    """As `pair_up`, but a study's settings keep the baselines that it gave them."""
    matches, alone = pair_up(samples, baseline)
    by_setting = {sample.setting: sample for sample in samples}
    planned = [
        (by_setting[pair.setting], by_setting[pair.baseline])
        for pair in studies.followed
        if pair.setting in by_setting and pair.baseline in by_setting
    ]
    studied = {sample for pair in planned for sample in pair}
    matches = planned + [pair for pair in matches if pair[0] not in studied]
    order = {sample: rank for rank, sample in enumerate(samples)}
    if planned:
        matches.sort(key=lambda pair: order[pair[0]])
    return matches, [sample for sample in alone if sample not in studied]


def study_notes(samples: list[Sample], studies: Studies) -> list[Note]:
    experiments = {sample.setting: sample.experiment for sample in samples}
    judged = {(pair.setting, pair.baseline) for pair in studies.followed}
    notes = [
        Note(experiments[pair.setting], wording.not_as_planned(pair.arm.yardstick.metric))
        for pair in studies.pairs
        if (pair.setting, pair.baseline) not in judged
        and experiments.keys() >= {pair.setting, pair.baseline}
    ]
    for tuning in sensitivity.tunings(studies.plans, experiments):
        notes += [Note(experiments[tuning.setting], text) for text in tuning.warnings()]
    return list(dict.fromkeys(notes))
