"""Table 1, for any runs: a row per setting, as means over its seeds."""

from typing import Any

import pandas as pd

from rl_sweeps.analysis.intervals import CROWDED, crowded, mean_and_margin
from rl_sweeps.analysis.published import published_values
from rl_sweeps.analysis.results import Results

WITH_MARGIN = ("train_return", "eval_return", "success_rate")


def table(results: Results) -> pd.DataFrame:
    """Means over the `n` finished runs. Each `*_margin` is half of a 95% interval's width."""
    runs = dict(iter(results.runs.groupby("setting")))
    unfinished = results.unfinished["setting"].value_counts()
    rows = []
    for setting, label in results.labels.items():
        ended = runs.get(setting, results.runs[:0])
        finished = ended[ended["status"] == "finished"]
        row: dict[str, Any] = label._asdict() | {
            "n": len(finished),
            "diverged": len(ended) - len(finished),
            "unfinished": int(unfinished.get(setting, 0)),
        }
        for name in WITH_MARGIN:
            mean, margin = mean_and_margin(finished[name].dropna().to_numpy())
            row |= {name: float(mean), f"{name}_margin": float(margin)}
        top_score = results.descriptions[setting]["config"]["env"]["top_score"]
        minutes = finished[["train_seconds", "eval_seconds"]].mean() / 60
        row |= {
            "perfect_percent": 100 * finished["perfect_share"].mean(),
            "train_minutes": minutes["train_seconds"],
            "eval_minutes": minutes["eval_seconds"],
            "total_minutes": minutes.sum(skipna=False),
            "crowded": crowded(finished["eval_return"].dropna().to_numpy(), top_score),
            "setting": setting,
        }
        rows.append(row | published_values(results.descriptions[setting]))
    return pd.DataFrame(rows)


def caveats(results: Results, rows: pd.DataFrame) -> list[str]:
    """A sentence for each row whose mean leaves runs out, and one on crowded scores."""
    diverged = results.runs[results.runs["status"] == "diverged"]
    left_out = pd.concat([frame[["setting", "status"]] for frame in (diverged, results.unfinished)])
    lines = [CROWDED] * any(rows["crowded"])
    for setting, runs in left_out.groupby("setting", sort=False):
        label = results.labels[str(setting)]
        counts = ", ".join(f"{n} {status}" for status, n in runs["status"].value_counts().items())
        lines.append(f"Not in the means of {label.env} {label}: {counts}.")
    return lines
