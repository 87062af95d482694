"""Compares each variant with a baseline."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from rl_sweeps.analysis.comparing import advice, aggregates, rows, wording
from rl_sweeps.analysis.comparing.inputs import read_scores
from rl_sweeps.analysis.comparing.pairing import Pair
from rl_sweeps.analysis.comparing.planned import (
    Asked,
    Course,
    PlannedPair,
    Studies,
    pair_as_planned,
    study_notes,
)
from rl_sweeps.analysis.comparing.samples import Note, Place, Sample, Scores
from rl_sweeps.analysis.comparing.scales import GivenRange, Scale, put_on_scales
from rl_sweeps.analysis.comparing.scores import LOWER_IS_BETTER, metric_name
from rl_sweeps.analysis.progress import with_progress
from rl_sweeps.analysis.results import Results
from rl_sweeps.errors import UserError

COLUMNS = [
    *("env", "variant", "label", "baseline", "n", "baseline_n", "mean", "baseline_mean"),
    *("iqm", "baseline_iqm", "difference", "low", "high", "improvement", "p", "min_effect"),
    *("seeds_needed", "crowded", "p_holm", "verdict", "needs_range", "experiment", "context"),
    *("condition", "baseline_variant", "baseline_condition"),
    *("small", "range_known", "planned", "unfinished", "seeds_added", "settle"),
]
DEFAULT_METRIC = "eval_return"


@dataclass(repr=False)
class Comparison:
    metric: str  # in words
    scores: Scores
    scales: dict[Place, Scale]
    matches: list[Pair]
    strata: aggregates.Strata
    asked: Asked
    studies: Studies

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row per run, with the score that it counts as."""
        runs = self.scores.runs.dropna(subset="score")
        return runs[runs["experiment"].isin(self.scores.names)]

    @property
    def notes(self) -> list[str]:
        unused = [wording.unused_runs(len(self.unused_rows))] if len(self.unused_rows) else []
        return [*(note.text for note in self.scores.notes), *unused]

    @cached_property
    def unused_rows(self) -> list[int]:
        """The runs that no verdict uses, since a study's seeds end elsewhere."""
        if not self._planned:
            return []
        used: set[int] = set()
        seeds = self.scores.runs["seed"].to_numpy()
        for match, count in zip(self.matches, self.pairs["n"], strict=True):
            runs = np.concatenate([sample.rows for sample in match])
            planned = self._planned.get(_settings(match))
            if planned and self._course(*match, planned).looks:
                runs = runs[np.isin(seeds[runs], planned.seeds[:count])]
            used.update(runs)
        return sorted({row for match in self.matches for own in match for row in own.rows} - used)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row per setting and its baseline. Each experiment is corrected for its own rows."""
        fixed = [pair for pair in self.matches if _settings(pair) not in self._planned]
        counts = Counter(own.experiment for own, _ in fixed)
        matches = with_progress(self.matches, "Comparing")
        found = [self._row(own, other, counts[own.experiment]) for own, other in matches]
        working = ["is_ahead", "is_equivalent", "differs"]
        pairs = rows.with_verdicts(pd.DataFrame(found, columns=[*COLUMNS, *working]))[COLUMNS]
        is_open = (pairs["verdict"] == "cannot tell") & ~pairs["needs_range"]
        pairs["settle"] = [
            self._settling_command(*match, row) if is_open[index] else ""
            for index, (match, row) in enumerate(zip(self.matches, found, strict=True))
        ]
        return pairs

    @cached_property
    def aggregates(self) -> pd.DataFrame:
        """A row per variant: its normalised scores across environments, if there are several."""
        return aggregates.aggregates(self.strata)

    @cached_property
    def profiles(self) -> pd.DataFrame:
        """For each of those variants, the share of runs above each normalised score."""
        return aggregates.profiles(self.strata)

    @property
    def verdicts(self) -> list[str]:
        return [wording.verdict(pair) for pair in self.pairs.to_dict("records")]

    @cached_property
    def experiments(self) -> dict[int, Comparison]:
        """Each experiment's part of this comparison."""
        if len(self.scores.names) == 1:
            return dict.fromkeys(self.scores.names, self)
        return {number: self._part(number) for number in self.scores.names}

    @property
    def heading(self) -> str:
        """The environments, each with what sets these runs apart from others on it."""
        places = dict.fromkeys(sample.place for sample in self.scores.samples)
        return ", ".join(wording.place(p[1], self.scores.contexts.get(p, "")) for p in places)

    def __repr__(self) -> str:
        blocks = []
        for number, part in self.experiments.items():
            if len(self.experiments) > 1:
                blocks.append(f"Experiment {number}: {part.heading}".removesuffix(": "))
            blocks += wording.text_blocks(part.metric, part.pairs, part.aggregates, part.notes)
        every = pd.concat(part.pairs for part in self.experiments.values())
        return "\n\n".join([*blocks, "\n".join(wording.legend(every)).replace(". ", ".\n")])

    def _part(self, number: int) -> Comparison:
        scores = replace(
            self.scores,
            samples=[sample for sample in self.scores.samples if sample.experiment == number],
            names={number: self.scores.names[number]},
            notes=[note for note in self.scores.notes if note.experiment in (number, None)],
        )
        return replace(
            self,
            metric=scores.names[number],
            scores=scores,
            matches=[pair for pair in self.matches if pair[0].experiment == number],
            strata={key: own for key, own in self.strata.items() if key[0] == number},
        )

    def _row(self, own: Sample, other: Sample, comparisons: int) -> rows.Row:
        names = {
            "experiment": own.experiment,
            "env": own.label.env,
            "context": self.scores.contexts.get(own.place, ""),
            "variant": own.label.variant,
            "condition": own.local.condition,
            "label": str(own.label),
            "baseline_variant": other.label.variant,
            "baseline_condition": other.local.condition,
            "baseline": str(other.label),
        }
        if planned := self._planned.get(_settings((own, other))):
            return names | self._planned_row(own, other, planned)
        values, lost = self._columns
        scale = self.scales[own.place]
        effect = self.asked.min_effect or abs(scale.best - scale.worst) / 10
        row = rows.fixed_row(values[own.rows], values[other.rows], scale, effect, comparisons)
        leader = own if row["is_ahead"] else other
        # With no known worst score, a lost run could undo any lead.
        row["needs_range"] = not scale.known and lost[leader.rows].any()
        row["seeds_added"] = any(map(self._has_added_seeds, (own, other)))
        return names | row | {"planned": False, "unfinished": False}

    def _planned_row(self, own: Sample, other: Sample, planned: PlannedPair) -> rows.Row:
        course, scale = self._course(own, other, planned), self.scales[own.place]
        if course.looks:
            row = rows.planned_row(planned, course, scale)
        else:
            ours, theirs = self._as_in_a_study(own), self._as_in_a_study(other)
            row = rows.waiting_row(planned, ours, theirs, scale)
        row["seeds_added"] = any(map(planned.repeats, self.studies.pairs))
        return row | {"planned": True, "unfinished": not course.is_over, "needs_range": False}

    def _course(self, own: Sample, other: Sample, planned: PlannedPair) -> Course:
        seeds = self.scores.runs["seed"].to_numpy()
        sides = (
            dict(zip(seeds[s.rows], self._as_in_a_study(s), strict=True)) for s in (own, other)
        )
        return planned.course(*sides)

    def _as_in_a_study(self, sample: Sample) -> np.ndarray:
        """Its scores, with the worst of the planned range for a lost run."""
        values, lost = (column[sample.rows] for column in self._columns)
        return np.where(lost, self.scales[sample.place].worst, values)

    def _has_added_seeds(self, sample: Sample) -> bool:
        commands = self.scores.commands.get(sample.setting, [])
        return sample.setting in self._studied or advice.seeds_were_added(commands)

    def _settling_command(self, own: Sample, other: Sample, row: rows.Row) -> str:
        """A study on seeds that nobody has looked at, unless one is under way."""
        ours, theirs = (self.scores.commands.get(sample.setting, []) for sample in (own, other))
        if not (ours and theirs):
            return ""
        folder = self.scores.folders.get(own.setting)
        judge: dict[str, Any] = {"first_seed": self._unused_seeds[own.experiment]}
        if planned := self._planned.get(_settings((own, other))):
            if row["unfinished"]:
                return advice.in_folder(planned.plan.command, folder)
            ours = theirs = [planned.plan.command]
            judge["max_seeds"] = advice.more_seeds(planned)
        else:
            judge = advice.judge_keys(self.asked, own.label.env) | judge
            metric = self.scores.metrics[own.experiment]
            if self._studied.intersection(_settings((own, other))):
                judge = advice.without_a_plan(metric) | judge
            elif any(map(advice.may_set_the_judge, ours)):
                judge = advice.usual_question(metric) | judge
        return advice.in_folder(advice.study_command(ours, theirs, judge), folder)

    @cached_property
    def _columns(self) -> tuple[np.ndarray, np.ndarray]:
        return self.scores.runs["score"].to_numpy(), self.scores.runs["diverged"].to_numpy()

    @cached_property
    def _unused_seeds(self) -> dict[Any, int]:
        return (self.scores.runs.groupby("experiment")["seed"].max() + 1).to_dict()

    @cached_property
    def _planned(self) -> dict[tuple[str, str], PlannedPair]:
        return {(pair.setting, pair.baseline): pair for pair in self.studies.followed}

    @cached_property
    def _studied(self) -> set[str]:
        return {name for pair in self.studies.pairs for name in (pair.setting, pair.baseline)}


