"""Final scores: of every seed, and against the numbers that were swept."""

from collections.abc import Collection, Iterator

import matplotlib
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from rl_sweeps.analysis.comparing.scales import put_on_scales
from rl_sweeps.analysis.comparing.scores import LOWER_IS_BETTER, from_results, metric_name
from rl_sweeps.analysis.figures.legends import legends
from rl_sweeps.analysis.figures.page import page
from rl_sweeps.analysis.figures.panels import UNBOUNDED, Limits, counted, error_bar, runs_of
from rl_sweeps.analysis.figures.style import (
    MAX_LINES,
    Where,
    canvas,
    check_lines,
    fitted,
    height_of,
    look,
    looks,
    plain,
)
from rl_sweeps.analysis.results import Results
from rl_sweeps.errors import UserError, did_you_mean
from rl_sweeps.labels import label_within


def _scored(
    results: Results, env: str | None, metric: str, threshold: float | None
) -> tuple[str, str, pd.DataFrame, Limits]:
    """The environment, the metric in words, the runs as `compare` scores them, and the range."""
    env, runs = runs_of(results, env)
    scores = from_results(results, metric, threshold, env, results.yardsticks(metric, threshold))
    put_on_scales(scores, None, None)
    names, ranges = set(scores.names.values()), list(scores.ranges.values())
    name = names.pop() if len(names) == 1 else metric_name(metric)
    limits = UNBOUNDED
    if len(ranges) == len(scores.names):
        limits = min(low for low, _ in ranges), max(high for _, high in ranges)
    runs = runs.assign(score=scores.runs["score"])
    if (runs["status"] != "finished").any():
        name += " (lost runs count as the worst)"
    naming = page().naming
    return naming(env), naming.names.get(metric, name), runs, limits


def _axis(name: str) -> str:
    return fitted(name[:1].upper() + name[1:], 90, 28)


def _counted(name: str, runs: pd.DataFrame) -> str:
    return counted(name, runs["score"].count(), runs)


def _counted_per(unit: str, name: str, runs: pd.DataFrame, keys: list[str]) -> str:
    counts = runs.groupby(keys)["score"].count()
    span = f"{counts.min()}" if counts.nunique() == 1 else f"{counts.min()} to {counts.max()}"
    return counted(name, f"{span} per {unit}", runs)


def final_scores(
    results: Results,
    env: str | None = None,
    *,
    metric: str = "eval_return",
    threshold: float | None = None,
    axes: Where = None,
) -> Figure:
    """A dot for each run, and each setting's mean with its 95% interval."""
    env, name, runs, limits = _scored(results, env, metric, threshold)
    title, means = (
        "every seed, and means with 95% intervals",
        runs.groupby("setting")["score"].mean(),
    )
    if len(means) > MAX_LINES:
        best = means.sort_values(ascending=metric in LOWER_IS_BETTER).index[:MAX_LINES]
        runs = runs[runs["setting"].isin(best)]
        title = f"the best {MAX_LINES} of {len(means):,} settings, with 95% intervals"
    settings = [own for _, own in runs.groupby("setting", sort=False)]
    labels = (page().naming.label(results.labels[own["setting"].iloc[0]]) for own in settings)
    names = [fitted(_counted(str(x), own), 50, 26) for x, own in zip(labels, settings, strict=True)]
    size = 8.5, 1.4 + 0.45 * len(names)
    figure, [place] = canvas(f"{env}: {title}", 1, axes, size=size, print_height=height_of(names))
    variants = looks(results.outcomes["variant"])
    dot = matplotlib.rcParams["lines.markersize"]
    for row, own in enumerate(settings):
        scores, colour = own["score"].dropna().to_numpy(), variants[own["variant"].iloc[0]]["color"]
        spread = np.linspace(-0.3, 0.1, len(scores) + 2)[1:-1]  # so that equal scores stay apart
        place.plot(scores, row + spread, "o", color=colour, alpha=0.5, ms=0.7 * dot, mew=0)
        mean, reach = error_bar(scores, limits)
        place.errorbar(mean, row + 0.25, xerr=reach, fmt="D", color=colour, ms=0.85 * dot)
    place.set_yticks(range(len(names)), names)
    place.set(xlabel=_axis(name), ylim=(len(names) - 0.4, -0.6))
    place.grid(False, axis="y")
    return figure


