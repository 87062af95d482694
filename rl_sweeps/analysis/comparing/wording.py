"""A comparison in plain sentences and short tables."""

import math
from typing import Any

import pandas as pd
from tabulate import tabulate

from rl_sweeps.analysis.comparing.statistics import MOST_SEEDS, POWER
from rl_sweeps.analysis.intervals import CROWDED
from rl_sweeps.labels import Label

LEGEND = (
    "Runs count as independent. Each interval is 95% on its own, "
    "and p is corrected for all rows of its experiment. "
    "IQM is the mean of the middle half of the runs. "
    "Improves is the chance that a run beats one of the baseline's."
)
STUDY_LEGEND = "In a study's rows, the interval and p also allow for its looks after each round."
SEEDS_ADDED = (
    "Seeds were added along the way, by hand or by a study, which this verdict does not allow for."
)
SETTLE = "Adding seeds by hand until a verdict appears often gives a false one. To settle it"
WITH_A_RANGE = ", add judge.score_range=[LOW,HIGH], the lowest and highest possible score, to this"
RESUME = "To finish the study"
DOUBTED = (
    "An interval may miss 0 with no verdict: besides the other rows, p allows for rare runs "
    "that a side at one end of the range has yet to show."
)
MOST_LISTED = 20
ACROSS = "Across environments, from the worst score (0) to the best (1), with 95% intervals"


def _number(value: float, pair: dict[Any, Any], sign: str = "") -> str:
    """To about a hundredth of the smallest gap that matters."""
    digits = max(0, 2 - math.floor(math.log10(pair["min_effect"] or 1)))
    return f"{value:{sign},.{digits}f}"


def _interval(pair: dict[Any, Any]) -> str:
    ends = (_number(pair[end], pair, "+") for end in ("low", "high"))
    return "" if math.isnan(pair["low"]) else " to ".join(ends)


def _p(value: float) -> str:
    return "" if math.isnan(value) else "<0.001" if value < 0.001 else f"{value:.3f}"


def sides(pair: dict[Any, Any]) -> tuple[str, str, str]:
    """The two sides, and the condition that they share, which need not be said twice."""
    if pair["condition"] == pair["baseline_condition"]:
        return pair["variant"], pair["baseline_variant"], pair["condition"]
    ours = _joined(pair["variant"], pair["condition"])
    return ours, _joined(pair["baseline_variant"], pair["baseline_condition"]), ""


def _joined(*parts: str) -> str:
    return ", ".join(filter(None, parts))


def place(env: str, condition: str) -> str:
    return f"{env} ({condition})".strip() if condition else env


def without_baseline(labels: list[Label]) -> str:
    names = [f"{label.env} {label}".strip() for label in labels[:MOST_LISTED]]
    if len(labels) > MOST_LISTED:
        names.append(f"and {len(labels) - MOST_LISTED:,} more")
    return f"No baseline has the same other settings as: {'; '.join(names)}."


def not_as_planned(metric: str) -> str:
    return (
        "These runs are from a study, and this is not the comparison that it planned. "
        f"For its verdicts, give --metric {metric} and no other option."
    )


def verdict(pair: dict[Any, Any]) -> str:
    ours, theirs, shared = sides(pair)
    context = "" if pair["context"] == shared else pair["context"]
    where = place(pair["env"] and f"on {pair['env']}", _joined(context, shared))
    rounded = float(f"{pair['min_effect']:.4g}")  # to four digits, but written with no exponent
    where, effect = where and f" {where}", f"{rounded:,g}"
    if pair["verdict"] == "cannot tell":
        sentence = f"Cannot tell {ours} from {theirs}{where}{_why_not(pair, effect)}."
    elif pair["verdict"] == "equivalent":
        sentence = f"{ours} is equivalent to {theirs}{where}: any gap is under {effect}."
    else:
        gap = _number(abs(pair["difference"]), pair)
        small = f": a small gap, under the {effect} that would matter" if pair["small"] else ""
        sentence = f"{ours} is {pair['verdict']} than {theirs}{where}, by {gap}{small}."
    return f"{sentence} {SEEDS_ADDED}" if pair["seeds_added"] else sentence


