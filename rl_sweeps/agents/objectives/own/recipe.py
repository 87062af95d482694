"""A target or a loss that the user wrote, as a function of one transition, or a class of both."""

import inspect
import math
from functools import cached_property
from typing import Any

from rl_sweeps.agents.objective import Objective
from rl_sweeps.agents.objectives import dqn
from rl_sweeps.agents.objectives.own.parts import (
    FOR_LOSSES,
    FOR_TARGETS,
    NEEDS,
    OwnLoss,
    OwnTarget,
    new_transition,
)
from rl_sweeps.config.user_code import find
from rl_sweeps.errors import UserError
from rl_sweeps.plugins.arguments import Numbers, Plugin, check_all_taken, read_plugin
from rl_sweeps.training.clock import Clock
lazy from rl_sweeps.agents.objectives.own.trial import try_objective
lazy from rl_sweeps.plugins.calls import caller

OFFERED = {"target": FOR_TARGETS, "loss": FOR_LOSSES}
AS_FLOAT = "result = float(result)"


class Recipe(dqn.Recipe):
    """Where the user gives only one half, the other is DQN's."""

    @cached_property
    def plugins(self) -> dict[str, Plugin]:
        learner = self.config.learner
        path, numbers = learner.objective, Numbers(learner.params, "learner.params")
        found: Any = find(path)
        if inspect.isclass(found):
            halves = {half: f"{path}.{half}" for half in OFFERED if hasattr(found, half)}
            if not halves:
                raise UserError(f"{path} needs a static method target, or loss, or both.")
        else:
            names = inspect.signature(found).parameters if inspect.isfunction(found) else {}
            halves = {"loss" if "error" in names or "target" in names else "target": path}
        return {
            half: read_plugin(label, path, find(label), [], OFFERED[half], numbers)
            for half, label in halves.items()
        }

    def _named(self, half: str) -> set[str]:
        plugin = self.plugins.get(half)
        return plugin.named.keys() - plugin.numbers.keys() if plugin else set()

    def check(self) -> None:
        check_all_taken(self.config.learner.params, [*self.plugins.values()], "learner.params")

    def trial(self) -> str:
        return f"{self.config.learner.objective} {self.config.learner.params}"

    def try_out(self) -> None:
        try_objective(self)

    def used_keys(self) -> set[str]:
        used, named = super().used_keys(), self._named("target") | self._named("loss")
        if "loss" in self.plugins:
            used.remove("learner.loss")
        if "target" in self.plugins and not named & {"next_action", "next_value"}:
            used.remove("learner.double")
        return used

    def code(self) -> list[str]:
        return [self.config.learner.objective]

    def remarks(self) -> list[str]:
        return [f"{plugin.label} is the {half}." for half, plugin in self.plugins.items()]

    def needs(self) -> set[str]:
        """A loss's `q` is that of the pass that learns."""
        named = self._named("target") | (self._named("loss") - {"q"})
        return {NEEDS[name] for name in named & NEEDS.keys()}

    def slope_limit(self) -> float:
        return math.inf if "loss" in self.plugins else super().slope_limit()

    def build(self, clock: Clock, compiled: bool) -> Objective:
        expressions = {name: f"transition.{name}" for name in FOR_LOSSES}
        functions = {
            half: caller(
                plugin, "value(self, transition)", expressions, {}, compiled, AS_FLOAT, "result"
            )
            for half, plugin in self.plugins.items()
        }
        target, loss = super().build(clock, compiled)
        shared: dict[str, Any] = {"transition": new_transition(self.spaces.actions), "clock": clock}
        if "target" in functions:
            target = OwnTarget(function=functions["target"], **shared)
        if "loss" in functions:
            reads_q = "q" in self._named("loss")
            loss = OwnLoss(function=functions["loss"], reads_every_action=reads_q, **shared)
        return Objective(target, loss)
