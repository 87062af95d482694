"""The ring of transitions. Step number t goes to slot t mod capacity."""

from typing import Annotated, Protocol

import numpy as np

from rl_sweeps.compiled import Part, floats
from rl_sweeps.compiled.fields import Array, ByteRows, FloatRows, Ints, Variable
from rl_sweeps.envs.lanes import Lanes
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.replay.batch import Batch
lazy from rl_sweeps.replay.frames import new_frames
lazy from rl_sweeps.replay.grids import new_grids

OUTCOME = np.dtype(
    [
        ("reward", "f8"),
        ("discount", "f8"),
        ("version", "u4"),
        ("replays", "u4"),
        ("position", "u4"),  # how many transitions come before it in its episode
        ("terminal", "?"),  # its n steps reach a terminal state
        ("last", "?"),  # its episode ends with it
    ],
    align=True,
)
BEFORE, AFTER = 0, 1


class Observations(Protocol):
    """Each slot's observations, on its two sides: BEFORE and AFTER."""

    def write(self, slot: int, side: int, rows: ByteRows, row: int) -> None:
        """Store one of the rows."""

    def read(self, slots: Ints, before: ByteRows, after: ByteRows) -> None:
        """Fill in a row of each for each slot."""


class Vectors(Part, Observations):
    """A slot's two observations lie side by side, so that one cache line tends to hold both."""

    pairs: Annotated[np.ndarray, Array(np.float32, 3)]

    def write(self, slot: int, side: int, rows: ByteRows, row: int) -> None:
        for feature in range(self.pairs.shape[2]):
            self.pairs[slot, side, feature] = floats(rows)[row, feature]

    def read(self, slots: Ints, before: ByteRows, after: ByteRows) -> None:
        for feature in range(self.pairs.shape[2]):  # outermost, so that the cache misses overlap
            for i in range(len(slots)):
                slot = np.uint64(slots[i])
                floats(before)[i, feature] = self.pairs[slot, BEFORE, feature]
                floats(after)[i, feature] = self.pairs[slot, AFTER, feature]


class Storage(Part):
    observations: Observations
    legal: Annotated[np.ndarray, Array(np.bool_, 3)]  # by slot, side and action
    actions: FloatRows
    outcomes: Annotated[np.ndarray, Array(OUTCOME, 1)]
    added: Variable[int] = 0
    size: Variable[int] = 0  # how many are stored
    newest: Variable[int] = -1  # a slot
    capacity: int
    lanes: int  # they take turns, so an episode's slots are this far apart
    n_step: int
    gamma: float

    def begin(self, lanes: Lanes, lane: int) -> None:
        """Store the observation and action of the step that a lane is about to take."""
        self.added += 1
        self.size = min(self.added, self.capacity)
        self.newest = self.newest + 1 if self.newest + 1 < self.capacity else 0
        self.write_side(self.newest, BEFORE, lanes, lane)
        for i in range(self.actions.shape[1]):
            self.actions[self.newest, i] = lanes.actions[lane, i]

    def finish(
        self, lanes: Lanes, lane: int, reward: float, position: int, terminated: bool, last: bool
    ) -> None:
        """Store what that step led to.

        It also lengthens the n − 1 before it, so every slot is a valid transition at all times.
        """
        fresh = self.outcomes[self.newest]
        fresh["reward"], fresh["discount"], fresh["replays"] = 0.0, 1.0, 0
        fresh["position"], fresh["last"] = position, last
        for back in range(self.n_step):
            if back > position or back * self.lanes >= self.capacity:
                break
            slot = self.before(self.newest, back)
            outcome = self.outcomes[slot]
            outcome["reward"] += outcome["discount"] * reward
            outcome["discount"] *= 0.0 if terminated else self.gamma
            outcome["version"], outcome["terminal"] = self.added - 1, terminated
            self.write_side(slot, AFTER, lanes, lane)

    def write_side(self, slot: int, side: int, lanes: Lanes, lane: int) -> None:
        self.observations.write(slot, side, lanes.observations, lane)
        for action in range(self.legal.shape[2]):
            self.legal[slot, side, action] = lanes.legal[lane, action]

    def gather(self, batch: Batch) -> None:
        self.observations.read(batch.slots, batch.s_tm1, batch.s_t)
        for i in range(len(batch.slots)):
            outcome = self.outcomes[batch.slots[i]]
            batch.r_t[i] = outcome["reward"]
            batch.discount_t[i] = outcome["discount"]
            batch.versions[i] = outcome["version"]
        for column in range(self.actions.shape[1]):
            for i in range(len(batch.slots)):
                batch.a_tm1[i, column] = self.actions[batch.slots[i], column]
        for action in range(self.legal.shape[2]):
            for i in range(len(batch.slots)):
                batch.legal_tm1[i, action] = self.legal[batch.slots[i], BEFORE, action]
                batch.legal_t[i, action] = self.legal[batch.slots[i], AFTER, action]

    def note_replay(self, batch: Batch) -> tuple[float, int]:
        """The batch's mean age, and how many of it had never been replayed."""
        ages = first_times = 0
        for i in range(len(batch.slots)):
            outcome = self.outcomes[batch.slots[i]]
            ages += self.age(batch.slots[i])
            first_times += outcome["replays"] == 0
            outcome["replays"] += 1
        return ages / len(batch.slots), first_times

    def age(self, slot: int) -> int:
        """The steps since it was stored, which is 0 for the newest."""
        return self.newest - slot if slot <= self.newest else self.newest - slot + self.capacity

    def slot_aged(self, age: int) -> int:
        return self.newest - age if age <= self.newest else self.newest - age + self.capacity

    def before(self, slot: int, steps: int) -> int:
        """The slot that many of its own lane's steps earlier, which must still be stored."""
        slot -= steps * self.lanes
        return slot if slot >= 0 else slot + self.capacity

    def count_before(self, slot: int) -> int:
        """How many earlier transitions of its episode are still stored."""
        in_lane = (self.size - 1 - self.age(slot)) // self.lanes
        return min(np.int64(self.outcomes[slot]["position"]), in_lane)  # type: ignore[return-value]


def _new_observations(spaces: Spaces, capacity: int) -> Observations:
    if spaces.packs_into_bits:
        return new_grids(capacity, spaces.features)
    if spaces.pixels:
        return new_frames(capacity, spaces.shape)
    return Vectors(pairs=np.zeros((capacity, 2, spaces.features), np.float32))


def observation_bytes(spaces: Spaces, capacity: int, steps: int) -> int:
    """An estimate of their memory, in a run of so many steps."""
    if spaces.packs_into_bits:
        return capacity * (spaces.features // 4 + 16)
    if spaces.pixels:
        planes = spaces.shape[0]
        frames = min(capacity, steps) * spaces.new_planes
        return capacity * 16 * planes + frames * (spaces.features // planes)
    return capacity * 8 * spaces.features


def new_storage(spaces: Spaces, capacity: int, lanes: int, n_step: int, gamma: float) -> Storage:
    return Storage(
        observations=_new_observations(spaces, capacity),
        legal=np.zeros((capacity, 2, spaces.legal_rows(0).shape[1]), bool),
        actions=spaces.action_rows(capacity),
        outcomes=np.zeros(capacity, OUTCOME),
        capacity=capacity,
        lanes=lanes,
        n_step=n_step,
        gamma=gamma,
    )
