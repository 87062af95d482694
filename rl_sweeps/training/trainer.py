"""Drives the loop in short stretches, and records and evaluates between them."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import numpy as np

from rl_sweeps.compiled.jit import working_seconds
from rl_sweeps.compiled.streams import Use, derive_seed
from rl_sweeps.config.identity import Setting
from rl_sweeps.envs.generators import generators_kept
from rl_sweeps.envs.lanes import as_env
from rl_sweeps.envs.unfit import Unfit
from rl_sweeps.errors import Diverged
from rl_sweeps.plugins.faults import naming_the_plugin
from rl_sweeps.training.clock import NEVER
from rl_sweeps.training.evaluation import evaluate
from rl_sweeps.training.history import History
from rl_sweeps.training.pace import FIRST_STRETCH, MOST_TEST_LANES, next_stretch
from rl_sweeps.training.recipe import RunRecipe

PYTHON_LANES = 8  # in evaluation; each is a whole environment in memory


class Ending(NamedTuple):
    """Of a run that could not go on."""

    status: Literal["diverged", "faulty"]
    cause: str


class Trainer:
    def __init__(self, setting: Setting, seed: int, compiled: bool = True) -> None:
        """Unless `compiled`, rules and objectives run as plain Python."""
        self.config, self.seed, self.compiled = setting.config, seed, compiled
        self.recipe = recipe = RunRecipe(setting.config, setting.spaces)
        self.clock, self.history = recipe.new_clock(), History()
        self.model = recipe.agent.build(self.clock, seed, compiled)
        lanes, kwargs = self.config.schedule.envs, self.config.env.train_kwargs
        self.env = recipe.env.build(lanes, derive_seed(seed, Use.ENVIRONMENT) - 1, kwargs)
        agent, limit = self.model.agent, recipe.agent.slope_limit()
        self.replay = recipe.replay.build(agent, limit, self.clock, seed, compiled)
        self.loop = recipe.build(as_env(self.env), self.model, self.replay, self.clock, seed)
        self._eval_env: Any = None
        self.ending: Ending | None = None
        with self._noting_faults("training"):
            for lane in range(lanes):
                self.loop.begin_episode(lane)

    @property
    def state(self) -> dict[str, Any]:
        """All that a checkpoint holds."""
        rule = self.replay.rule and self.replay.rule.state
        return {"loop": self.loop, "env": self.env, "rule": rule, "history": self.history}

    @contextmanager
    def _noting_faults(self, stage: str) -> Iterator[None]:
        try:
            with naming_the_plugin(lambda: f"at step {self.steps}", self.compiled):
                yield
        except Unfit as unfit:
            self.ending = Ending("faulty", f"{unfit} in {stage}, after {self.steps} steps")
        except Diverged as error:
            self.ending = Ending("diverged", f"{error} at step {self.steps}")

    def abandon_lost_episodes(self) -> int:
        """After a restore, replace the episodes that did not repeat. Returns how many."""
        if self.recipe.env.is_compiled or self.clock.is_over():
            return 0
        with self._noting_faults("training"):
            for lane in self.env.lost_lanes:
                self.history.lost_episodes.append(self.steps)
                self.loop.begin_episode(lane)
        return len(self.env.lost_lanes)

    @property
    def steps(self) -> int:
        return self.clock.steps

    @property
    def share_done(self) -> float:
        return self.clock.progress()

    def train(self, pause: Callable[[], None]) -> None:
        """Train to the end. The state is fit for a checkpoint whenever `pause` is called."""
        schedule, history = self.config.schedule, self.history
        every, stretch = schedule.eval_every or NEVER, FIRST_STRETCH
        while True:
            over = self.clock.is_over()
            evaluated = history.last_evaluated_step()
            next_evaluation = (evaluated // every + 1) * every
            last_chance = over and schedule.keep_best and evaluated < self.steps
            if (self.steps >= next_evaluation or last_chance) and not self.ending:
                with self._noting_faults("a periodic evaluation"):
                    self._evaluate_periodically(pause)
                continue
            over = over or bool(self.ending) or self.stopped_early()
            # A point per 1% of the steps so far keeps the series short at any length of run.
            recorded = history.last_point("step")
            next_point = recorded + max(250, recorded // 100)
            if self.steps >= next_point or (over and self.steps > recorded):
                self._record_point()
            elif over:
                self._check_weights()
                return
            else:
                # Steps get dearer when learning starts, so the pace is found afresh there.
                stretch = min(stretch, max(FIRST_STRETCH, abs(self.steps - self.loop.warmup)))
                seconds = self._advance(min(self.steps + stretch, next_point, next_evaluation))
                stretch = next_stretch(stretch, seconds)
                if not self.ending:
                    pause()

    def _advance(self, until: int) -> float:
        start = working_seconds()
        with self._noting_faults("training"):
            self.loop.advance(until)
        if (tally := self.loop.tally).logged:
            ended = tally.log[: tally.logged]
            self.history.episodes.extend(ended)
            for episode_return in ended["return"].tolist():
                self.history.return_sum += episode_return
            tally.logged = 0
        seconds = working_seconds() - start
        self.history.train_seconds += seconds
        return seconds

    def _record_point(self) -> None:
        clock, tally, history = self.clock, self.loop.tally, self.history
        episodes = clock.episodes - history.last_point("episodes")
        updates = clock.updates - history.last_point("updates")
        point = {
            "step": clock.steps,
            "seconds": history.train_seconds,
            "episodes": clock.episodes,
            "updates": clock.updates,
            "return": _mean(history.return_sum, episodes),
            "loss": _mean(tally.loss_sum, updates),
            "mean_q": _mean(tally.q_sum, updates),
            "effective_share": self.replay.effective_share(),
            "replay_age": _mean(tally.age_sum, updates),
            "never_replayed": 1 - tally.replayed / clock.steps,
        }
        point |= self.model.agent.series()
        if not self.ending:
            with self._noting_faults("training"):
                point |= self.replay.logged_by_rule()
        history.series.append(point)
        history.return_sum = tally.loss_sum = tally.q_sum = tally.age_sum = 0.0

    def _evaluate(
        self, episodes: int, use: Use, statistics: dict[str, np.ndarray], pause: Callable[[], None]
    ) -> np.ndarray:
        start, schedule = working_seconds(), self.config.schedule
        with generators_kept(self.config):
            if self._eval_env is None:
                # Not `is_compiled`: the tabular tasks keep the lanes that they have in Gymnasium.
                lanes = MOST_TEST_LANES if self.config.env.compiled else PYTHON_LANES
                lanes = lanes if self.recipe.spaces.independent else 1
                lanes = min(lanes, schedule.tests * schedule.test_episodes)
                seed = derive_seed(self.seed, Use.FINAL_EVALUATION) - 1
                self._eval_env = self.recipe.env.build(lanes, seed, {})
            if statistics:
                self._eval_env.freeze_statistics(statistics)
            first_seed = derive_seed(self.seed, use)
            returns = evaluate(
                as_env(self._eval_env), self.model.agent, episodes, first_seed, pause
            )
        self.history.eval_seconds += working_seconds() - start
        return returns

    def _evaluate_periodically(self, pause: Callable[[], None]) -> None:
        schedule, history, statistics = self.config.schedule, self.history, self._statistics()
        returns = self._evaluate(schedule.eval_episodes, Use.PERIODIC_EVALUATION, statistics, pause)
        is_best = history.add_evaluation(self.steps, self.clock.episodes, returns)
        if schedule.keep_best and is_best:
            history.best_weights, history.best_statistics = self.model.copy_weights(), statistics

    def _statistics(self) -> dict[str, np.ndarray]:
        return {} if self.recipe.env.is_compiled else self.env.pooled_statistics()

    def final_statistics(self) -> dict[str, np.ndarray]:
        """The wrappers' running statistics that go with the network that is tested and stored."""
        return self.history.best_statistics or self._statistics()

    def stopped_early(self) -> bool:
        returns = self.history.periodic_returns
        if not (self.config.schedule.early_stop and returns):
            return False
        return bool(returns[-1].mean() >= self.loop.goal)

    def test(self, pause: Callable[[], None]) -> np.ndarray:
        """The returns of the final network, or of the best one, as (tests, episodes).

        There are none if the environment turns out to be faulty.
        """
        if self.history.best_weights:
            self.model.load_weights(self.history.best_weights)
        shape = self.config.schedule.tests, self.config.schedule.test_episodes
        returns, statistics = np.zeros((0, 0)), self.final_statistics()
        with self._noting_faults("the final evaluation"):
            returns = self._evaluate(math.prod(shape), Use.FINAL_EVALUATION, statistics, pause)
            returns = returns.reshape(shape)
        return returns

    def _check_weights(self) -> None:
        weights = self.model.copy_weights().values()
        if not (self.ending or all(np.isfinite(each).all() for each in weights)):
            cause = f"the weights were NaN or infinite at step {self.steps}"
            self.ending = Ending("diverged", cause)

    def close(self) -> None:
        if not self.recipe.env.is_compiled:
            for env in filter(None, (self.env, self._eval_env)):
                env.close()


def _mean(total: float, count: int) -> float:
    return total / count if count else math.nan
