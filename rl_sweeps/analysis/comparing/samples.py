"""What a comparison starts from, whether the runs are ours or anyone's."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from rl_sweeps.labels import Label

Range = tuple[float, float]
Place = tuple[int, str]  # an experiment and one of its environments


@dataclass(frozen=True, eq=False)
class Sample:
    """The runs of one setting."""

    experiment: int
    label: Label  # among all of its environment
    local: Label  # among those of its experiment
    conditions: dict[str, str]  # what a baseline must share with it, where there are several
    rows: np.ndarray  # its runs' positions in `Scores.runs`
    setting: str = ""  # its identity, if the runs are ours

    @property
    def place(self) -> Place:
        return self.experiment, self.label.env


class Note(NamedTuple):
    experiment: int | None  # None if it is about them all
    text: str


@dataclass
class Scores:
    runs: pd.DataFrame  # experiment, env, variant, condition, label, status, score
    samples: list[Sample]
    names: dict[int, str]  # the metric in words, for each experiment
    contexts: dict[Place, str] = field(default_factory=dict)  # as in `Results`
    ranges: dict[Place, Range] = field(default_factory=dict)  # where it is known
    notes: list[Note] = field(default_factory=list)
    metrics: dict[int, str] = field(default_factory=dict)  # each experiment's, if the runs are ours
    folders: dict[str, str] = field(default_factory=dict)  # as in `Results`
    commands: dict[str, list[str]] = field(default_factory=dict)  # as in `Results`


def by_place(samples: list[Sample]) -> dict[Place, list[Sample]]:
    found = defaultdict(list)
    for sample in samples:
        found[sample.place].append(sample)
    return dict(found)
