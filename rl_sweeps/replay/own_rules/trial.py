"""Tries a rule on made-up transitions, so that its faults show before any run starts."""

import inspect
import itertools
import warnings

import numpy as np

from rl_sweeps.config.schema import Config
from rl_sweeps.envs.lanes import new_lanes
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.plugins.faults import on_trial
from rl_sweeps.plugins.hazards import refuse_hazards
from rl_sweeps.replay.batch import Batch
from rl_sweeps.replay.recipe import Replay, ReplayRecipe
from rl_sweeps.training.clock import Clock

ERRORS = [-3.0, 0.5, -0.01, 40.0]
EPISODE_LENGTHS = (20, 1, 7)
LARGEST_CAPACITY = 5000


class _MadeUpAgent:
    def explore(self) -> None: ...

    def perform(self) -> None: ...

    def score(self, batch: Batch) -> None:
        for scores in (batch.errors, batch.reducible_losses, batch.q_values):
            scores[:] = np.resize(ERRORS, len(scores))


def try_rule(config: Config, spaces: Spaces, path: str) -> None:
    """First in Python, which explains a plain mistake best, and then compiled."""
    config = config.model_copy(deep=True)
    config.buffer.capacity = min(config.buffer.capacity, LARGEST_CAPACITY)
    config.schedule.envs = config.buffer.large_batch = 1
    recipe = ReplayRecipe(config, spaces)
    for plugin in recipe.rule.functions.values():
        refuse_hazards(plugin.label, plugin.function)
    for name, method in inspect.getmembers(recipe.rule.rule_class, inspect.isfunction):
        if name != "log":
            refuse_hazards(f"{config.buffer.rule}.{name}", method)
    schedule = config.schedule
    steps = min(max(schedule.warmup, schedule.update_every), LARGEST_CAPACITY)
    for compiled in (False, True):
        clock = Clock(step_budget=4 * steps + sum(EPISODE_LENGTHS))
        with (
            on_trial(path, "made-up errors from -3 to 40", compiled),
            warnings.catch_warnings(action="ignore"),
        ):
            replay = recipe.build(_MadeUpAgent(), np.inf, clock, 0, compiled)  # type: ignore[arg-type]
            _exercise(replay, spaces, clock, steps)


def _exercise(replay: Replay, spaces: Spaces, clock: Clock, steps: int) -> None:
    """The first update comes when a run's would, and the second after whole episodes."""
    storage, sampler, batch = replay.storage, replay.sampler, replay.batch
    lanes, random = new_lanes(spaces, 1), np.random.default_rng(0)
    observation, lanes.legal[:] = lanes.observations.view(spaces.rows(0).dtype), True
    lengths = itertools.cycle(EPISODE_LENGTHS)
    places = ((position, length) for length in lengths for position in range(length))

    def call(name: str, *arguments: object) -> None:
        getattr(sampler, name, lambda *_: None)(*arguments)

    for count in (steps, sum(EPISODE_LENGTHS)):
        for position, length in itertools.islice(places, count):
            if spaces.continuous:
                lanes.actions[0] = random.uniform(-1, 1, spaces.actions)
            else:
                lanes.actions[0] = random.integers(spaces.actions)
            storage.begin(lanes, 0)
            observation[0] = random.integers(spaces.states or 2, size=spaces.features)
            last, reward = position == length - 1, float(random.integers(2))
            storage.finish(lanes, 0, reward, position, last, last)
            clock.steps += 1
            call("admit", storage.newest)
            if last:
                call("close_episode", storage.newest, True)
        sampler.draw(batch)
        storage.gather(batch)
        _MadeUpAgent().score(batch)
        call("reprioritise", batch)
        call("end_update", batch)
        storage.note_replay(batch)
    getattr(replay.rule.methods, "on_interval", lambda: None)()
    replay.logged_by_rule()
