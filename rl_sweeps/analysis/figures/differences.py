"""Figures of a comparison."""

import numpy as np
from matplotlib.figure import Figure

from rl_sweeps.analysis.comparing.comparison import Comparison
from rl_sweeps.analysis.figures.style import Where, canvas, legend, look, plain
from rl_sweeps.errors import UserError


def forest(comparison: Comparison, *, axes: Where = None) -> Figure:
    """Each difference from the baseline, with a panel per environment."""
    if comparison.pairs.empty:
        raise UserError("A forest plot needs a variant and a baseline.")
    envs = list(comparison.pairs.groupby("env", sort=False))
    size = 8.5, 1.7 + 0.35 * min(max(len(pairs) for _, pairs in envs), 200)
    title = "Differences from the baseline, with 95% intervals"
    figure, places = canvas(title, len(envs), axes, size=size)
    for place, (env, pairs) in zip(places, envs, strict=True):
        effect = pairs["min_effect"].iloc[0]
        place.axvspan(-effect, effect, color="#eeeeee", zorder=0)
        place.axvline(0, color="grey", linewidth=1)
        for row, pair in enumerate(pairs.to_dict("records")):
            colour, decided = look(pair["variant"])["color"], pair["verdict"] != "cannot tell"
            place.plot([pair["low"], pair["high"]], [row, row], color=colour)
            place.plot(
                pair["difference"], row, "o", color=colour, mfc=colour if decided else "white"
            )
        shared = pairs["baseline"].nunique() == 1
        names = pairs["label"] if shared else pairs["label"] + " − " + pairs["baseline"]
        place.set_yticks(range(len(names)), [plain(name, 50) for name in names])
        key = "Filled: better or worse. Hollow: cannot tell.\nGrey: too small to matter."
        place.set(ylim=(len(names) - 0.5, -0.5), xlabel=f"{plain(comparison.metric)}\n{key}")
        heading = [str(env), f"against {pairs['baseline'].iloc[0]}" * shared]
        place.set_title(plain(", ".join(filter(None, heading))), fontsize="medium")
        place.grid(False, axis="y")
    return figure


def profiles(comparison: Comparison, *, axes: Where = None) -> Figure:
    """The share of each variant's runs that score above each level, across environments."""
    if comparison.profiles.empty:
        raise UserError("Profiles need a variant with one setting in each of several environments.")
    figure, [place] = canvas("Performance profiles, with 95% intervals", 1, axes)
    for variant, own in comparison.profiles.groupby("variant", sort=False):
        level, share, low, high = np.transpose(own.drop(columns="variant").to_numpy())
        style = look(str(variant))
        place.plot(level, 100 * share, label=plain(str(variant), 36), **style)
        place.fill_between(level, 100 * low, 100 * high, color=style["color"], alpha=0.12, lw=0)
    place.set(xlabel=plain(f"Normalised {comparison.metric}"), ylabel="Runs above it (%)")
    legend(place)
    return figure
