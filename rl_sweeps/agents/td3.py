"""TD3: Fujimoto et al., "Addressing Function Approximation Error in Actor-Critic Methods"."""

import math

import numpy as np

from rl_sweeps.agents.continuous.policy import Policy
from rl_sweeps.agents.continuous.recipe import ActorCriticRecipe
from rl_sweeps.compiled import Part, kernel
from rl_sweeps.compiled.fields import DoubleRows, Doubles, Unsaved
from rl_sweeps.compiled.streams import Stream, fill_normal


@kernel(forceinline=True)
def clip(value: float, limit: float) -> float:
    """NaN stays NaN."""
    return np.minimum(np.maximum(value, -limit), limit)


class Deterministic(Part, Policy):
    """a = tanh(output)."""

    stream: Stream
    noise: Unsaved[DoubleRows]
    proposed: Unsaved[DoubleRows]
    exploration_noise: float
    target_noise: float
    noise_clip: float

    def act(self, outputs: DoubleRows, noise: DoubleRows, actions: DoubleRows) -> None:
        for row in range(len(outputs)):
            for i in range(outputs.shape[1]):
                offset = self.exploration_noise * noise[row, i]
                actions[row, i] = clip(math.tanh(outputs[row, i]) + offset, 1.0)

    def look_ahead(self, outputs: DoubleRows, actions: DoubleRows, bonuses: Doubles) -> None:
        """The noise keeps the actor from exploiting a narrow peak in the critics."""
        fill_normal(self.stream, self.noise[: len(outputs)])
        for row in range(len(outputs)):
            for i in range(outputs.shape[1]):
                offset = clip(self.target_noise * self.noise[row, i], self.noise_clip)
                actions[row, i] = clip(math.tanh(outputs[row, i]) + offset, 1.0)
            bonuses[row] = 0.0

    def propose(self, outputs: DoubleRows, actions: DoubleRows) -> None:
        for row in range(len(outputs)):
            for i in range(outputs.shape[1]):
                actions[row, i] = self.proposed[row, i] = math.tanh(outputs[row, i])

    def propagate(self, action_slopes: DoubleRows, share: float, slopes: DoubleRows) -> None:
        for row in range(len(action_slopes)):
            for i in range(action_slopes.shape[1]):
                slopes[row, i] = action_slopes[row, i] * (1 - self.proposed[row, i] ** 2)


class Recipe(ActorCriticRecipe):
    defaults = {"target_noise": 0.2, "noise_clip": 0.5, "policy_delay": 2}
    outputs_per_action, has_target_actor, follows_lower_critic = 1, True, False

    def check(self) -> None:
        super().check()
        for name in ("target_noise", "noise_clip"):
            self.require(name, self.config.learner.params[name] >= 0, "0 or more")

    def used_keys(self) -> set[str]:
        return super().used_keys() | {"schedule.noise.scale"}

    def new_policy(self, rows: int, stream: Stream) -> Policy:
        params = self.config.learner.params
        noise, proposed = np.zeros((2, rows, self.spaces.actions))
        return Deterministic(
            stream=stream,
            noise=noise,
            proposed=proposed,
            exploration_noise=self.config.schedule.noise.scale,
            target_noise=params["target_noise"],
            noise_clip=params["noise_clip"],
        )
