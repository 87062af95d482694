"""Figures for any runs. Each function returns its figure, and draws on `axes` if given some."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from rl_sweeps.analysis.comparing.comparison import Comparison, compare
from rl_sweeps.analysis.figures.curves import periodic, replay, training
from rl_sweeps.analysis.figures.differences import forest, profiles
from rl_sweeps.analysis.figures.page import TRUETYPE, for_paper, page
from rl_sweeps.analysis.figures.papers import episodes, evaluation, mean_return, success
from rl_sweeps.analysis.figures.scores import against, final_scores, heat_map, swept_numbers
from rl_sweeps.analysis.figures.style import TooLarge, canvas
from rl_sweeps.analysis.progress import with_progress
from rl_sweeps.analysis.results import Results
from rl_sweeps.store.files import replacing
from rl_sweeps.store.runs import safe_name

__all__ = [
    "against",
    "episodes",
    "evaluation",
    "final_scores",
    "for_paper",
    "forest",
    "heat_map",
    "mean_return",
    "periodic",
    "profiles",
    "replay",
    "success",
    "training",
]


class Planned(NamedTuple):
    name: str
    number: int | None  # its experiment's, if it would otherwise take another figure's name
    draw: Callable[[], Figure]


def every_figure(
    results: Results, comparison: Comparison | None, **scoring: Any
) -> Iterator[tuple[str, Figure]]:
    """Each figure that suits the runs, with a name for its file. One too large says so instead."""
    planned = [*(_of_comparison(comparison) if comparison else ()), *_of_runs(results, scoring)]
    for name, number, draw in with_progress(planned, "Drawing figures"):
        try:
            figure = draw()
        except TooLarge as error:
            figure = canvas(str(error), 0, None, size=(12, 0.5))[0]
        if number is None:
            yield name, figure
        else:
            figure.suptitle(f"Experiment {number}. {figure.get_suptitle()}")
            yield f"{name}-{number}", figure


def _of_comparison(comparison: Comparison) -> Iterator[Planned]:
    parts = comparison.experiments
    for number, part in parts.items():
        suffix = None if number == min(parts) else number
        if part.matches:
            yield Planned("forest", suffix, partial(forest, part))
        if part.strata:
            yield Planned("profiles", suffix, partial(profiles, part))


def _of_runs(results: Results, scoring: dict[str, Any]) -> Iterator[Planned]:
    """Each experiment has figures of its own."""
    drawn = set()
    for number in sorted(set(results.outcomes["experiment"])):
        own = results.experiment(number)
        for env, runs in own.outcomes.groupby("env"):
            suffix = number if env in drawn else None
            drawn.add(env)
            for draw in _of_environment(own, str(env), runs, scoring):
                yield Planned(f"{safe_name(str(env))}-{draw.func.__name__}", suffix, draw)


def _of_environment(
    results: Results, env: str, runs: pd.DataFrame, scoring: dict[str, Any]
) -> Iterator[partial[Figure]]:
    scoring = {"metric": results.usual_metric} | scoring
    yield partial(final_scores, results, env, **scoring)

    first = results.record(*runs[["setting", "seed"]].iloc[0])
    from_pixels = len(first["spaces"].get("shape", ())) == 3  # such runs are few and long
    suits: dict[Callable[..., Figure], bool] = {
        training: True,
        periodic: runs["schedule.eval_every"].notna().any(),
        evaluation: True,
        success: runs["success_rate"].notna().any(),
        replay: True,
        mean_return: from_pixels,
        episodes: from_pixels,
    }
    yield from (partial(kind, results, env) for kind in suits if suits[kind])

    match swept_numbers(runs, results.implied[env]):
        case [key]:
            yield partial(against, results, key, env, **scoring)
        case [across, down]:
            yield partial(heat_map, results, across, down, env, **scoring)


def write_figures(results: Results, folder: Path, **comparing: Any) -> list[Path]:
    """Every figure that suits the runs, as PNG and PDF. Returns the PNG files.

    The keywords are those of `compare`.
    """
    has_scores = results.outcomes["eval_return"].notna().any()
    comparison = compare(results, **comparing) if has_scores else None
    scoring = {key: comparing[key] for key in ("metric", "threshold") if key in comparing}
    written = []
    for name, figure in every_figure(results, comparison, **scoring):
        for suffix in ("pdf", "png"):
            with replacing(path := folder / f"{name}.{suffix}") as file, rc_context(TRUETYPE):
                figure.savefig(file, format=suffix, dpi=300 if page().width else 130)
            figure.set_layout_engine("none")  # it is laid out now
        written.append(path)
    return written
