"""The runs that a command asks for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rl_sweeps.config.identity import Setting
from rl_sweeps.config.schema import Judge, Options, Tune


class Entry(NamedTuple):
    """A setting's part in a study."""

    setting: Setting
    judge: Judge
    untuned: str  # the same for the settings among which tuning chooses
    tuned: dict[str, Any]


@dataclass(frozen=True)
class Request:
    settings: list[tuple[Setting, list[int]]]  # each with its seeds
    options: Options
    launcher: str  # Hydra's name for it
    launcher_config: dict[str, Any]
    ignored: list[str]  # keys that the user gave and no setting uses
    command: str  # that asks for the same runs anywhere
    entries: list[Entry]
    tune: Tune
    adds_seeds: bool  # if so, each setting has only its first seed here

    @property
    def is_study(self) -> bool:
        return self.adds_seeds or bool(self.tune.keys)

    @property
    def outputs(self) -> Path:
        return self.options.folder
