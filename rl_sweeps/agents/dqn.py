"""Deep Q-learning, over any network and any objective."""

from typing import Any

import numpy as np

from rl_sweeps.agents.agent import Agent, AgentRecipe, Model
from rl_sweeps.agents.exploration import EpsilonGreedy, EpsilonGreedyRecipe, is_legal
from rl_sweeps.agents.objective import Estimates, Loss, ObjectiveRecipe, Target, new_estimates
from rl_sweeps.agents.objectives.own import recipe as own
from rl_sweeps.agents.target_cache import TargetCache, new_target_cache
from rl_sweeps.compiled import Part, copy, kernel
from rl_sweeps.compiled.fields import DoubleRows, FlagRows, Unsaved, Variable
from rl_sweeps.compiled.parts import in_python
from rl_sweeps.compiled.streams import Stream, Use, derive_seed
from rl_sweeps.envs.lanes import Lanes
from rl_sweeps.networks.network import LEARNING, ONLINE, BuiltNetwork, Network
from rl_sweeps.networks.recipe import NetworkRecipe
from rl_sweeps.recipe import BaseRecipe, keys_of, recipe_named
from rl_sweeps.replay.batch import Batch
from rl_sweeps.training.clock import Clock
from rl_sweeps.training.pace import MOST_TEST_LANES

STEPS, UPDATES, EPISODES = range(3)
TARGET_UNITS = {"steps": STEPS, "updates": UPDATES, "episodes": EPISODES}


@kernel(forceinline=True)
def best_action(q: DoubleRows, legal: FlagRows, row: int) -> int:
    best, highest = 0, -np.inf
    for action in range(q.shape[1]):
        value = q[row, action] if is_legal(legal, row, action) else -np.inf
        best = action if value > highest else best
        highest = value if value > highest else highest
    return best


class Dqn(Part, Agent):
    network: Network
    target: Target
    loss: Loss
    exploration: EpsilonGreedy
    cache_tm1: TargetCache
    cache_t: TargetCache
    clock: Unsaved[Clock]
    estimates: Unsaved[Estimates]
    outputs: Unsaved[DoubleRows]
    q: Unsaved[DoubleRows]  # the same array, if an action has one atom
    pass_rows: int
    lr: float
    lr_end: float
    tau: float
    target_unit: int
    target_period: int
    since_target_moved: Variable[int] = 0
    double: bool
    reducible: bool

    def explore(self, lanes: Lanes) -> None:
        epsilon = self.exploration.epsilon(self.clock.steps)
        if epsilon < 1.0:
            self.perform(lanes, self.exploration.stream)
        self.exploration.overrule(lanes, epsilon)

    def perform(self, lanes: Lanes, stream: Stream) -> None:
        self.network.forward(ONLINE, lanes.observations, self.outputs)
        self.loss.to_q(self.outputs[: len(lanes.actions)], self.q)
        for lane in range(len(lanes.actions)):
            lanes.actions[lane, 0] = best_action(self.q, lanes.legal, lane)

    def score(self, batch: Batch) -> None:
        self.set_targets(batch)
        self.network.forward(ONLINE, batch.s_tm1, self.outputs)
        self.measure(batch, 0, len(batch.slots))

    def update(self, batch: Batch) -> tuple[float, float]:
        self.set_targets(batch)
        size, slopes = len(batch.slots), self.estimates.slopes
        share, loss, mean_q = 1.0 / size, 0.0, 0.0
        for first in range(0, size, self.pass_rows):
            end = min(first + self.pass_rows, size)
            self.network.forward(LEARNING, batch.s_tm1[first:end], self.outputs[first:end])
            self.measure(batch, first, end)
            pass_loss = pass_q = 0.0
            for i in range(first, end):
                pass_loss += batch.share(i) * batch.losses[i]
                pass_q += share * batch.q_values[i]
            self.network.backward(slopes[first:end])
            loss, mean_q = loss + pass_loss, mean_q + pass_q
        self.network.descend(self.lr + (self.lr_end - self.lr) * self.clock.progress())
        self.count(UPDATES)
        return loss, mean_q

    def set_targets(self, batch: Batch) -> None:
        estimates, network, size = self.estimates, self.network, len(batch.slots)
        self.cache_t.look_up(batch, batch.s_t, estimates.next_outputs)
        if len(estimates.next_online_outputs):
            network.forward(ONLINE, batch.s_t, estimates.next_online_outputs)
        if len(estimates.target_outputs):
            self.cache_tm1.look_up(batch, batch.s_tm1, estimates.target_outputs)
        if len(estimates.online_outputs):
            network.forward(ONLINE, batch.s_tm1, estimates.online_outputs)

        chooser = estimates.next_online_outputs if self.double else estimates.next_outputs
        self.loss.to_q(chooser[:size], self.q)
        q = chooser if chooser.shape[1] == self.q.shape[1] else self.q
        for i in range(size):
            estimates.next_actions[i] = best_action(q, batch.legal_t, i)
        self.target.fill(batch, estimates)

    def measure(self, batch: Batch, first: int, end: int) -> None:
        """Score these rows of the batch, whose online outputs are ready."""
        estimates = self.estimates
        if self.reducible:
            self.loss.measure(batch, estimates, estimates.target_outputs, first, end)
            copy(batch.losses[first:end], batch.reducible_losses[first:end])
        estimates.slopes[first:end].fill(0.0)
        self.loss.measure(batch, estimates, self.outputs, first, end)
        if self.reducible:
            for i in range(first, end):
                batch.reducible_losses[i] = batch.losses[i] - batch.reducible_losses[i]

    def begin_episode(self, lane: int) -> None:
        self.exploration.steps_left[lane] = 0

    def end_episode(self) -> None:
        self.count(EPISODES)

    def end_step(self) -> None:
        self.count(STEPS)

    def count(self, unit: int) -> None:
        """Move the target network, if this completes its period."""
        if unit == self.target_unit:
            self.since_target_moved += 1
            if self.since_target_moved == self.target_period:
                self.since_target_moved = 0
                self.network.blend_target(self.tau)
                self.cache_tm1.epoch += 1
                self.cache_t.epoch += 1

    @in_python
    def series(self) -> dict[str, float]:
        return {"epsilon": self.exploration.epsilon(self.clock.steps)}


