"""Finds the table in a file of scores, as a spreadsheet or a script saved it."""

import csv
import io
import re
from pathlib import Path

import pandas as pd

from rl_sweeps.errors import UserError

SUFFIXES = (".csv", ".tsv", ".txt")
DELIMITERS = (",", ";", "\t", "|")


def plain_heading(heading: object) -> str:
    """`Eval Return` is `eval_return`."""
    return re.sub(r"[\s_-]+", "_", str(heading).strip().lower())


def read_score_file(path: Path) -> tuple[pd.DataFrame, str]:
    """Its cells as text, indexed by line, and its delimiter. Title lines are skipped."""
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it as CSV in UTF-8.") from error
    for delimiter in DELIMITERS:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        try:
            headings = next((row for row in reader if "variant" in map(plain_heading, row)), None)
            rows = {reader.line_num: row for row in reader}  # noqa: B035, it moves on
        except csv.Error as error:
            raise UserError(f"{path}, line {reader.line_num}: {error}.") from error
        if headings:
            return _frame(path, headings, rows), delimiter
    raise UserError(f"{path} needs a row of headings with a column variant, and a row per run.")


def _frame(path: Path, headings: list[str], rows: dict[int, list[str]]) -> pd.DataFrame:
    cells = {}
    for line, row in rows.items():
        if any(cell.strip() for cell in row[len(headings) :]):
            raise UserError(
                f"{path}, line {line}: there are {len(row)} cells under {len(headings)} headings."
            )
        is_comment = "".join(row).startswith("#")
        if row != headings and not is_comment:  # files joined end to end repeat the headings
            cells[line] = (row + [""] * len(headings))[: len(headings)]
    lines = pd.Index(list(cells), name="line")
    return pd.DataFrame(list(cells.values()), lines, headings, dtype=object)
