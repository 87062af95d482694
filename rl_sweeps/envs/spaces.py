"""What the rest of a run knows about an environment."""

import math
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Spaces:
    """Observations travel as flat rows, and so do actions: one index, or numbers from −1 to 1."""

    shape: tuple[int, ...]  # (features,), or (planes, height, width) for pixels
    actions: int  # the choices, or the numbers in a continuous action
    time_limit: int
    states: int | None = None  # how many observations there are, if they can be counted
    masked: bool = False  # only some actions are legal at each step
    boolean: bool = field(default=False, repr=False)  # an image whose pixels are 0 or 1
    continuous: bool = field(default=False, repr=False)
    # The rest is learnt by trying the environment. First, to estimate memory: how many of an
    # image's planes are new at each step, and the steps of an episode that ends early.
    new_planes: int = field(default=0, compare=False, repr=False)
    short_episode: int = field(default=1, compare=False, repr=False)
    # False if a wrapper skips frames, so that the environment takes more steps than `time_limit`.
    limit_counts_frames: bool = field(default=True, compare=False, repr=False)
    # Gymnasium's, unless it was registered for another time limit.
    reward_threshold: float | None = field(default=None, compare=False, repr=False)
    # Whether an episode follows from its seed and actions, and whether it does so beside another.
    repeats: bool = field(default=True, compare=False, repr=False)
    independent: bool = field(default=True, compare=False, repr=False)

    @property
    def pixels(self) -> bool:
        return len(self.shape) == 3

    @property
    def packs_into_bits(self) -> bool:
        """A boolean grid that fills at least one 64-bit word."""
        return self.boolean and self.features >= 64

    @property
    def features(self) -> int:
        return math.prod(self.shape)

    def rows(self, count: int) -> np.ndarray:
        return np.zeros((count, self.features), np.uint8 if self.pixels else np.float32)

    def action_rows(self, count: int) -> np.ndarray:
        return np.zeros((count, self.actions if self.continuous else 1), np.float32)

    def legal_rows(self, count: int) -> np.ndarray:
        return np.ones((count, self.actions if self.masked else 0), bool)


COMPILED_SPACES = {
    "CartPole-v1": Spaces((4,), actions=2, time_limit=500, short_episode=8),
    "Acrobot-v1": Spaces((6,), actions=3, time_limit=500, short_episode=50),
    "MountainCar-v0": Spaces((2,), actions=3, time_limit=200, short_episode=80),
    "MountainCarContinuous-v0": Spaces((2,), 1, time_limit=999, short_episode=60, continuous=True),
    "Pendulum-v1": Spaces((3,), 1, time_limit=200, short_episode=200, continuous=True),
}
