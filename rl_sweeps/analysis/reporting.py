"""One self-contained HTML page about a set of runs."""

import base64
import io
from typing import Any

import jinja2
import pandas as pd
from matplotlib.figure import Figure

from rl_sweeps.analysis import figures, sensitivity
from rl_sweeps.analysis.comparing import wording
from rl_sweeps.analysis.comparing.comparison import Comparison, compare
from rl_sweeps.analysis.comparing.scores import metric_name
from rl_sweeps.analysis.figures.sensitivity import sensitivity_figures
from rl_sweeps.analysis.loading import Source, as_results
from rl_sweeps.analysis.results import LOST, Results
from rl_sweeps.analysis.tables.formats import legend, table_cells
from rl_sweeps.analysis.tables.summary import summarise
from rl_sweeps.labels import differing_settings, seed_ranges


def report(results: Source, **comparing: Any) -> str:
    """The page's text. The keywords are those of `compare`."""
    results = as_results(results)
    comparison, runs = compare(results, **comparing), results.outcomes
    means, notes = summarise(results)
    records = [results.record(*run) for run in runs[["setting", "seed"]].to_numpy()]
    tunings = sensitivity.tunings(comparison.studies.plans, results.labels)
    pages = jinja2.Environment(loader=jinja2.PackageLoader(__package__, "."), autoescape=True)
    return pages.get_template("report.html").render(
        runs=len(runs),
        envs=list(runs["env"].unique()),
        experiments=[_verdicts(*part) for part in comparison.experiments.items()],
        tuning=sensitivity.table(tunings),
        tuned_by=list(dict.fromkeys(metric_name(own.arm.yardstick.metric) for own in tunings)),
        edges=[warning for own in tunings for warning in own.warnings()],
        sensitivities=[_embedded(figure) for figure in sensitivity_figures(tunings)],
        across=wording.ACROSS,
        footnotes=wording.legend(pd.concat(p.pairs for p in comparison.experiments.values())),
        means=pd.DataFrame(table_cells(means)),
        caveats=[legend(means), *notes, *results.notes],
        figures=[_embedded(figure) for _, figure in figures.every_figure(results, comparison)],
        settings=_settings(results),
        troubled=_troubled(results),
        commands=list(dict.fromkeys(c for own in results.commands.values() for c in own)),
        commits=sorted({record.get("git_commit") for record in records} - {None}),
        machines=sorted({record.get("cpu") for record in records} - {None}),
    )


def _verdicts(number: int, part: Comparison) -> dict[str, Any]:
    return {
        "heading": f"Experiment {number}: {part.heading}",
        "metric": part.metric,
        "verdicts": list(zip(part.pairs["verdict"], part.verdicts, strict=True)),
        "next_commands": wording.next_commands(part.pairs),
        "pairs": wording.pairs_table(part.pairs),
        "aggregates": wording.aggregates_table(part.aggregates),
        "notes": part.notes,
    }


def _embedded(figure: Figure) -> tuple[str, str]:
    """Its title, and its PNG in Base64."""
    image = io.BytesIO()
    figure.savefig(image, format="png", dpi=110)
    return figure.get_suptitle(), base64.b64encode(image.getvalue()).decode()


def _troubled(results: Results) -> pd.DataFrame:
    """A row for each setting and trouble, with its seeds."""
    keys = ["env", "label", "status", "cause"]
    lost = results.outcomes[results.outcomes["status"].isin(LOST)]
    runs = pd.concat([frame[[*keys, "seed"]] for frame in (lost, results.unfinished)])
    seeds = runs.astype(object).fillna({"cause": ""}).groupby(keys, sort=False)["seed"]
    return seeds.agg(seed_ranges).rename("seeds").reset_index().rename(columns=str.capitalize)


def _settings(results: Results) -> dict[str, pd.DataFrame]:
    """For each environment, a row per setting and a column per key that differs."""
    tables = {}
    for env in dict.fromkeys(label.env for label in results.labels.values()):
        labels = {setting: label for setting, label in results.labels.items() if label.env == env}
        values = differing_settings({setting: results.settings[setting] for setting in labels})
        rows = [{"Setting": str(label)} | values[setting] for setting, label in labels.items()]
        if len(rows) > 1:
            tables[env] = pd.DataFrame(rows).fillna("")
    return tables
