"""The table as LaTeX that fits a page. It needs the booktabs and graphicx packages."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import pandas as pd

from rl_sweeps.analysis.intervals import CROWDED
from rl_sweeps.analysis.loading import Source, as_results
from rl_sweeps.analysis.naming import Names
from rl_sweeps.analysis.results import Results
from rl_sweeps.analysis.tables.formats import TEXT, Cells, cells_by_column, heading
from rl_sweeps.analysis.tables.summary import CHOOSABLE, COUNTS, OTHERS, Summary, summarise

MOST_ROWS = 40  # of one block, between which a page may break
MOST_MARKED = 200  # settings; more are no paper's table, and would take long to compare
LONGEST_UNBROKEN = 34  # characters of a label
MARKS = {
    "better": r"$\uparrow$",
    "worse": r"$\downarrow$",
    "slightly better": r"$(\uparrow)$",
    "slightly worse": r"$(\downarrow)$",
    "equivalent": r"$\approx$",
    "cannot tell": "?",
}
SHRUNK_TO_FIT = (
    r"\smallskip{\centering\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
)

_SPECIAL = {"±": r"$\pm$", "\\": r"\textbackslash{}", "^": r"\^{}", "~": r"\textasciitilde{}"}
_SPECIAL |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}"}
_SPECIAL |= {
    "*": "{*}",
    "†": r"$\dagger$",
    "−": "$-$",
    "\n": " ",
    "λ": r"$\lambda$",
    "Λ": r"$\Lambda$",
}
_SPECIAL |= {character: "\\" + character for character in "&%#_{}"}
_SPECIAL |= {"$": r"$\$$", '"': r"\texttt{\char34}"}  # as the default fonts have them
_SYMBOLS = "≤leq ≥geq ≠neq ≈approx ∝propto ∞infty ∈in ∇nabla ∑Sigma √surd →rightarrow ←leftarrow"
_SPECIAL |= {symbol[0]: f"$\\{symbol[1:]}$" for symbol in _SYMBOLS.split()}
for _letter in "αβγδεζηθικμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ":  # pdfLaTeX reads no Greek
    _name = unicodedata.name(_letter).split()[-1]
    _SPECIAL[_letter] = f"$\\{_name.lower() if _letter.islower() else _name.capitalize()}$"
ESCAPES = str.maketrans(_SPECIAL)


def latex(
    results: Source,
    metric: str | None = None,
    *,
    columns: Sequence[str] | None = None,
    names: Names = None,
    order: Sequence[str] | None = None,
    **comparing: Any,
) -> str:
    """`table` with the same arguments, and a mark for each verdict."""
    results = as_results(results)
    summary = summarise(results, metric, columns, names, order, **comparing)
    return as_latex(results, summary, metric, columns, names, order)


def as_latex(
    results: Results,
    summary: Summary,
    metric: str | None = None,
    columns: Sequence[str] | None = None,
    names: Names = None,
    order: Sequence[str] | None = None,
    **_: Any,
) -> str:
    """`summary` is what the other arguments gave."""
    (rows, notes), metric = summary, metric or results.usual_metric
    if not columns:
        rows = rows.drop(columns=[c for c in rows if c in OTHERS or str(c).startswith("paper_")])
    can_compare = metric in rows and rows[metric].notna().any() and len(rows) <= MOST_MARKED
    if can_compare and "verdict" not in rows:
        shown = [str(column) for column in rows if column in CHOOSABLE]
        rows, notes = summarise(results, metric, shown, names, order)
    # A paper's readers need no advice on our commands.
    notes = [CROWDED.partition(". ")[0] + "." if note == CROWDED else note for note in notes]
    return _typeset(rows, notes, names, metric)


def _typeset(rows: pd.DataFrame, notes: list[str], names: Names, metric: str) -> str:
    cells: Cells = {}
    for column, own in cells_by_column(rows).items():
        if column != "verdict":
            cells[column] = list(map(_label if column in TEXT else _number, own))
    if "verdict" in rows and metric in cells:
        cells[metric] = _marked(cells[metric], list(rows["verdict"]))

    measures = [column for column in cells if column not in (*TEXT, *COUNTS, "experiment")]
    legend = r"Means over $n$ seeds, $\pm$ half the width of a 95\% confidence interval."
    if len(measures) == 1 and "env" in cells:
        headings, body, left = _across_environments(rows, cells[measures[0]])
        counts = " to ".join(map(str, dict.fromkeys([rows["n"].min(), rows["n"].max()])))
        legend = f"{_escaped(heading(measures[0], names))}. {legend.replace('$n$', counts)}"
        groups = [""] * len(body)
    else:
        headings = [_heading(heading(column, names)) for column in cells]
        body, left = list(zip(*cells.values(), strict=True)), [column in TEXT for column in cells]
        groups = [f"{e} {n}" for e, n in zip(rows["env"], rows["experiment"], strict=True)]

    blocks = [
        _tabular(headings, left, body[start : start + MOST_ROWS], groups[start : start + MOST_ROWS])
        for start in range(0, len(body), MOST_ROWS)
    ]
    footnote = "\n".join([legend, *_key_to_marks(rows), *map(_escaped, notes)])
    preamble = r"% Needs \usepackage{booktabs,graphicx}"
    return "\n".join([preamble, *blocks, rf"{{\footnotesize\noindent {footnote}\par}}", ""])


def _escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(ESCAPES))  # or two would become a dash


def _label(text: str) -> str:
    if len(text) <= LONGEST_UNBROKEN:
        return _escaped(text)
    return rf"\parbox[t]{{16em}}{{\raggedright {_escaped(text)}\strut}}"


def _number(text: str) -> str:
    return _escaped(text.replace("-", "−"))


def _heading(text: str) -> str:
    lines = [_escaped(line) for line in text.split("\n")]
    if len(lines) == 1:
        return lines[0]
    return r"\begin{tabular}[b]{@{}r@{}}" + r"\\".join(lines) + r"\end{tabular}"


def _marked(numbers: list[str], verdicts: list[str]) -> list[str]:
    """Every mark takes the same room, so that the numbers stay in line."""
    room = "1.7em" if any("slightly" in verdict for verdict in verdicts) else "1.1em"
    return [
        rf"{number}\makebox[{room}][r]{{{MARKS.get(verdict, '')}}}"
        for number, verdict in zip(numbers, verdicts, strict=True)
    ]


def _key_to_marks(rows: pd.DataFrame) -> list[str]:
    used = [verdict for verdict in MARKS if verdict in set(rows.get("verdict", ()))]
    if not used:
        return []
    baseline, *others = set(rows["baseline"]) - {""}
    meanings = ", ".join(f"{MARKS[verdict]}~means {verdict}" for verdict in used)
    return [f"Against {'its baseline' if others else _escaped(baseline)}, {meanings}."]


def _across_environments(
    rows: pd.DataFrame, values: list[str]
) -> tuple[list[str], list[tuple[str, ...]], list[bool]]:
    """Variants against environments, with whichever are more going down the page."""
    labels = [", ".join(filter(None, own)) for own in rows[["variant", "condition"]].to_numpy()]
    found = dict(zip(zip(labels, rows["env"], strict=True), values, strict=True))
    down, across = list(dict.fromkeys(labels)), list(dict.fromkeys(rows["env"]))
    if len(across) > len(down):
        down, across = across, down
        found = {(env, label): value for (label, env), value in found.items()}
    body = [(_label(row), *(found.get((row, column), "") for column in across)) for row in down]
    return ["", *map(_label, across)], body, [True, *(False for _ in across)]


def _tabular(
    headings: list[str], left: list[bool], body: list[tuple[str, ...]], groups: list[str]
) -> str:
    sides = "".join("l" if is_left else "r" for is_left in left)
    lines = [SHRUNK_TO_FIT, rf"\begin{{tabular}}{{@{{}}{sides}@{{}}}}", r"\toprule", _row(headings)]
    for row, group, above in zip(body, groups, [None, *groups], strict=False):
        if group != above:
            lines.append(r"\midrule")
        lines.append(_row(row))
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}}\par}\smallskip"])


def _row(cells: Sequence[str]) -> str:
    """After a rule, LaTeX would take an opening bracket for an argument."""
    return re.sub(r"^\(", "{(}", " & ".join(cells)) + r" \\"
