"""Lays one environment's settings out as panels of lines. Bands are 95% t intervals over seeds."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from rl_sweeps.analysis.figures.style import SPARE, Where, canvas, legend, look, plain
from rl_sweeps.analysis.intervals import mean_and_margin
from rl_sweeps.analysis.results import Curves, Results
from rl_sweeps.errors import UserError, did_you_mean


@dataclass(frozen=True)
class Read:
    """One setting's finished runs. Called with a prefix, it gives each one's curves."""

    results: Results
    setting: str
    seeds: list[int]

    def __call__(self, prefix: str) -> list[Curves]:
        return [self.results.curves(self.setting, seed, prefix) for seed in self.seeds]

    @property
    def env(self) -> dict[str, Any]:
        return self.results.descriptions[self.setting]["config"]["env"]


Draw = Callable[[Axes, Read, dict[str, Any]], None]


def runs_of(results: Results, env: str | None) -> tuple[str, pd.DataFrame]:
    """An environment's name and runs. It need not be named if it is the only one."""
    envs = list(results.runs["env"].unique())
    if env not in envs and (env is not None or len(envs) != 1):
        hint = did_you_mean(env or "", envs)
        raise UserError(f"Name an environment that has runs: {', '.join(envs) or 'none'}.{hint}")
    return env or envs[0], results.runs[results.runs["env"] == (env or envs[0])]


def counted(name: str, shown: int, runs: pd.DataFrame) -> str:
    diverged = (runs["status"] == "diverged").sum()
    return f"{name} (n={shown}{f', {diverged} diverged' * bool(diverged)})"


def band(axes: Axes, x: np.ndarray, by_run: np.ndarray, style: dict[str, Any]) -> None:
    mean, margin = mean_and_margin(by_run)
    axes.plot(x, mean, linewidth=1.6, marker="o" if len(x) <= 12 else "", **style)
    axes.fill_between(x, mean - margin, mean + margin, color=style["color"], alpha=0.12, lw=0)
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))


def panels(
    results: Results, env: str | None, axes: Where, title: str, *draws: Draw, having: str = ""
) -> Figure:
    """Calls each of `draws`, in panels of its own, for each setting.

    Runs with no value in the curve that `having` names are left out.
    """
    env, runs = runs_of(results, env)
    finished = runs[runs["status"] == "finished"]
    if having:
        keys = finished[["setting", "seed"]].to_numpy()
        curves = (results.curves(setting, seed, having)[""] for setting, seed in keys)
        finished = finished.loc[[np.isfinite(values).any() for values in curves]]
    # Where variants share conditions, each condition has a panel. Otherwise all are lines in one.
    settings = runs[runs["variant"] != "random"].drop_duplicates("setting")
    by_variant = settings["variant"].nunique() > 1 and settings["variant"].duplicated().any()
    groups = list(finished.groupby("condition", sort=False)) if by_variant else [("", finished)]

    cells = list(itertools.product(groups, draws))
    layout: Any = {"columns": len(draws), "size": (6.2, 4.4)} if len(draws) > 1 else {}
    figure, places = canvas(f"{env}: {title}", len(cells), axes, **layout)
    for place, ((condition, members), draw) in zip(places, cells, strict=True):
        place.set_title(plain(str(condition)), fontsize="medium")
        for order, (setting, own) in enumerate(members.groupby("setting", sort=False)):
            label = results.labels[str(setting)]
            style = look(label.variant)
            if settings["variant"].nunique() == 1 and label.condition:
                style = {"color": SPARE[order % len(SPARE)]}
            name = label.variant if by_variant else str(label)
            text = counted(name, len(own), runs[runs["setting"] == setting])
            read = Read(results, str(setting), list(own["seed"]))
            draw(place, read, style | {"label": plain(text, 36)})
        if draw is draws[-1]:
            legend(place)
    return figure
