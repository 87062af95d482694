"""Table 1, for any runs: a row per setting, as means over its seeds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from rl_sweeps.analysis.intervals import CROWDED, CROWDED_SHARE, at_top, t_margin
from rl_sweeps.analysis.loading import Source, as_results
from rl_sweeps.analysis.naming import Names, Naming, as_list
from rl_sweeps.analysis.published import MEASURES as PUBLISHED
from rl_sweeps.analysis.published import published_values
from rl_sweeps.analysis.results import LOST, MEASURES, Results
from rl_sweeps.errors import UserError, did_you_mean
lazy from rl_sweeps.analysis.comparing.comparison import compare
lazy from rl_sweeps.analysis.tables import verdict_columns

SCORES = ("train_return", "eval_return", "success_rate")
FROM_CURVES = ("auc", "steps_to_threshold")
COUNTS = ("n", *LOST, "unfinished")
OTHERS = ("perfect_percent", "train_minutes", "eval_minutes", "total_minutes")
CHOOSABLE = (*COUNTS, *MEASURES, *FROM_CURVES, *OTHERS, *(f"paper_{name}" for name in PUBLISHED))
# A table keeps these whatever its columns, so that no row is nameless and no run is hidden.
FIRST, LAST = ("env", "variant", "condition", *COUNTS), ("crowded", "setting", "experiment")


class Summary(NamedTuple):
    rows: pd.DataFrame
    notes: list[str]  # that belong under them


def table(
    results: Source,
    metric: str | None = None,
    *,
    columns: Sequence[str] | None = None,
    names: Names = None,
    order: Sequence[str] | None = None,
    **comparing: Any,
) -> pd.DataFrame:
    """Means over the `n` finished runs. Each `*_margin` is half of a 95% interval's width.

    A `metric`, or another keyword of `compare`, adds each row's verdict on that metric. A study's
    rows then have only the seeds that it judged.
    """
    return summarise(as_results(results), metric, columns, names, order, **comparing).rows


def summarise(
    results: Results,
    metric: str | None = None,
    columns: Sequence[str] | None = None,
    names: Names = None,
    order: Sequence[str] | None = None,
    **comparing: Any,
) -> Summary:
    naming, chosen = Naming(names, order), as_list(columns)
    naming.check(results, CHOOSABLE)
    if comparing and metric is None:
        metric = results.usual_metric
    if metric and metric not in chosen:
        chosen.append(metric)
    for name in chosen:
        if name not in CHOOSABLE:
            hint = did_you_mean(name, CHOOSABLE) or f" There are: {', '.join(CHOOSABLE)}."
            raise UserError(f"A table has no column {name}.{hint}")

    runs = results.outcomes[["setting", "status", "cause", *MEASURES]].copy()
    wanted = chosen or [results.usual_metric]
    for name in set(wanted).intersection(FROM_CURVES):
        runs[name] = results.curve_scores(name, comparing.get("threshold"))
    if metric:
        comparison = compare(results, metric=metric, **comparing)
        runs = runs.drop(index=comparison.unused_rows)
    rows, notes = _means(results, runs, [*SCORES, *(name for name in wanted if name in runs)]), []
    if chosen:
        kept = [*FIRST, *(own for name in chosen for own in (name, f"{name}_margin")), *LAST]
        rows = rows.filter(list(dict.fromkeys(kept)))
    if metric:
        rows = verdict_columns.with_verdicts(rows, comparison, naming)
        notes = verdict_columns.verdict_notes(comparison)
    rows = naming.arranged(rows).reset_index(drop=True)
    if naming.names:
        labels = [naming.label(results.labels[setting]) for setting in rows["setting"]]
        rows[["env", "variant", "condition"]] = [(x.env, x.variant, x.condition) for x in labels]
    return Summary(rows, [*notes, *_caveats(results, runs, rows)])


def _means(results: Results, runs: pd.DataFrame, with_margin: list[str]) -> pd.DataFrame:
    labels = results.labels
    # Experiments stay together, and within one the labels' order holds.
    settings = sorted(labels, key=lambda s: (labels[s].env, results.experiments[s]))
    names = [(labels[s].env, labels[s].variant, labels[s].condition) for s in settings]
    rows = pd.DataFrame(names, settings, ["env", "variant", "condition"])

    def counts(runs: pd.DataFrame) -> pd.Series:
        return runs["setting"].value_counts().reindex(settings, fill_value=0)

    finished = runs[runs["status"] == "finished"]
    rows["n"] = counts(finished)
    for status in LOST:
        rows[status] = counts(runs[runs["status"] == status])
    rows["unfinished"] = counts(results.unfinished)

    by_setting = finished.groupby("setting")
    for name in with_margin:
        values = by_setting[name]
        rows[name] = values.mean()
        margins = t_margin(values.std(), values.count())
        rows[f"{name}_margin"] = margins.where(values.min() < values.max())
    rows["perfect_percent"] = 100 * by_setting["perfect_share"].mean()
    rows["train_minutes"] = by_setting["train_seconds"].mean() / 60
    rows["eval_minutes"] = by_setting["eval_seconds"].mean() / 60
    rows["total_minutes"] = rows["train_minutes"] + rows["eval_minutes"]

    tops = pd.Series({s: results.settings[s].get("env.top_score") for s in settings}, dtype=float)
    on_top = counts(finished[at_top(finished["eval_return"], tops[finished["setting"]])])
    rows["crowded"] = (rows["n"] > 1) & (on_top / rows["n"] >= CROWDED_SHARE)
    rows["setting"] = settings
    rows["experiment"] = pd.Series(results.experiments)
    papers = [published_values(results.descriptions[s], results.settings[s]) for s in settings]
    return pd.concat([rows.reset_index(drop=True), pd.DataFrame(papers)], axis=1)


def _caveats(results: Results, runs: pd.DataFrame, rows: pd.DataFrame) -> list[str]:
    """A sentence for each row whose mean leaves runs out, and one on crowded scores."""
    left_out: dict[str, Counter[str]] = defaultdict(Counter)
    causes = {}
    for frame in (runs, results.unfinished):
        for setting, status, cause in frame[["setting", "status", "cause"]].to_numpy():
            if status != "finished":
                left_out[setting][status] += 1
            if status == "faulty":
                causes[setting] = cause
    lines = [CROWDED] if "eval_return" in rows and rows["crowded"].any() else []
    labels = rows[["setting", "env", "variant", "condition"]].to_numpy()
    named = {s: f"{env} {', '.join(filter(None, label))}" for s, env, *label in labels}
    for setting, statuses in left_out.items():
        counts = ", ".join(f"{n} {status}" for status, n in statuses.most_common())
        cause = f" The fault: {causes[setting].rstrip('.')}." if setting in causes else ""
        lines.append(f"Not in the means of {named[setting]}: {counts}.{cause}")
    return lines
