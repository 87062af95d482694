"""The baseline that learns nothing, and acts at random in evaluation too."""

from rl_sweeps.agents.agent import Agent, AgentRecipe, Model
from rl_sweeps.agents.exploration import random_action
from rl_sweeps.compiled import Part
from rl_sweeps.compiled.parts import in_python
from rl_sweeps.compiled.streams import Stream, Use, derive_seed, new_stream, uniform
from rl_sweeps.envs.lanes import Lanes
from rl_sweeps.training.clock import Clock


class RandomAgent(Part, Agent):
    stream: Stream
    actions: int

    def explore(self, lanes: Lanes) -> None:
        self.perform(lanes, self.stream)

    def perform(self, lanes: Lanes, stream: Stream) -> None:
        for lane in range(len(lanes.actions)):
            uniform(stream)  # so that it acts just as any ε-greedy agent of its seed does at ε = 1
            lanes.actions[lane, 0] = random_action(lanes.legal, lane, self.actions, stream)

    @in_python
    def series(self) -> dict[str, float]:
        return {"epsilon": 1.0}


class ContinuousRandomAgent(Part, Agent):
    stream: Stream

    def explore(self, lanes: Lanes) -> None:
        self.perform(lanes, self.stream)

    def perform(self, lanes: Lanes, stream: Stream) -> None:
        for lane in range(len(lanes.actions)):
            for i in range(lanes.actions.shape[1]):
                lanes.actions[lane, i] = 2 * uniform(stream) - 1

    @in_python
    def series(self) -> dict[str, float]:
        return {"epsilon": 1.0}


class Recipe(AgentRecipe):
    learns, continuous = False, None

    def check(self) -> None:
        self.config.learner.backend = "compiled"

    def versions(self) -> dict[str, int]:
        return {"learner": 1}

    def build(self, clock: Clock, seed: int, compiled: bool = True) -> Model:
        stream = new_stream(derive_seed(seed, Use.EXPLORATION))
        if self.spaces.continuous:
            return Model(ContinuousRandomAgent(stream=stream), {}, "compiled")
        return Model(RandomAgent(stream=stream, actions=self.spaces.actions), {}, "compiled")