class QLearningRecipe(AgentRecipe):
    """What DQN shares with a table."""

    @property
    def objective(self) -> ObjectiveRecipe:
        name = self.config.learner.objective
        if "." in name or ":" in name:
            return own.Recipe(self.config, self.spaces)
        recipe = recipe_named("rl_sweeps.agents.objectives", name, "learner.objective")
        return recipe(self.config, self.spaces)

    @property
    def exploration(self) -> EpsilonGreedyRecipe:
        return EpsilonGreedyRecipe(self.config, self.spaces)

    def ingredients(self) -> list[BaseRecipe]:
        return [self.objective, self.exploration]

    def used_keys(self) -> set[str]:
        return keys_of("learner", "objective gamma lr lr_end n_step reward_scale")

    def memory(self) -> int:
        return 56 * self.config.buffer.draws * self.objective.head.width

    def slope_limit(self) -> float:
        return self.objective.slope_limit()

    @property
    def reducible(self) -> bool:
        return self.config.buffer.signal == "reducible_loss"

    @property
    def double(self) -> bool:
        return self.config.learner.double and "learner.double" in self.objective.used_keys()

    def needs(self) -> set[str]:
        """Which of the estimates' optional outputs are read."""
        needs = self.objective.needs()
        if self.reducible:
            needs.add("target_outputs")
        if self.double:
            needs.add("next_online_outputs")
        return needs

    def cached_slots(self) -> tuple[int, int]:
        """How many of the target network's outputs are kept, for s_tm1 and for s_t."""
        return 0, 0

    def assemble(self, built: BuiltNetwork, clock: Clock, seed: int, compiled: bool) -> Model:
        learner, rows, objective = self.config.learner, self.config.buffer.draws, self.objective
        head = objective.head
        cache_tm1, cache_t = (
            new_target_cache(built.network, self.spaces, slots, rows, head.width)
            for slots in self.cached_slots()
        )
        outputs = np.zeros((max(rows, self.config.schedule.envs, MOST_TEST_LANES), head.width))
        target, loss = objective.build(clock, compiled)
        agent = Dqn(
            network=built.network,
            target=target,
            loss=loss,
            exploration=self.exploration.build(seed),
            cache_tm1=cache_tm1,
            cache_t=cache_t,
            clock=clock,
            estimates=new_estimates(head, rows, self.needs()),
            outputs=outputs,
            q=outputs if head.atoms == 1 else np.zeros((len(outputs), head.actions)),
            pass_rows=built.pass_rows,
            lr=learner.lr,
            lr_end=learner.lr if learner.lr_end is None else learner.lr_end,
            double=self.double,
            reducible=self.reducible,
            **self._target_schedule(),
        )
        return Model(agent, built.weights, built.engine)

    def _target_schedule(self) -> dict[str, Any]:
        learner = self.config.learner
        if learner.target == "soft":
            return {"tau": learner.tau, "target_unit": UPDATES, "target_period": 1}
        unit = TARGET_UNITS[learner.target_unit]
        return {"tau": 1.0, "target_unit": unit, "target_period": learner.target_period}


class Recipe(QLearningRecipe):
    @property
    def network(self) -> NetworkRecipe:
        return NetworkRecipe(self.config, self.spaces, self.objective.head)

    def cached_slots(self) -> tuple[int, int]:
        slots = self.config.buffer.capacity if self.config.learner.target == "hard" else 0
        # PyTorch rounds by the size of a batch, so there a second cache would change results.
        both = self.config.learner.backend == "compiled" and "target_outputs" in self.needs()
        return slots if both else 0, slots

    def ingredients(self) -> list[BaseRecipe]:
        return [*super().ingredients(), self.network]

    def used_keys(self) -> set[str]:
        moving = "tau" if self.config.learner.target == "soft" else "target_period target_unit"
        return super().used_keys() | keys_of("learner", f"target {moving}")

    def versions(self) -> dict[str, int]:
        """Replay and the loop count as part of every learner."""
        if self.config.learner.backend == "compiled":
            return {"learner": 1}
        # Running statistics, as in batch normalisation, make the order of the passes matter.
        return {"learner": 3 if self.config.network.module and self.config.learner.double else 2}

    def memory(self) -> int:
        return super().memory() + sum(self.cached_slots()) * (16 + 4 * self.objective.head.width)

    def build(self, clock: Clock, seed: int, compiled: bool = True) -> Model:
        built = self.network.build(derive_seed(seed, Use.WEIGHTS))
        return self.assemble(built, clock, seed, compiled)
