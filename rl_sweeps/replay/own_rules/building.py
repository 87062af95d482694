"""Turns a rule's functions and class into parts."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from rl_sweeps.agents.agent import Agent
from rl_sweeps.compiled.links import Overriding
from rl_sweeps.compiled.streams import new_stream
from rl_sweeps.errors import UserError
from rl_sweeps.plugins.arguments import Plugin
from rl_sweeps.plugins.calls import as_part, caller
from rl_sweeps.plugins.faults import explain
from rl_sweeps.replay.batch import new_batch
from rl_sweeps.replay.own_rules.buffer import Buffer
from rl_sweeps.replay.own_rules.hooked import Hooked
from rl_sweeps.replay.own_rules.interface import (
    BONUS,
    FIRST_ARGUMENTS,
    LOG,
    METHODS,
    PRIORITY,
    Hook,
)
from rl_sweeps.replay.own_rules.random import Random
from rl_sweeps.replay.own_rules.recipe import RuleRecipe
from rl_sweeps.replay.priorities import Priorities
from rl_sweeps.replay.storage import Storage
from rl_sweeps.training.clock import NEVER, Clock


class Surroundings(NamedTuple):
    storage: Storage
    priorities: Priorities
    prioritised: bool
    agent: Agent
    clock: Clock


class BuiltRule:
    def __init__(self, recipe: RuleRecipe, around: Surroundings, seed: int, compiled: bool) -> None:
        self.recipe, self.buffer = recipe, _new_buffer(recipe, around)
        self.fields: dict[str, Any] = {"buffer": self.buffer, "clock": around.clock}
        functions = {"priority": PRIORITY, "bonus": BONUS}
        self.callers = {
            name: self._caller(plugin, functions[name], compiled)
            for name, plugin in recipe.functions.items()
        }
        self.state: Any = None  # the class's numbers and arrays
        self.log: Callable[[], Any] = dict
        if recipe.buffer.rule:
            self._add_class(recipe.buffer.rule, Random(_stream=new_stream(seed)), compiled)
        self.methods: Any = Overriding(*self.callers.values())

    def _caller(self, plugin: Plugin, hook: Hook, compiled: bool, returned: str = "None") -> Any:
        expressions, fields = FIRST_ARGUMENTS | hook.offered, self.fields
        return caller(plugin, hook.header, expressions, fields, compiled, hook.afterwards, returned)

    def _add_class(self, path: str, random: Random, compiled: bool) -> None:
        methods = self.recipe.methods
        try:
            self.state = as_part(self._instance(random), path, compiled)
        except Exception as error:  # the user's own code may raise anything
            raise UserError(f"Cannot make {path}: {explain(error)}") from error
        self.interval = getattr(self.state, "interval", math.nan)
        if "on_interval" in methods and not (np.ndim(self.interval) == 0 and self.interval >= 1):
            raise UserError(f"{path}.on_interval needs self.interval, a number of steps from 1.")
        self.fields |= {"owner": self.state, "random": random}
        for name, hook in METHODS.items():
            if name in methods:
                self.callers[name] = self._caller(methods[name], hook, compiled)
        if "log" in methods:
            self.log = self._caller(methods["log"], LOG, compiled=False, returned="result").log

    def _instance(self, random: Random) -> object:
        recipe, init = self.recipe, self.recipe.methods.get("__init__")
        offered = {
            "capacity": recipe.buffer.capacity,
            "batch_size": recipe.buffer.draws,
            "state_size": recipe.spaces.features,
            "action_count": recipe.spaces.actions,
            "gamma": recipe.config.learner.gamma,
            "random": random,
        }
        arguments = [(offered | init.numbers)[name] for name in init.named] if init else []
        return recipe.rule_class(*arguments)

    def logged(self) -> dict[str, float]:
        """The numbers that the class's `log` gives, for the run's series."""
        logged = self.log()
        if isinstance(logged, dict) and all(
            isinstance(name, str) and name.isidentifier() and isinstance(value, Real)
            for name, value in logged.items()
        ):
            return {f"rule_{name}": float(value) for name, value in logged.items()}
        raise UserError(
            f"{self.recipe.buffer.rule}.log must return a dict of numbers, with names of letters, "
            "digits and _."
        )

    def around(self, sampler: Any) -> Any:
        """The sampler, with the class's hooks, and with its own `draw` if it has one."""
        if self.state is None:
            return sampler
        buffer = self.recipe.buffer
        hooked = Hooked(
            sampler=sampler,
            hooks=self.methods,
            buffer=self.buffer,
            stale_batch=new_batch(self.recipe.spaces, buffer.batch_size, buffer.signal),
            interval=int(min(self.interval, NEVER)) if "on_interval" in self.callers else NEVER,
        )
        return Overriding(self.callers.get("draw"), hooked, sampler)


def _new_buffer(recipe: RuleRecipe, around: Surroundings) -> Buffer:
    """Only a class can reach the methods that need scratch."""
    settings = recipe.buffer
    slots, rows = (settings.capacity, settings.batch_size) if settings.rule else (0, 0)
    return Buffer(
        capacity=settings.capacity,
        _storage=around.storage,
        _priorities=around.priorities,
        _agent=around.agent,
        _batch=new_batch(recipe.spaces, rows),
        _marks=np.zeros(slots, bool),
        _is_stale=np.zeros(slots, bool),
        _stale=np.zeros(slots, np.int64),
        _prioritised=around.prioritised,
        _pixels=recipe.spaces.pixels,
        _continuous=recipe.spaces.continuous,
    )
