"""Puts replay together: the storage, a sampler and its rule."""

import math
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from rl_sweeps.agents.agent import Agent
from rl_sweeps.compiled.links import Overriding
from rl_sweeps.compiled.streams import Use, derive_seed, new_stream
from rl_sweeps.config.user_code import is_users
from rl_sweeps.recipe import BaseRecipe, keys_of, recipe_named
from rl_sweeps.replay.batch import Batch, new_batch
from rl_sweeps.replay.own_rules.recipe import RuleRecipe
from rl_sweeps.replay.priorities import Priorities, new_priorities
from rl_sweeps.replay.sampler import SamplerRecipe, Supplies
from rl_sweeps.replay.samplers.large_batch import LargeBatch
from rl_sweeps.replay.storage import OUTCOME, Storage, new_storage, observation_bytes
from rl_sweeps.replay.sum_tree import new_sum_tree
from rl_sweeps.training.clock import Clock
lazy from rl_sweeps.replay.own_rules.building import BuiltRule, Surroundings
lazy from rl_sweeps.replay.own_rules.trial import try_rule


class Replay(NamedTuple):
    storage: Storage
    sampler: Any
    batch: Batch
    priorities: Priorities | None
    rule: Any = None  # a `BuiltRule`

    def effective_share(self) -> float:
        """Of the stored transitions, how many equally likely ones would give as varied a draw."""
        if self.rule and "draw" in self.rule.callers:
            return math.nan
        if self.priorities is None:
            return 1.0
        return self.priorities.tree.effective_size(self.storage.size) / self.storage.size

    def logged_by_rule(self) -> dict[str, float]:
        return self.rule.logged() if self.rule else {}


class ReplayRecipe(BaseRecipe):
    @cached_property
    def sampler(self) -> SamplerRecipe:
        name = self.config.buffer.sampler
        recipe = recipe_named("rl_sweeps.replay.samplers", name, "buffer.sampler")
        return recipe(self.config, self.spaces)

    @cached_property
    def rule(self) -> RuleRecipe:
        return RuleRecipe(self.config, self.spaces, self.sampler.calls)

    def ingredients(self) -> list[BaseRecipe]:
        return [self.sampler, self.rule]

    def trial(self) -> str | None:
        return (
            self.config.buffer.model_dump_json() if any(map(is_users, self.rule.code())) else None
        )

    def try_out(self) -> None:
        try_rule(self.config, self.spaces, " or ".join(filter(is_users, self.rule.code())))

    def used_keys(self) -> set[str]:
        used = keys_of("buffer", "capacity batch_size sampler large_batch")
        if self.config.buffer.large_batch > 1:
            used |= keys_of("buffer", "signal floor by_slope")
        return used

    def memory(self) -> int:
        buffer, spaces = self.config.buffer, self.spaces
        slot = OUTCOME.itemsize + spaces.action_rows(1).nbytes + 2 * spaces.legal_rows(1).nbytes
        steps = self.config.schedule.most_steps(spaces.time_limit)
        observations = observation_bytes(spaces, buffer.capacity, steps)
        return buffer.capacity * slot + observations + 24 * buffer.draws * spaces.features

    def build(
        self, agent: Agent, slope_limit: float, clock: Clock, seed: int, compiled: bool = True
    ) -> Replay:
        config, buffer = self.config, self.config.buffer
        lanes, n_step, gamma = config.schedule.envs, config.learner.n_step, config.learner.gamma
        storage = new_storage(self.spaces, buffer.capacity, lanes, n_step, gamma)
        kept = self.sampler.new_priorities()
        priorities = kept or new_priorities(new_sum_tree(1), 1, first=1.0)

        rule = None
        if self.rule.plugins:
            around = Surroundings(storage, priorities, kept is not None, agent, clock)
            rule = BuiltRule(self.rule, around, derive_seed(seed, Use.RULE), compiled)
        methods = rule.methods if rule else Overriding()
        supplies = Supplies(storage, priorities, methods, clock, derive_seed(seed, Use.SAMPLING))
        sampler: Any = self.sampler.build(supplies)
        if rule:
            sampler = rule.around(sampler)

        if buffer.large_batch > 1:
            large_batch = LargeBatch(
                source=sampler,
                stream=new_stream(derive_seed(seed, Use.LARGE_BATCH)),
                agent=agent,
                storage=storage,
                candidates=new_batch(self.spaces, buffer.draws, buffer.signal),
                sizes=np.zeros(buffer.draws),
                cumulative=np.zeros(buffer.draws),
                floor=buffer.floor,
                ceiling=slope_limit if buffer.by_slope else math.inf,
            )
            sampler = Overriding(large_batch, sampler)
        batch = new_batch(self.spaces, buffer.batch_size, buffer.signal)
        return Replay(storage, sampler, batch, kept, rule)
