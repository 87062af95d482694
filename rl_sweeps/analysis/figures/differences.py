"""Figures of a comparison."""

from matplotlib.figure import Figure

from rl_sweeps.analysis.comparing.comparison import Comparison
from rl_sweeps.analysis.figures.legends import legends
from rl_sweeps.analysis.figures.page import page
from rl_sweeps.analysis.figures.style import (
    Where,
    canvas,
    check_lines,
    fitted,
    height_of,
    looks,
    plain,
)
from rl_sweeps.errors import UserError
from rl_sweeps.labels import Label

KEY = "●\xa0better\xa0or\xa0worse, ■\xa0equivalent, ○\xa0cannot\xa0tell. Grey: too small to matter."
KEY_INCHES = 0.35  # its height in print


def forest(comparison: Comparison, *, axes: Where = None) -> Figure:
    """Each difference from the baseline, with a panel per environment."""
    title, naming = "Differences from the baseline, with 95% intervals", page().naming
    check_lines(title, len(comparison.matches))
    if comparison.pairs.empty:
        raise UserError("A forest plot needs a variant and a baseline.")
    sides = [(naming.label(a.local), naming.label(b.local)) for a, b in comparison.matches]
    every = naming.arranged(comparison.pairs.assign(sides=sides))
    envs = [pairs for _, pairs in every.groupby(["experiment", "env"], sort=False)]
    texts = [_names(list(pairs["sides"])) for pairs in envs]
    size = 8.5, 1.7 + 0.35 * max(map(len, envs))
    height = 0.3 + KEY_INCHES / len(envs) + max(height_of(names) for _, names in texts)
    figure, places = canvas(title, len(envs), axes, size=size, print_height=height)
    variants = looks(comparison.scores.runs["variant"])
    for place, pairs, (heading, names) in zip(places, envs, texts, strict=True):
        effect = pairs["min_effect"].iloc[0]
        place.axvspan(-effect, effect, color="#eeeeee", zorder=0)
        place.axvline(0, color="grey", linewidth=1)
        for row, pair in enumerate(pairs.to_dict("records")):
            colour = variants[pair["variant"]]["color"]
            marker = "s" if pair["verdict"] == "equivalent" else "o"
            face = "white" if pair["verdict"] == "cannot tell" else colour
            place.plot([pair["low"], pair["high"]], [row, row], color=colour)
            place.plot(pair["difference"], row, marker, color=colour, mfc=face)
        place.set_yticks(range(len(names)), names)
        place.set(
            ylim=(len(names) - 0.5, -0.5),
            xlabel=fitted(f"Difference in {comparison.metric}", 70, 32),
        )
        place.set_title(heading, fontsize="medium")
        place.grid(False, axis="y")
    if axes is None:
        figure.supxlabel(fitted(KEY, 90, 50), fontsize="small")
    return figure


def _names(sides: list[tuple[Label, Label]]) -> tuple[str, list[str]]:
    """A panel's heading, and its rows' names. A baseline that all share is said once."""
    first = sides[0][1]
    if all(theirs == first for _, theirs in sides):
        heading = ", ".join(filter(None, [first.env, f"against {first}"]))
        names = [a.variant if a.condition == b.condition else str(a) for a, b in sides]
    else:
        heading = first.env
        names = [
            ", ".join(filter(None, [f"{a.variant} − {b.variant}", a.condition]))
            if a.condition == b.condition
            else f"{a} − {b}"
            for a, b in sides
        ]
    return fitted(heading, 70, 30), [fitted(name, 50, 24) for name in names]


def profiles(comparison: Comparison, *, axes: Where = None) -> Figure:
    """The share of each variant's runs that score above each level, across environments."""
    check_lines("Performance profiles", len(comparison.strata))
    if comparison.profiles.empty:
        raise UserError("Profiles need a variant with one setting in each of several environments.")
    experiments, naming = list(comparison.profiles.groupby("experiment")), page().naming
    figure, places = canvas("Performance profiles, with 95% intervals", len(experiments), axes)
    variants = looks(comparison.scores.runs["variant"])
    for place, (_, rows) in zip(places, experiments, strict=True):
        for variant, own in naming.arranged(rows.assign(env="")).groupby("variant", sort=False):
            low, high, style = (
                100 * own["share_low"],
                100 * own["share_high"],
                variants[str(variant)],
            )
            place.plot(
                own["level"], 100 * own["share"], label=plain(naming(str(variant)), 36), **style
            )
            place.fill_between(own["level"], low, high, color=style["color"], alpha=0.12, lw=0)
        place.set(
            xlabel=fitted(f"Normalised {comparison.metric}", 70, 44), ylabel="Runs above it (%)"
        )
    legends(places)
    return figure
