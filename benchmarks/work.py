"""A piece of work, in terms that every contender can take. Peers import this too."""

from itertools import pairwise
from typing import NamedTuple

SIZES = {"CartPole-v1": (4, 2), "Acrobot-v1": (6, 3), "MountainCar-v0": (2, 3)}
SIZES |= {"LunarLander-v3": (8, 4), "Pendulum-v1": (3, 1)}  # inputs and actions


class Work(NamedTuple):
    """The defaults are Table 1's setting."""

    task: str = "train"  # or evaluate; CarRacing also has simulate and update
    env: str = "CartPole-v1"
    width: int = 128  # of both hidden layers
    activation: str = "tanh"
    batch: int = 500
    capacity: int = 100_000
    update_every: int = 500
    updates: int = 10
    target_period: int | None = None  # steps between hard copies; None is a soft update
    double: bool = False
    learner: str = "dqn"  # or sac
    buffer: str = "uniform"
    preset: bool = False  # then `env` is a preset's name, and none of the above applies
    overrides: tuple[str, ...] = ()  # for rl_sweeps alone

    @property
    def flops(self) -> float:
        """A step's matrix products, as written in a textbook."""
        inputs, actions = SIZES[self.env]
        layers = self._layers(inputs, 2 * actions if self.learner == "sac" else actions)
        if self.task == "evaluate":
            return sum(layers)
        update = (4 + self.double) * sum(layers) - layers[0]
        if self.learner == "sac":  # each critic also takes the actor's slopes back to its inputs
            critic = self._layers(inputs + actions, 1)
            update += 2 * (6 * sum(critic) - critic[0])
        return sum(layers) + update * self.batch * self.updates / self.update_every

    def _layers(self, inputs: int, outputs: int) -> list[int]:
        return [2 * a * b for a, b in pairwise([inputs, self.width, self.width, outputs])]
