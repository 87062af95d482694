"""The table for a terminal, and as Markdown and CSV. Users' labels stay text in each."""

import math
import re
from typing import Any

import pandas as pd
from tabulate import tabulate

from rl_sweeps.analysis.naming import Names

EXPLANATIONS = {
    "n": "Means over n seeds, ± half the width of a 95% t interval.",
    "perfect_percent": (
        "Perfect is the share of evaluation episodes that reach the top score or threshold."
    ),
    "success_rate": (
        "Success is the evaluation return as a share of a positive top score, "
        "and otherwise the same."
    ),
}
HEADINGS = {
    "experiment": "Experiment",
    "env": "Env",
    "variant": "Variant",
    "condition": "Setting",
    "n": "n",
    "diverged": "Diverged",
    "faulty": "Faulty",
    "unfinished": "Missing",
    "train_return": "Train\nreturn",
    "paper_train_return": "Paper\ntrain",
    "eval_return": "Eval\nreturn",
    "paper_eval_return": "Paper\neval",
    "success_rate": "Success\n(%)",
    "paper_success_rate": "Paper\n(%)",
    "perfect_percent": "Perfect\n(%)",
    "train_minutes": "Train\n(min)",
    "eval_minutes": "Eval\n(min)",
    "total_minutes": "Total\n(min)",
    "paper_total_minutes": "Paper\n(min)",
    "auc": "Area under\nthe curve",
    "steps_to_threshold": "Steps to\nthreshold",
    "verdict": "Verdict",
}
PERCENTAGES = ("success_rate", "paper_success_rate", "perfect_percent")
WHOLE = ("steps", "steps_to_threshold", "episodes", "updates", "stopped_episode", "best_step")
UNSHOWN = ("crowded", "setting", "baseline", "seeds_added")
MOST_BLOCKS = 100
MARKDOWN = re.compile(r"([\\`*\[\]<>|&$~]|\b_|_\b)")
TEXT = ("env", "variant", "condition")

Cells = dict[str, list[str]]


def _cell(row: dict[Any, Any], column: str) -> str:
    value = row[column]
    if not isinstance(value, float):
        return " ".join(str(value).split()) if value or column == "n" else ""
    if math.isnan(value):
        return ""
    if "minutes" in column:
        return f"{value:.{2 if value >= 0.1 else 3}f}"
    digits = 2 if abs(value) < 5 and column not in PERCENTAGES else 1
    if column in WHOLE:
        digits = 0
    margin = row.get(f"{column}_margin", math.nan)
    mark = " †" if column == "eval_return" and row["crowded"] else ""
    return f"{value:.{digits}f}" + ("" if math.isnan(margin) else f" ± {margin:.{digits}f}") + mark


def heading(column: str, names: Names = None) -> str:
    return (names or {}).get(column) or HEADINGS.get(column, column.replace("_", " ").capitalize())


def cells_by_column(table: pd.DataFrame) -> Cells:
    """The texts of each column that says something. A published value stands beside ours."""
    columns = ["experiment"]
    for column in table:
        if column not in UNSHOWN and not str(column).endswith("_margin"):
            columns += [own for own in (str(column), f"paper_{column}") if own in table]
    rows = table.to_dict("records")
    cells = {column: [_cell(row, column) for row in rows] for column in dict.fromkeys(columns)}
    for column in ("experiment", "env"):
        if table[column].nunique() == 1:
            del cells[column]
    return {column: texts for column, texts in cells.items() if any(texts)}


def table_cells(table: pd.DataFrame) -> Cells:
    """The same, by heading."""
    return {heading(column): texts for column, texts in cells_by_column(table).items()}


def legend(table: pd.DataFrame) -> str:
    filled = table.dropna(axis="columns", how="all")
    sentences = [text for column, text in EXPLANATIONS.items() if column in filled]
    if baselines := list(dict.fromkeys(filter(None, table.get("baseline", ())))):
        against = baselines[0] if len(baselines) == 1 else "each row's baseline"
        sentences.append(f"The verdicts are those of compare, against {against}.")
    return "\n".join(sentences)


def _aligned(cells: Cells, names: Names) -> str:
    sides = ["left" if column in (*TEXT, "verdict") else "right" for column in cells]
    headings = [heading(column, names) for column in cells]
    return tabulate(cells, headings, disable_numparse=True, colalign=sides)


def as_text(table: pd.DataFrame, notes: list[str], names: Names = None) -> str:
    """Variants that share a condition form a block under it, which keeps the lines short."""
    cells, blocks, in_title = cells_by_column(table), [], ["experiment", "env", "condition"]
    groups = table.groupby(in_title, sort=False).indices
    if len(groups) < len(table) and len(groups) <= MOST_BLOCKS:
        for (experiment, env, condition), rows in sorted(groups.items(), key=lambda g: g[1][0]):
            title = f"{env} {condition}".strip()
            if "experiment" in cells:
                title = f"Experiment {experiment}: {title}"
            own = {c: [texts[r] for r in rows] for c, texts in cells.items() if c not in in_title}
            said = {column: texts for column, texts in own.items() if any(texts)}
            blocks.append(f"{title}\n{_aligned(said, names)}")
    else:
        blocks.append(_aligned(cells, names))
    return "\n\n".join([*blocks, "\n".join([legend(table), *notes])])


def as_markdown(table: pd.DataFrame, notes: list[str], names: Names = None) -> str:
    def escape(text: str) -> str:
        return MARKDOWN.sub(lambda found: "\\" + found[0], text.replace("\n", " "))

    cells = cells_by_column(table)
    lines = [
        [heading(column, names) for column in cells],
        [":--" if column in TEXT else "--:" for column in cells],
        *zip(*cells.values(), strict=True),
    ]
    rows = "\n".join(f"| {' | '.join(map(escape, line))} |" for line in lines)
    return "\n\n".join([rows, *map(escape, [legend(table), *notes])]) + "\n"


def as_csv(table: pd.DataFrame) -> str:
    """A leading apostrophe keeps a spreadsheet from running a label as a formula."""
    texts = table.filter([*TEXT, "baseline"])
    labels = {str(n): texts[n].str.replace(r"^(\s*[=+\-@])", r"'\1", regex=True) for n in texts}
    return table.assign(**labels).to_csv(index=False, lineterminator="\n")
