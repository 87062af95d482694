"""The settings, as the sections that each package defines. Defaults and meanings are in conf/.

A field's default in its section is its neutral value, at which it stays out of a run's identity.
Give every new field one, so that an upgrade keeps finished runs.
"""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from rl_sweeps.agents.settings import LearnerConfig
from rl_sweeps.config.section import Count, Natural, Positive, Section, Width
from rl_sweeps.envs.settings import EnvConfig
from rl_sweeps.networks.settings import NetworkConfig
from rl_sweeps.replay.settings import BufferConfig
from rl_sweeps.store.plans import MOST_SEEDS
from rl_sweeps.training.settings import ScheduleConfig

RULE_KEYS = ("rule", "priority", "bonus")  # a buffer that sets one, and no sampler, is prioritised

Limits = Annotated[list[float], Field(min_length=2, max_length=2)]


class Config(Section):
    """Everything about a run but its seed."""

    env: EnvConfig
    network: NetworkConfig
    buffer: BufferConfig
    schedule: ScheduleConfig
    learner: LearnerConfig
    threads: Width = 1
    device: Literal["auto", "cpu", "cuda"] = "auto"
    lookup: dict[str, Any] = {}  # only the tables that are read when a run starts


class Judge(Section):
    """How a study decides. None of this changes a run."""

    baseline: Annotated[str, Field(coerce_numbers_to_str=True)] | None
    metric: str
    min_effect: Positive | None
    score_range: Limits | None
    return_range: Limits | None
    horizon: Count | None
    threshold: float | None
    max_seeds: Annotated[int, Field(ge=2, le=MOST_SEEDS)] | None
    first_seed: Natural


class Tune(Section):
    keys: list[str]
    seeds: Annotated[int, Field(ge=1, le=MOST_SEEDS)]


class Study(Section):
    judge: Judge
    tune: Tune


class Options(Section):
    """How a sweep is carried out. None of this changes a result."""

    outputs: Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
    workers: Width | None
    dry_run: bool
    debug: bool
    tensorboard: bool
    checkpoint_seconds: Positive
    runs_per_job: Count | None

    @property
    def folder(self) -> Path:
        return Path(self.outputs).expanduser().absolute()
