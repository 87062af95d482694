"""A user's own environments, wrappers, networks and rules."""

import os
import signal
import time
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces

OBSERVATIONS = {
    "box": (spaces.Box(0, 1, (3,)), lambda s: np.eye(3, dtype=np.float32)[s]),
    "discrete": (spaces.Discrete(3, start=-1), lambda s: s - 1),
    "tuple": (
        spaces.Tuple([spaces.Discrete(2), spaces.Discrete(2, start=5)]),
        lambda s: (s % 2, 5 + s // 2),
    ),
    "dict": (
        spaces.Dict(a=spaces.Discrete(2), b=spaces.Discrete(2)),
        lambda s: {"a": s % 2, "b": s // 2},
    ),
    "image": (
        spaces.Box(0, 255, (6, 6, 3), np.uint8),
        lambda s: np.tile(np.eye(3, dtype=np.uint8)[s] * 255, (6, 6, 1)),
    ),
}


class Corridor(gymnasium.Env):
    """Three cells. Action −1 goes back to the first, and 0 goes on; leaving the last pays 1."""

    action_space = spaces.Discrete(2, start=-1)

    def __init__(self, observation="box", endless=False):
        self.observation_space, self.observe = OBSERVATIONS[observation]
        self.endless = endless

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = int(self.np_random.integers(3))
        return self.observe(self.cell), {}

    def step(self, action):
        assert action in (-1, 0)
        paid = self.cell == 2 and action == 0
        self.cell = (self.cell + 1) % 3 if action == 0 else 0
        return (
            self.observe(self.cell),
            float(paid),
            paid and not self.endless,
            False,
            {"toll": paid / 2},
        )


class Lottery(gymnasium.Env):
    """Any first step pays 1. Then action 0 pays 8 with this chance, and action 1 pays 1."""

    action_space, observation_space = spaces.Discrete(2), spaces.Discrete(2)

    def __init__(self, chance=0.25):
        self.chance = chance

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.begun = False
        return 0, {}

    def step(self, action):
        if not self.begun:
            self.begun = True
            return 1, 1.0, False, False, {}
        won = self.np_random.random() < self.chance
        return 1, 1.0 if action else 8.0 * won, True, False, {}


class Guarded(gymnasium.Env):
    """Two states that come at random, each with its own legal actions. Every step costs 1."""

    action_space, observation_space = spaces.Discrete(4), spaces.Discrete(2)

    def __init__(self, mask=None):
        self.masks = [mask] * 2 if mask else [[1, 0, 1, 1], [0, 1, 1, 0]]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return self.move()

    def move(self):
        self.state = int(self.np_random.integers(2))
        return self.state, {"legal": self.masks[self.state]}

    def step(self, action):
        assert self.masks[self.state][action], "an illegal action"
        observation, info = self.move()
        return observation, -1.0, False, False, info


class Aim(gymnasium.Env):
    """Two cells in turn, each with its best action. That pays 1, and others less with distance."""

    BEST = np.array([[0.8, 0.0], [0.3, 20.0]])

    def __init__(self, observation="box", endless=False, high=30, dtype="float32"):
        self.observation_space, self.observe = OBSERVATIONS[observation]
        self.action_space = spaces.Box(*np.array([[0, -10], [1, high]], dtype), dtype=dtype)
        self.endless = endless

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = 0
        return self.observe(0), {}

    def step(self, action):
        assert action in self.action_space
        miss = (action - self.BEST[self.cell]) / [0.5, 20]
        self.cell = 1 - self.cell
        over = self.cell == 0 and not self.endless
        return self.observe(self.cell), 1 - miss @ miss, over, False, {}


class Trouble(gymnasium.Wrapper):
    """Misbehaves on its 90th step, for as long as a file named after `how` exists."""

    def __init__(self, env, how):
        super().__init__(env)
        self.how, self.steps = how, 0

    def step(self, action):
        self.steps += 1
        if self.steps == 90 and Path(self.how).exists():
            if self.how == "die":
                os.kill(os.getpid(), signal.SIGKILL)
            if self.how == "raise":
                raise RuntimeError("the pole fell off")
            Path(f"waiting-{os.getpid()}").touch()
            while Path(self.how).exists():
                time.sleep(0.02)
        return super().step(action)


class NotesItsGpu(gymnasium.Wrapper):
    def __init__(self, env):
        super().__init__(env)
        Path(f"gpu-{os.environ.get('CUDA_VISIBLE_DEVICES')}").touch()


class Forgetful(gymnasium.ObservationWrapper):
    """Carries state from one episode into the next."""

    seen = 0

    def observation(self, observation):
        self.seen += 1
        return observation + self.seen / 1000


def negative(errors):
    return -np.abs(errors) - 1


gymnasium.register("Lottery-v0", entry_point="toys:Lottery", max_episode_steps=2)
gymnasium.register("Guarded-v0", entry_point="toys:Guarded", max_episode_steps=20)
gymnasium.register("Corridor-v0", entry_point="toys:Corridor", max_episode_steps=4)
gymnasium.register("Unlimited-v0", entry_point="toys:Corridor")
gymnasium.register("Aim-v0", entry_point="toys:Aim", max_episode_steps=2)
