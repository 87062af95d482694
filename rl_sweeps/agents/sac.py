"""SAC: Haarnoja et al., "Soft Actor-Critic Algorithms and Applications"."""

import math

import numpy as np

from rl_sweeps.agents.continuous.policy import Policy
from rl_sweeps.agents.continuous.recipe import ActorCriticRecipe
from rl_sweeps.compiled import Part, kernel
from rl_sweeps.compiled.fields import DoubleRows, Doubles, Floats, Unsaved
from rl_sweeps.compiled.parts import in_python
from rl_sweeps.compiled.streams import Stream, fill_normal
from rl_sweeps.networks.optimiser import Optimiser, new_optimiser

LOWEST_LOG_SD, HIGHEST_LOG_SD = -20.0, 2.0  # as in the authors' code
LOG_ROOT_TAU, LOG_4 = 0.5 * math.log(math.tau), math.log(4)


@kernel(forceinline=True)
def squash(value: float) -> tuple[float, float]:
    """tanh, and the logarithm of its slope, which stays exact where the slope rounds to 0."""
    small = math.exp(-2 * abs(value))
    squashed = math.copysign((1 - small) / (1 + small), value)
    return squashed, LOG_4 - 2 * abs(value) - 2 * math.log(1 + small)


class SquashedGaussian(Part, Policy):
    """a = tanh(mean + sd × noise). The actor gives the means, then the logarithms of the sds."""

    stream: Stream
    optimiser: Optimiser
    log_temperature: Floats  # one number
    gradient: Floats
    target_entropy: float
    # Of the latest sample.
    noise: Unsaved[DoubleRows]
    squashed: Unsaved[DoubleRows]
    offsets: Unsaved[DoubleRows]  # sd × noise
    is_free: Unsaved[DoubleRows]  # 0 where ln sd was clipped, and otherwise 1
    log_densities: Unsaved[Doubles]

    def temperature(self) -> float:
        return math.exp(np.float64(self.log_temperature[0]))

    def act(self, outputs: DoubleRows, noise: DoubleRows, actions: DoubleRows) -> None:
        size = actions.shape[1]
        for row in range(len(outputs)):
            log_density = 0.0
            for i in range(size):
                log_sd = np.minimum(
                    np.maximum(outputs[row, size + i], LOWEST_LOG_SD), HIGHEST_LOG_SD
                )
                offset = math.exp(log_sd) * noise[row, i]
                action, log_slope = squash(outputs[row, i] + offset)
                log_density -= 0.5 * noise[row, i] ** 2 + log_sd + LOG_ROOT_TAU + log_slope
                actions[row, i] = self.squashed[row, i] = action
                self.offsets[row, i] = offset
                self.is_free[row, i] = log_sd == outputs[row, size + i]
            self.log_densities[row] = log_density

    def propose(self, outputs: DoubleRows, actions: DoubleRows) -> None:
        fill_normal(self.stream, self.noise[: len(outputs)])
        self.act(outputs, self.noise, actions)

    def look_ahead(self, outputs: DoubleRows, actions: DoubleRows, bonuses: Doubles) -> None:
        self.propose(outputs, actions)
        temperature = self.temperature()
        for row in range(len(outputs)):
            bonuses[row] = -temperature * self.log_densities[row]

    def propagate(self, action_slopes: DoubleRows, share: float, slopes: DoubleRows) -> None:
        """The actor's loss adds α ln π. The temperature's is −ln α × (ln π + target entropy)."""
        size, weight, shortfall = action_slopes.shape[1], share * self.temperature(), 0.0
        for row in range(len(action_slopes)):
            for i in range(size):
                action = self.squashed[row, i]
                slope = action_slopes[row, i] * (1 - action * action) + 2 * weight * action
                slopes[row, i] = slope
                slopes[row, size + i] = self.is_free[row, i] * (
                    slope * self.offsets[row, i] - weight
                )
            shortfall += self.log_densities[row] + self.target_entropy
        self.gradient[0] -= share * shortfall

    def descend(self, lr: float) -> None:
        self.optimiser.step_along(self.log_temperature, self.gradient, lr)

    @in_python
    def series(self) -> dict[str, float]:
        return {"temperature": math.exp(self.log_temperature[0])}


class Recipe(ActorCriticRecipe):
    defaults = {"temperature": 1.0, "entropy": -1.0, "policy_delay": 1}
    outputs_per_action, has_target_actor, follows_lower_critic = 2, False, True

    def check(self) -> None:
        super().check()
        params = self.config.learner.params
        self.require("temperature", params["temperature"] > 0, "positive")
        self.require("entropy", params["entropy"] < math.log(2), "below ln 2, that of pure chance")

    def new_policy(self, rows: int, stream: Stream) -> Policy:
        learner, size = self.config.learner, self.spaces.actions
        noise, squashed, offsets, is_free = np.zeros((4, rows, size))
        return SquashedGaussian(
            stream=stream,
            optimiser=new_optimiser(learner.model_copy(update={"max_grad_norm": None}), 1),
            log_temperature=np.array([math.log(learner.params["temperature"])], np.float32),
            gradient=np.zeros(1, np.float32),
            target_entropy=learner.params["entropy"] * size,
            noise=noise,
            squashed=squashed,
            offsets=offsets,
            is_free=is_free,
            log_densities=np.zeros(rows),
        )
