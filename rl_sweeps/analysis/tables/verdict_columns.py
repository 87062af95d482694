"""A comparison's verdicts, as columns of a table that has a row per setting."""

from collections import defaultdict

import pandas as pd

from rl_sweeps.analysis.comparing.comparison import Comparison
from rl_sweeps.analysis.comparing.wording import unused_runs
from rl_sweeps.analysis.naming import Naming


def with_verdicts(rows: pd.DataFrame, comparison: Comparison, naming: Naming) -> pd.DataFrame:
    """With several baselines, a verdict must hold against all."""
    settings = comparison.scores.runs["setting"].to_numpy()
    verdicts, baselines, added = defaultdict(set), {}, set()
    pairs = comparison.pairs.to_dict("records")
    for (own, other), pair in zip(comparison.matches, pairs, strict=True):
        setting = settings[own.rows[0]]
        is_small = pair["verdict"] in ("better", "worse") and pair["small"]
        verdicts[setting].add(f"slightly {pair['verdict']}" if is_small else pair["verdict"])
        if pair["seeds_added"]:
            added.add(setting)
        baseline = naming.label(other.local)
        is_alike = own.local.condition == other.local.condition
        baselines[setting] = baseline.variant if is_alike else str(baseline)
    found = {settings[other.rows[0]]: "baseline" for _, other in comparison.matches}
    for setting, (verdict, *others) in verdicts.items():
        found[setting] = "cannot tell" if others else verdict
    return rows.assign(
        verdict=[found.get(setting, "") for setting in rows["setting"]],
        baseline=[baselines.get(setting, "") for setting in rows["setting"]],
        seeds_added=rows["setting"].isin(added),
    )


def verdict_notes(comparison: Comparison) -> list[str]:
    """What a reader must know to weigh a table's verdicts."""
    pairs, notes = comparison.pairs, []
    if pairs["planned"].any() and pairs["baseline_n"].nunique() > 1:
        notes.append(
            "A study's verdict uses as many of the baseline's seeds as its own row has, "
            "so its gap may not be the difference of these means."
        )
    if pairs["unfinished"].any():
        notes.append("The study is unfinished.")
    if comparison.unused_rows:
        notes.append(unused_runs(len(comparison.unused_rows)))
    if count := pairs["seeds_added"].sum():
        notes.append(
            "Seeds were added along the way, by hand or by a study, which "
            f"{count} of the {len(pairs)} comparisons do not allow for."
        )
    return notes
