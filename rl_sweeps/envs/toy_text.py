"""FrozenLake, Taxi and CliffWalking, played from Gymnasium's own tables of transitions.

Each reset and each step takes one number from the generator that Gymnasium would use, so an episode
is the same to the last bit.
"""

from typing import Annotated, Any, Protocol

import numpy as np

from rl_sweeps.compiled import Part, floats
from rl_sweeps.compiled.fields import Array, DoubleRows, Doubles, FlagRows, Ints, Unsaved
from rl_sweeps.compiled.kernels import count_up_to
from rl_sweeps.envs.gym_env import SEEDS
from rl_sweeps.envs.gym_making import make_env
from rl_sweeps.envs.lanes import Env, Lanes, new_lanes
from rl_sweeps.envs.settings import EnvConfig
from rl_sweeps.envs.spaces import Spaces

# `chance` is that of this transition or an earlier one, among those of its state and action.
TRANSITION = np.dtype(
    [("chance", "f8"), ("state", "i8"), ("reward", "f8"), ("terminal", "?")], align=True
)


class Dice(Protocol):
    def roll(self, lane: int, seed: int) -> None:
        """Write all the numbers that the lane's episode can need."""


class NumpyDice:
    def __init__(self, rolls: np.ndarray) -> None:
        self.rows = list(rolls)

    def roll(self, lane: int, seed: int) -> None:
        np.random.default_rng(seed % SEEDS).random(out=self.rows[lane])


class ToyTextEnv(Part, Env):
    lanes: Lanes
    dice: Unsaved[Dice]
    rolls: DoubleRows  # by lane: one for the reset, then one for each step up to the time limit
    lengths: Ints  # of the open episodes
    first_states: Unsaved[Doubles]  # the chance to start in each state or an earlier one
    transitions: Unsaved[Annotated[np.ndarray, Array(TRANSITION, 3)]]  # by state and action
    legal: Unsaved[FlagRows]  # by state

    def reset(self, lane: int, seed: int) -> None:
        self.dice.roll(lane, seed)
        self.lengths[lane] = 0
        state = count_up_to(self.first_states, self.rolls[lane, 0])
        self.enter(lane, state if state < len(self.first_states) else 0)  # as in `step`

    def step(self, lane: int) -> tuple[float, bool, bool]:
        lanes = self.lanes
        self.lengths[lane] += 1
        state, action = int(floats(lanes.observations)[lane, 0]), int(lanes.actions[lane, 0])
        possible = self.transitions[state, action]
        taken = possible[0]  # as in Gymnasium, should the chances add up to less than the roll
        for transition in possible:
            if transition["chance"] > self.rolls[lane, self.lengths[lane]]:
                taken = transition
                break
        self.enter(lane, taken["state"])
        lanes.rewards[lane] = taken["reward"]
        return taken["reward"], taken["terminal"], self.lengths[lane] == self.rolls.shape[1] - 1

    def enter(self, lane: int, state: int) -> None:
        floats(self.lanes.observations)[lane, 0] = state
        for action in range(self.legal.shape[1]):
            self.lanes.legal[lane, action] = self.legal[state, action]


def toy_text_env(
    config: EnvConfig, kwargs: dict[str, Any], spaces: Spaces, lanes: int
) -> ToyTextEnv:
    original: Any = make_env(config, kwargs)[0].unwrapped
    table, rolls = original.P, np.zeros((lanes, spaces.time_limit + 1))
    most = max(len(possible) for actions in table.values() for possible in actions.values())
    transitions = np.zeros((len(table), spaces.actions, most), TRANSITION)
    legal = spaces.legal_rows(len(table))
    for state, actions in table.items():
        for action, possible in actions.items():
            transitions[state, action, : len(possible)] = possible
        if spaces.masked:
            legal[state] = original.action_mask(state)
    transitions["chance"] = transitions["chance"].cumsum(axis=-1)
    return ToyTextEnv(
        lanes=new_lanes(spaces, lanes),
        dice=NumpyDice(rolls),
        rolls=rolls,
        lengths=np.zeros(lanes, np.int64),
        first_states=np.cumsum(original.initial_state_distrib),
        transitions=transitions,
        legal=legal,
    )
