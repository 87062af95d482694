"""The scores of whatever `compare` is given: runs, their folder, a DataFrame or a CSV file."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from rl_sweeps.analysis.comparing import score_files
from rl_sweeps.analysis.comparing.planned import NO_STUDIES, Asked, Studies, find_studies
from rl_sweeps.analysis.comparing.samples import Note, Scores
from rl_sweeps.analysis.comparing.score_tables import from_table
from rl_sweeps.analysis.comparing.scores import from_results
from rl_sweeps.analysis.loading import load, no_runs
from rl_sweeps.analysis.results import Results
from rl_sweeps.errors import UserError


def read_scores(data: Any, metric: str, asked: Asked) -> tuple[Scores, Studies]:
    baseline = asked.baseline
    if isinstance(data, str | PathLike):
        path = Path(data).expanduser()
        if path.suffix.lower() in score_files.SUFFIXES and not path.is_dir():
            cells, delimiter = score_files.read_score_file(path)
            scores = from_table(cells, metric, decimal_comma=delimiter != ",")
            return _across(scores, baseline), NO_STUDIES
        data = load(path)
        if data.outcomes.empty:
            raise no_runs(path)
    if isinstance(data, pd.DataFrame):
        return _across(from_table(data, metric), baseline), NO_STUDIES
    if not isinstance(data, Results):
        raise UserError(f"compare takes loaded runs, a DataFrame or a path, not {type(data)}.")
    if data.outcomes.empty:
        raise UserError("There are no runs to compare.")
    if _reaches_across(baseline, [(data.labels[s], data.local_labels[s]) for s in data.labels]):
        data = data.as_one_experiment()
    studies = find_studies(data, asked)
    scores = from_results(data, metric, asked.threshold, None, studies.yardsticks, studies.metrics)
    return scores, studies


def _across(scores: Scores, baseline: str | None) -> Scores:
    """A baseline that is one row of a table, and no variant, serves all its experiments."""
    rows = [sample for sample in scores.samples if str(sample.label) == baseline]
    if len(rows) != len({row.label.env for row in rows}) or not any(r.label.shown for r in rows):
        return scores
    samples = [replace(sample, experiment=1) for sample in scores.samples]
    notes = [Note(None, note.text) for note in scores.notes]
    return Scores(scores.runs.assign(experiment=1), samples, {1: scores.names[1]}, notes=notes)


def _reaches_across(baseline: str | None, labels: list[tuple[Any, Any]]) -> bool:
    """Whether the baseline is a row's whole label, which asks to compare all that is there."""
    return any(str(whole) == baseline != str(local) for whole, local in labels)
