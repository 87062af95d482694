"""What each command of `python -m rl_sweeps.analysis` does."""

from pathlib import Path
from typing import Any

from rl_sweeps import analysis
from rl_sweeps.analysis.forgetting import forget
from rl_sweeps.analysis.loading import load, no_runs
from rl_sweeps.analysis.naming import Names, Naming
from rl_sweeps.analysis.results import Results
from rl_sweeps.analysis.status import status
from rl_sweeps.analysis.tables.formats import as_csv, as_markdown, as_text
from rl_sweeps.analysis.tables.latex import as_latex
from rl_sweeps.analysis.tables.summary import CHOOSABLE, summarise
from rl_sweeps.analysis.wandb_export import send
from rl_sweeps.store.files import replacing
from rl_sweeps.store.folders import WANDB, analysis_folder
from rl_sweeps.store.plans import is_tuning, tuning_folder
from rl_sweeps.store.survey import Survey
lazy from rl_sweeps.analysis.figures import for_paper, write_figures


def carry_out(command: str, sources: list[str], all_versions: bool = False, **options: Any) -> None:
    """`options` has only those that were given."""
    first = Path(sources[0]).expanduser()
    if command == "forget":
        forget(first, **options)
        return
    if command == "compare" and len(sources) == 1 and not first.is_dir() and first.suffix != ".npz":
        print(analysis.compare(first, **options))  # a file of scores
        return
    if command == "status" and is_tuning(first):
        print(f"Tuning runs:\n\n{status(load(tuning_folder(first)))}\n")
        if not Survey(first).requested:
            return
    results, destination = load(*sources, all_versions=all_versions), analysis_folder(first)

    if command == "status":
        print(status(results))
    elif results.outcomes.empty:
        raise no_runs(first)
    elif command == "table":
        print(write_table(results, destination, **options))
        print(f"Written to {destination / 'table'}.md, .csv and .tex.")
    elif command == "compare":
        print(analysis.compare(results, **options))
    elif command == "report":
        _write(destination / "report.html", analysis.report(results, **options))
        print(destination / "report.html")
    elif command == "pack":
        results.pack(destination / "runs.npz")
        print(destination / "runs.npz")
    elif command == "wandb":
        count = send(results, destination / WANDB, **options)
        print(f"Runs that were new to {options['project']}: {count:,}. See {destination / WANDB}.")
    else:
        _figures(results, destination, **options)


def write_table(results: Results, folder: Path, names: Names = None, **options: Any) -> str:
    """As Markdown, CSV and LaTeX. Returns it as text for a terminal."""
    summary = summarise(results, names=names, **options)
    rows, notes = summary.rows, [*summary.notes, *results.notes]
    _write(folder / "table.tex", as_latex(results, summary, names=names, **options))
    _write(folder / "table.md", as_markdown(rows, notes, names))
    _write(folder / "table.csv", as_csv(rows))
    return as_text(rows, notes, names)


def _figures(
    results: Results,
    folder: Path,
    width: float | None = None,
    names: Names = None,
    order: str | None = None,
    **comparing: Any,
) -> None:
    Naming(names, order).check(results, CHOOSABLE)
    with for_paper(width, names, order):
        for path in write_figures(results, folder, **comparing):
            print(f"{path} and .pdf")


def _write(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode())
