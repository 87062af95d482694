"""Each variant's score against the values that tuning tried."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rl_sweeps.analysis.comparing.scores import metric_name
from rl_sweeps.analysis.figures.style import Look, canvas, legend, looks, plain
from rl_sweeps.analysis.sensitivity import Tuning, is_number
from rl_sweeps.stored_settings import as_text


def sensitivity_figures(tunings: list[Tuning]) -> Iterator[Figure]:
    """One for each environment and tuned key."""
    panels = defaultdict(list)
    for tuning in tunings:
        for key in tuning.chosen:
            if len(tuning.tried(key)) > 1:
                panels[tuning.arm.env, key].append(tuning)
    for (env, key), own in panels.items():
        figure, [axes] = canvas(
            f"Sensitivity to {key} on {env}, on the tuning seeds. A ring marks the winner.", 1, None
        )
        values = list({as_text(v): v for tuning in own for v in tuning.tried(key)}.values())
        ticks = list(map(as_text, sorted(values) if all(map(is_number, values)) else values))
        styles = looks(tuning.arm.name for tuning in own)
        for tuning in own:
            _draw(axes, tuning, key, ticks, styles[tuning.arm.name])
        axes.set_xticks(range(len(ticks)), [plain(tick) for tick in ticks])
        metric = metric_name(own[0].arm.yardstick.metric)
        axes.set(xlabel=plain(key), ylabel=plain(f"Mean {metric}"))
        legend(axes)
        yield figure


def _draw(axes: Axes, tuning: Tuning, key: str, ticks: list[str], style: Look) -> None:
    """Where other keys were tuned too, each value is shown with the best of theirs."""
    arm, means = tuning.arm, defaultdict(list)
    for candidate, scores in zip(arm.candidates, tuning.tuned.scores, strict=True):
        means[ticks.index(as_text(candidate.values[key]))].append(float(np.mean(scores)))
    best, places = min if arm.yardstick.lower_is_better else max, sorted(means)
    axes.plot(
        places, [best(means[x]) for x in places], marker=".", label=plain(arm.name, 36), **style
    )
    won = ticks.index(as_text(tuning.chosen[key]))
    axes.plot(won, best(means[won]), "o", color=style["color"], mfc="none", markersize=11)