def _settings(pair: Pair) -> tuple[str, str]:
    return pair[0].setting, pair[1].setting


def compare(
    data: Results | pd.DataFrame | str | PathLike[str],
    baseline: str | None = None,
    metric: str | None = None,
    *,
    min_effect: float | None = None,
    threshold: float | None = None,
    score_range: GivenRange = None,
    lower_is_better: bool | None = None,
) -> Comparison:
    """Runs count as independent. A DataFrame or CSV file needs `variant` and the metric.

    A study is judged as it was planned, unless an argument asks for something else. Other runs
    are compared by `eval_return`, unless `metric` is given.
    """
    if min_effect is not None and not 0 < min_effect < math.inf:
        raise UserError(f"min_effect must be a positive number, not {min_effect}.")
    asked = Asked(baseline, metric, min_effect, threshold, score_range, lower_is_better)
    metric = metric or DEFAULT_METRIC
    scores, studies = read_scores(data, metric, asked)
    names = set(scores.names.values())
    name = names.pop() if len(names) == 1 else metric_name(metric)
    if lower_is_better is None and metric in LOWER_IS_BETTER:
        lower_is_better = True
    if scores.runs["score"].isna().all():
        raise UserError(f"No run has a value for the {name}.")
    scales = put_on_scales(scores, score_range, lower_is_better)

    has_score = scores.runs["score"].notna().to_numpy()
    scored = (
        replace(sample, rows=sample.rows[has_score[sample.rows]]) for sample in scores.samples
    )
    samples = [sample for sample in scored if len(sample.rows)]
    matches, alone = pair_as_planned(samples, baseline, studies)
    strata, notes = aggregates.stratify(samples, scores.runs, scales)
    scores.notes += notes + study_notes(samples, studies)
    for experiment in dict.fromkeys(sample.experiment for sample in alone):
        labels = [sample.label for sample in alone if sample.experiment == experiment]
        scores.notes.append(Note(experiment, wording.without_baseline(labels)))
    return Comparison(name, scores, scales, matches, strata, asked, studies)
