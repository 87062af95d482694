"""The `schedule` section of the settings."""

from typing import Annotated, Literal

from pydantic import Field

from rl_sweeps.config.section import Count, Natural, NotNegative, Positive, Section, Share, Width


class EpsilonConfig(Section):
    decay: Literal["exponential", "linear", "constant"]
    start: Share
    end: Share
    rate: Positive
    steps: Count
    random_steps: Natural = 0
    delay: Natural = 0
    hold: Count = 1


class NoiseConfig(Section):
    scale: NotNegative = 0.1
    correlation: Annotated[float, Field(ge=0, lt=1)] = 0.0


class ScheduleConfig(Section):
    episodes: Count | None = None
    steps: Count | None = None
    envs: Annotated[int, Field(ge=1, le=4096)] = 1
    warmup: Natural = 0
    update_every: Count
    updates: Count
    epsilon: EpsilonConfig
    noise: NoiseConfig = NoiseConfig()
    tests: Annotated[int, Field(ge=1, le=1000)]
    test_episodes: Width
    eval_every: Count | None = None
    eval_episodes: Width
    early_stop: bool = False
    keep_best: bool = False

    def most_steps(self, time_limit: int) -> int:
        """At the end, the other lanes' episodes are still open."""
        by_episodes = self.episodes and (self.episodes + self.envs - 1) * time_limit
        return min(filter(None, (self.steps, by_episodes)))

    def likely_steps(self, time_limit: int) -> float:
        return self.steps or self.most_steps(time_limit) / 2
