"""Draws the races: a row for each case, and a mark for each contender."""

from collections.abc import Sequence
from pathlib import Path

import seaborn
from matplotlib.figure import Figure
from matplotlib.ticker import StrMethodFormatter

from benchmarks.measuring import Row


def draw(rows: Sequence[Row], path: Path) -> None:
    races = [row for row in rows if len(row.rates) > 1]
    marks = [(row.case, *entry) for row in races for entry in row.rates.items()]
    cases, contenders, rates = zip(*marks, strict=True)
    with seaborn.axes_style("whitegrid"):
        figure = Figure((9, 1.2 + 0.24 * len(races)), layout="constrained")
        axes = figure.subplots()
        style = {"hue": contenders, "style": contenders, "palette": "colorblind", "s": 55}
        seaborn.scatterplot(x=rates, y=cases, **style, ax=axes)
    axes.set(xscale="log", ylim=(len(races) - 0.4, -0.6))
    axes.set_xlabel("Steps per second on one core, unless the row says otherwise")
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    beside = {"xycoords": ("axes fraction", "data"), "va": "center"}
    axes.annotate("Our lead", (1.01, -1.1), annotation_clip=False, **beside)
    for place, row in enumerate(races):
        ours, *peers = row.rates.values()
        axes.annotate(f"{ours / max(peers):.1f}×", (1.01, place), **beside)
    legend = {"bbox_to_anchor": (0.45, 1), "ncols": 4, "frameon": False}
    seaborn.move_legend(axes, "lower center", **legend)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)
