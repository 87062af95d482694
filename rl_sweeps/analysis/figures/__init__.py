"""Figures for any runs. Each function returns its figure, and draws on `axes` if given some."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from rl_sweeps.analysis.comparing.comparison import Comparison, compare
from rl_sweeps.analysis.figures.curves import periodic, replay, training
from rl_sweeps.analysis.figures.differences import forest, profiles
from rl_sweeps.analysis.figures.papers import episodes, evaluation, mean_return, success
from rl_sweeps.analysis.figures.scores import against, final_scores, heat_map, swept_numbers
from rl_sweeps.analysis.figures.style import TooManyPanels, canvas
from rl_sweeps.analysis.results import Results
from rl_sweeps.store.files import replacing
from rl_sweeps.store.runs import safe_name

__all__ = [
    *("against", "episodes", "evaluation", "final_scores", "forest", "heat_map", "mean_return"),
    *("periodic", "profiles", "replay", "success", "training"),
]


def every_figure(results: Results, comparison: Comparison | None) -> Iterator[tuple[str, Figure]]:
    """Each figure that suits the runs, with a name for its file. One too large says so instead."""
    for name, kind, *arguments in _suited(results, comparison):
        try:
            yield name + kind.__name__, kind(*arguments)
        except TooManyPanels as error:
            yield name + kind.__name__, canvas(str(error), 0, None, size=(12, 0.5))[0]


def _suited(results: Results, comparison: Comparison | None) -> Iterator[tuple[Any, ...]]:
    """The start of each one's name, its function and the arguments."""
    if comparison and len(comparison.pairs):
        yield "", forest, comparison
    if comparison and len(comparison.profiles):
        yield "", profiles, comparison
    for env, runs in results.runs.groupby("env"):
        prefix, numbers = f"{safe_name(str(env))}-", swept_numbers(runs)
        carracing = runs["env.id"].str.contains("CarRacing").any()
        suits = {
            final_scores: True,
            training: True,
            periodic: runs["schedule.eval_every"].notna().any(),
            evaluation: True,
            success: runs["success_rate"].notna().any(),
            replay: True,
            mean_return: carracing,
            episodes: carracing,
        }
        yield from ((prefix, kind, results, env) for kind in suits if suits[kind])
        if len(numbers) == 1:
            yield prefix, against, results, *numbers, env
        elif len(numbers) == 2:
            yield prefix, heat_map, results, *numbers, env


def write_figures(results: Results, folder: Path) -> list[Path]:
    """Every figure that suits the runs, as PNG and PDF. Returns the PNG files."""
    comparison = compare(results) if results.runs["eval_return"].notna().any() else None
    written = []
    for name, figure in every_figure(results, comparison):
        for suffix in ("pdf", "png"):
            with replacing(path := folder / f"{name}.{suffix}") as file:
                figure.savefig(file, format=suffix, dpi=130)
            figure.set_layout_engine("none")  # it is laid out now
        written.append(path)
    return written