def _why_not(pair: dict[Any, Any], effect: str) -> str:
    seeds, needed = min(pair["n"], pair["baseline_n"]), pair["seeds_needed"]
    if pair["unfinished"]:
        return " yet: its study is unfinished"
    looks_small = -pair["min_effect"] < pair["low"] and pair["high"] < pair["min_effect"]
    if pair["planned"]:
        limit = f": its study reached its limit of {seeds:,} seeds"
        doubt = f". The gap looks under {effect}, but so few can miss a rare extreme run"
        return limit + doubt if looks_small else limit
    if pair["needs_range"]:
        return ": the one ahead lost runs, so give the range of scores (--score-range)"
    if seeds < 2:
        return ": one seed shows nothing of the spread"
    if math.isnan(needed):
        return ": each one's runs all have the same score"
    if looks_small:
        if pair["range_known"]:
            return f": the gap looks under {effect}, but {seeds} seeds can miss a rare extreme run"
        return f": the gap looks under {effect}, but to show that takes the range (--score-range)"
    if needed <= seeds:
        return f", though {needed:.0f} seeds each would usually show a gap of {effect}"
    about = "over" if needed == MOST_SEEDS else "about"
    return f": a gap of {effect} takes {about} {needed:,.0f} seeds each to show"


def unused_runs(count: int) -> str:
    return f"Runs outside the seeds that the study has judged are left out: {count:,}."


def next_commands(pairs: pd.DataFrame) -> dict[str, list[str]]:
    """Under the words that introduce them."""
    found: dict[str, list[str]] = {}
    asked = pairs[["unfinished", "range_known", "settle"]].drop_duplicates()
    for is_unfinished, has_range, command in asked.to_numpy():
        if command:
            settle = SETTLE if has_range else SETTLE + WITH_A_RANGE
            found.setdefault(RESUME if is_unfinished else settle, []).append(command)
    return found


def pairs_table(pairs: pd.DataFrame) -> pd.DataFrame:
    several_envs = pairs["env"].nunique() > 1
    rows = [
        {
            "Env": pair["env"] if several_envs else "",
            "Variant": _joined(pair["variant"], pair["condition"]),
            "Baseline": sides(pair)[1],
            "n": f"{pair['n']}, {pair['baseline_n']}",
            "Means": ", ".join(_number(pair[key], pair) for key in ("mean", "baseline_mean")),
            "IQMs": ", ".join(_number(pair[key], pair) for key in ("iqm", "baseline_iqm")),
            "Difference": _number(pair["difference"], pair, "+"),
            "Interval": _interval(pair) + (" †" if pair["crowded"] else ""),
            "Improves": f"{pair['improvement']:.0%}",
            "p": _p(pair["p_holm"]),
        }
        for pair in pairs.to_dict("records")
    ]
    table = pd.DataFrame(rows)
    return table.loc[:, (table != "").any()]


def aggregates_table(aggregates: pd.DataFrame) -> pd.DataFrame:
    def cell(row: dict[Any, Any], name: str) -> str:
        low, high = row[f"{name}_low"], row[f"{name}_high"]
        return f"{row[name]:.3f}" + (f" ({low:.3f} to {high:.3f})" if low < high else "")

    rows = aggregates.to_dict("records")
    cells = [[row["variant"], str(row["n"]), cell(row, "iqm"), cell(row, "mean")] for row in rows]
    return pd.DataFrame(cells, columns=["Variant", "n", "IQM", "Mean"])


def legend(pairs: pd.DataFrame) -> list[str]:
    if pairs.empty:
        return ["There is nothing to compare: each setting needs a baseline."]
    lines = [LEGEND]
    if pairs["planned"].any():
        lines.append(STUDY_LEGEND)
    is_open, is_planned = pairs["verdict"] == "cannot tell", pairs["planned"].astype(bool)
    if (is_open & is_planned & (pairs["low"] * pairs["high"] > 0)).any():
        lines.append(DOUBTED)
    if (is_open & ~is_planned & pairs["seeds_needed"].notna()).any():
        lines.append(f"The seed counts give an {POWER:.0%} chance to find a true gap of that size.")
    if pairs["crowded"].any():
        lines.append(CROWDED)
    return lines


def text_blocks(
    metric: str, pairs: pd.DataFrame, aggregates: pd.DataFrame, notes: list[str]
) -> list[str]:
    def lines(table: pd.DataFrame) -> str:
        return tabulate(table, "keys", showindex=False, disable_numparse=True)

    blocks = [metric[:1].upper() + metric[1:]]
    if len(pairs):
        blocks += [lines(pairs_table(pairs)), "\n".join(map(verdict, pairs.to_dict("records")))]
    for words, commands in next_commands(pairs).items():
        blocks.append("\n    ".join([f"{words}:", *commands]))
    if len(aggregates):
        blocks += [f"{ACROSS}:", lines(aggregates_table(aggregates))]
    return [*blocks, "\n".join(notes)] if notes else blocks