def swept_numbers(runs: pd.DataFrame, implied: Collection[str] = ()) -> list[str]:
    """The numeric settings that take several values within a variant, and follow from no other."""
    numbers = runs.filter(regex=r"^(env|network|buffer|schedule|learner)\.").select_dtypes("number")
    # A number that differs only between two kinds of learner came with them, and was not swept.
    varies = numbers.groupby([runs["variant"], runs["learner.kind"]]).nunique().max() > 1
    return [key for key in varies.index[varies] if key not in implied]


def _series(results: Results, runs: pd.DataFrame, *keys: str) -> Iterator[tuple[str, pd.DataFrame]]:
    """Groups of runs that differ only by seed and by `keys`, each with its name."""
    for key in keys:
        if key not in runs or not pd.api.types.is_numeric_dtype(runs[key]):
            raise UserError(f"{key} is not a numeric setting.{did_you_mean(key, runs.columns)}")
    runs = runs.dropna(subset=list(keys))
    envs = dict(zip(runs["setting"], runs["env"], strict=True))
    labels = label_within(envs, results.settings, ignoring=keys, implied=results.implied)
    for _, own in runs.groupby([str(labels[s]) for s in runs["setting"]], sort=False):
        yield str(page().naming.label(labels[own["setting"].iloc[0]])), own


def against(
    results: Results,
    key: str,
    env: str | None = None,
    *,
    metric: str = "eval_return",
    threshold: float | None = None,
    axes: Where = None,
) -> Figure:
    """The mean score and its 95% interval at each value of a swept number."""
    env, name, runs, limits = _scored(results, env, metric, threshold)
    series = list(_series(results, runs, key))
    check_lines(f"{env}: mean {name}", len(series))
    figure, [place] = canvas(f"{env}: mean {name}, with 95% intervals", 1, axes)
    variants = looks(results.outcomes["variant"])
    one_line_each = len(series) == len({own["variant"].iloc[0] for _, own in series})
    for order, (label, own) in enumerate(series):
        values, scores = zip(*own.groupby(key)["score"], strict=True)
        bars = [error_bar(s.dropna().to_numpy(), limits) for s in scores]
        means, reaches = zip(*bars, strict=True)
        style = variants[own["variant"].iloc[0]] if one_line_each else look(order)
        text = plain(_counted_per("point", label, own, [key]), 36)
        place.errorbar(values, means, np.hstack(reaches), marker="o", label=text, **style)
    ticks = np.unique(runs[key].dropna())
    if ticks[0] > 0 and ticks[-1] >= 10 * ticks[0]:
        place.set_xscale("log")
    if len(ticks) <= 10:
        place.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        place.minorticks_off()
    place.set(xlabel=plain(page().naming(key)), ylabel=_axis(name))
    legends([place])
    return figure


def heat_map(
    results: Results,
    x: str,
    y: str,
    env: str | None = None,
    *,
    metric: str = "eval_return",
    threshold: float | None = None,
    axes: Where = None,
) -> Figure:
    """The mean score at each pair of two swept numbers, with a panel for whatever else differs."""
    env, name, runs, _ = _scored(results, env, metric, threshold)
    series = list(_series(results, runs, x, y))
    figure, places = canvas(f"{env}: mean {name}", len(series), axes, size=(6.5, 4.4))
    limits = runs.groupby("setting")["score"].mean().agg(["min", "max"]).fillna(0)
    for place, (label, own) in zip(places, series, strict=True):
        means = own.groupby([y, x])["score"].mean().unstack()
        means = means.rename(index="{:g}".format, columns="{:g}".format)
        shown = {
            "annot": means.size <= (25 if page().width else 100),
            "fmt": ".4g",
            "cmap": "viridis",
            "cbar_kws": {"label": _axis(name)},
        }
        sns.heatmap(means, vmin=limits["min"], vmax=limits["max"], ax=place, **shown)
        place.set_title(fitted(_counted_per("cell", label, own, [x, y]), 70, 34), fontsize="medium")
        place.set(xlabel=plain(page().naming(x)), ylabel=plain(page().naming(y)))
        place.invert_yaxis()
        place.grid(False)
    return figure
