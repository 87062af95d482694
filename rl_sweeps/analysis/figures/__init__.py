"""Figures for any runs. Each function returns its figure, and draws on `axes` if given some."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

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

OF_A_METRIC = (final_scores, against, heat_map)


def every_figure(
    results: Results, comparison: Comparison | None, **scoring: Any
) -> Iterator[tuple[str, Figure]]:
    """Each figure that suits the runs, with a name for its file. One too large says so instead."""
    suited = list(_suited(results, comparison))
    for (prefix, number), kind, *arguments in with_progress(suited, "Drawing figures"):
        try:
            if kind in OF_A_METRIC:
                figure = kind(*arguments, **{"metric": arguments[0].usual_metric} | scoring)
            else:
                figure = kind(*arguments)
        except TooLarge as error:
            figure = canvas(str(error), 0, None, size=(12, 0.5))[0]
        if number is None:
            yield prefix + kind.__name__, figure
        else:
            figure.suptitle(f"Experiment {number}. {figure.get_suptitle()}")
            yield f"{prefix}{kind.__name__}-{number}", figure


def _suited(results: Results, comparison: Comparison | None) -> Iterator[tuple[Any, ...]]:
    """What names each one, its function and the arguments.

    Each experiment has figures of its own. Only those that would take another's name are numbered.
    """
    parts = comparison.experiments if comparison else {}
    for number, part in parts.items():
        name = "", None if number == min(parts) else number
        if part.matches:
            yield name, forest, part
        if part.strata:
            yield name, profiles, part
    drawn = set()
    for number in sorted(set(results.outcomes["experiment"])):
        own = results.experiment(number)
        for env, runs in own.outcomes.groupby("env"):
            name = f"{safe_name(str(env))}-", number if env in drawn else None
            drawn.add(env)
            yield from ((name, *figure) for figure in _of_environment(own, str(env), runs))


def _of_environment(results: Results, env: str, runs: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    numbers = swept_numbers(runs, results.implied[env])
    first = results.record(*runs[["setting", "seed"]].iloc[0])
    from_pixels = len(first["spaces"].get("shape", ())) == 3  # such runs are few and long
    suits = {
        final_scores: True,
        training: True,
        periodic: runs["schedule.eval_every"].notna().any(),
        evaluation: True,
        success: runs["success_rate"].notna().any(),
        replay: True,
        mean_return: from_pixels,
        episodes: from_pixels,
    }
    yield from ((kind, results, env) for kind in suits if suits[kind])
    if len(numbers) == 1:
        yield against, results, *numbers, env
    elif len(numbers) == 2:
        yield heat_map, results, *numbers, env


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
