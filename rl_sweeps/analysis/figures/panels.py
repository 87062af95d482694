"""Lays one environment's settings out as panels of lines. Bands are 95% t intervals over seeds."""

import itertools
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from rl_sweeps.analysis.comparing.scores import range_of_returns
from rl_sweeps.analysis.curve_frames import Curves
from rl_sweeps.analysis.figures.legends import legends
from rl_sweeps.analysis.figures.page import page
from rl_sweeps.analysis.figures.style import Where, canvas, check_lines, fitted, look, looks, plain
from rl_sweeps.analysis.intervals import mean_and_margin
from rl_sweeps.analysis.results import LOST, Results
from rl_sweeps.errors import UserError, did_you_mean

MOST_COLUMNS = 3

Limits = tuple[float, float]
UNBOUNDED: Limits = -np.inf, np.inf


@dataclass(frozen=True)
class Read:
    """One setting's finished runs. Called with a prefix, it gives each one's curves."""

    results: Results
    setting: str
    seeds: list[int]
    peers: pd.DataFrame  # the finished runs of its experiment in this figure

    def __call__(self, prefix: str) -> list[Curves]:
        return [self.results.curves(self.setting, seed, prefix) for seed in self.seeds]

    @property
    def env(self) -> dict[str, Any]:
        return self.results.descriptions[self.setting]["config"]["env"]

    @property
    def limits(self) -> Limits:
        """What a return can be."""
        return range_of_returns(self.results, self.setting, self.seeds[0]) or UNBOUNDED


Draw = Callable[[Axes, Read, dict[str, Any]], None]


def runs_of(results: Results, env: str | None) -> tuple[str, pd.DataFrame]:
    """An environment's name and runs. It need not be named if it is the only one."""
    envs = list(results.outcomes["env"].unique())
    if env not in envs and (env is not None or len(envs) != 1):
        hint = did_you_mean(env or "", envs)
        raise UserError(f"Name an environment that has runs: {', '.join(envs) or 'none'}.{hint}")
    env = env or envs[0]
    return env, page().naming.arranged(results.outcomes[results.outcomes["env"] == env])


def counted(name: str, shown: int | str, runs: pd.DataFrame) -> str:
    statuses = list(runs["status"])
    lost = [f"{statuses.count(status)} {status}" for status in LOST if status in statuses]
    return f"{name} ({', '.join([f'n={shown}', *lost])})"


def interval(by_run: np.ndarray, limits: Limits) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, and the ends of its interval as far as they are possible."""
    mean, margin = mean_and_margin(by_run)
    margin = np.nan_to_num(margin)  # where all runs agree, or a band would lose both neighbours
    low, high = by_run.min(axis=0, initial=limits[0]), by_run.max(axis=0, initial=limits[1])
    return mean, np.maximum(mean - margin, low), np.minimum(mean + margin, high)


def error_bar(by_run: np.ndarray, limits: Limits) -> tuple[float, np.ndarray]:
    """The mean, and how far its interval reaches below and above, as Matplotlib takes that."""
    mean, low, high = interval(by_run, limits)
    return float(mean), np.nan_to_num([[mean - low], [high - mean]]).clip(min=0)


def band(
    axes: Axes, x: np.ndarray, by_run: np.ndarray, style: dict[str, Any], limits: Limits
) -> None:
    mean, low, high = interval(by_run, limits)
    axes.plot(x, mean, marker="o" if len(x) <= 12 else "", **style)
    axes.fill_between(x, low, high, color=style["color"], alpha=0.12, lw=0)
    if len(x) == 1:  # a band would have no width
        axes.vlines(x, low, high, color=style["color"], alpha=0.5)
        axes.set_xlim(x[0] - 1, x[0] + 1)
    if x[-1] >= 10_000:
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))


def panels(
    results: Results,
    env: str | None,
    axes: Where,
    title: str,
    *draws: Draw,
    among: Collection[tuple[str, int]] | None = None,
) -> Figure:
    """Calls each of `draws`, in panels of its own, for each setting.

    `among` has the setting and seed of each run to draw, if not all are.
    """
    env, runs = runs_of(results, env)
    check_lines(f"{env}: {title}", runs["setting"].nunique())
    finished = runs[runs["status"] == "finished"]
    if among is not None:
        finished = finished.loc[
            [tuple(run) in among for run in finished[["setting", "seed"]].values]
        ]
    # Where variants share conditions, each condition has a panel. Otherwise all are lines in one.
    settings = runs[runs["variant"] != "random"].drop_duplicates("setting")
    by_variant = settings["variant"].nunique() > 1 and settings["variant"].duplicated().any()
    groups, naming = [("", finished)], page().naming
    if by_variant:
        groups = [
            (naming.label(results.labels[own["setting"].iloc[0]]).condition, own)
            for _, own in finished.groupby("condition", sort=False)
        ]
    elif finished["experiment"].nunique() > 1:
        groups = [(f"Experiment {number}", own) for number, own in finished.groupby("experiment")]

    variants = looks(results.outcomes["variant"])
    cells = list(itertools.product(groups, draws))
    layout: Any = (
        {"columns": min(len(draws), MOST_COLUMNS), "size": (6.2, 4.4)} if len(draws) > 1 else {}
    )
    figure, places = canvas(f"{naming(env)}: {title}", len(cells), axes, **layout)
    for place, ((condition, members), draw) in zip(places, cells, strict=True):
        place.set_title(fitted(condition, 70, 34), fontsize="medium")
        one_line_each = members["variant"].nunique() == members["setting"].nunique()
        for order, (setting, own) in enumerate(members.groupby("setting", sort=False)):
            label = results.labels[str(setting)]
            style = variants[label.variant] if one_line_each else look(order)
            name = naming.label(label).variant if by_variant else str(naming.label(label))
            text = counted(name, len(own), runs[runs["setting"] == setting])
            peers = finished[finished["experiment"] == results.experiments[str(setting)]]
            read = Read(results, str(setting), list(own["seed"]), peers)
            draw(place, read, style | {"label": plain(text, 36)})
    legends(places)
    return figure
