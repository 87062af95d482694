"""The `buffer` that a rule can name. A slot is a stored transition's place, from 0 to `size` − 1.

Every slot is checked and every array is a copy, so that a rule cannot corrupt memory.
"""

from typing import Any

import numpy as np

from rl_sweeps.agents.agent import Agent
from rl_sweeps.compiled import Part, copy, floats, kernel
from rl_sweeps.compiled.fields import ByteRows, Flags, Ints, Unsaved, Variable
from rl_sweeps.plugins.results import as_vector, deliver, like
from rl_sweeps.replay.batch import Batch
from rl_sweeps.replay.priorities import Priorities
from rl_sweeps.replay.storage import Storage

allocating = kernel(allocates=True)

Slots = Any  # one slot, or an array of them


@allocating
def _taken(column: np.ndarray, slots: Ints, example: Any) -> np.ndarray:
    """As numbers of the example's type."""
    values = np.full(len(slots), example)
    for i in range(len(slots)):
        values[i] = column[slots[i]]
    return values


class Buffer(Part):
    capacity: int
    _storage: Unsaved[Storage]
    _priorities: Unsaved[Priorities]
    _agent: Unsaved[Agent]
    _batch: Unsaved[Batch]
    _marks: Unsaved[Flags]  # scratch, all false between calls
    _is_stale: Unsaved[Flags]
    _stale: Unsaved[Ints]  # the slots whose priorities are to be recomputed
    _stale_count: Unsaved[Variable[int]] = 0
    _prioritised: bool
    _pixels: bool
    _continuous: bool

    def size(self) -> int:
        return self._storage.size

    @allocating
    def all_slots(self) -> np.ndarray:
        """Oldest first."""
        slots = np.empty(self._storage.size, np.int64)
        for i in range(len(slots)):
            slots[i] = self._storage.slot_aged(len(slots) - 1 - i)
        return slots

    @allocating
    def slots_aged(self, ages: Any) -> Slots:
        slots = self._all_checked(ages)
        for i in range(len(slots)):
            slots[i] = self._storage.slot_aged(slots[i])
        return like(ages, slots)

    @allocating
    def earlier(self, slot: int, count: float) -> np.ndarray:
        """Up to `count` of the slots before it in its episode, nearest first."""
        stored = self._storage.count_before(self._checked(slot))
        slots = np.empty(max(0, int(min(count, stored))), np.int64)
        for i in range(len(slots)):
            slots[i] = self._storage.before(int(slot), i + 1)
        return slots

    @allocating
    def episode(self, slot: int) -> np.ndarray:
        """The stored slots of its episode, in order."""
        last = self._last_of_episode(slot)
        slots = np.empty(self._storage.count_before(last) + 1, np.int64)
        for i in range(len(slots)):
            slots[i] = self._storage.before(last, len(slots) - 1 - i)
        return slots

    @allocating
    def episode_starts(self, slots: np.ndarray) -> np.ndarray:
        """The first stored slot of each episode that they belong to, once."""
        starts, count = self._all_checked(slots), 0
        for slot in starts:
            start = self._storage.before(slot, self._storage.count_before(slot))
            if not self._marks[start]:
                self._marks[start], starts[count] = True, start
                count += 1
        for i in range(count):
            self._marks[starts[i]] = False
        return starts[:count]

    def has_ended(self, slot: int) -> bool:
        """Whether its episode is over."""
        last = self._last_of_episode(slot)
        return (
            self._storage.outcomes[last]["last"] or self._storage.age(last) >= self._storage.lanes
        )

    @allocating
    def priorities(self, slots: Slots) -> Any:
        self._require_priorities()
        checked, kept = self._all_checked(slots), self._priorities
        values = np.empty(len(checked))
        for i in range(len(checked)):
            values[i] = kept.tree.get(checked[i]) - kept.increments[checked[i]]
        return like(slots, values)

    @allocating
    def set_priorities(self, slots: Slots, priorities: Any) -> None:
        """One priority for all, or one for each."""
        self._require_priorities()
        checked = self._all_checked(slots)
        values = np.empty(len(checked))
        deliver(as_vector(priorities), values)
        self._priorities.assign(checked, values)

    @allocating
    def recompute(self, slots: Slots) -> None:
        """Once the calling method returns, these get new priorities from the present networks."""
        self._require_priorities()
        for slot in self._all_checked(slots):
            if not self._is_stale[slot]:
                self._is_stale[slot], self._stale[self._stale_count] = True, slot
                self._stale_count += 1

    @allocating
    def errors(self, slots: Slots) -> Any:
        """By the present networks."""
        checked, batch = self._all_checked(slots), self._batch
        values = np.empty(len(checked))
        for first in range(0, len(checked), len(batch.slots)):
            self._gather(checked[first:], batch)
            self._agent.score(batch)
            copy(batch.errors[: batch.filled], values[first:])
        return like(slots, values)

    @allocating
    def rewards(self, slots: Slots) -> Any:
        return like(slots, _taken(self._storage.outcomes["reward"], self._all_checked(slots), 0.0))

    @allocating
    def terminals(self, slots: Slots) -> Any:
        column = self._storage.outcomes["terminal"]
        return like(slots, _taken(column, self._all_checked(slots), False))

    @allocating
    def replays(self, slots: Slots) -> Any:
        return like(slots, _taken(self._storage.outcomes["replays"], self._all_checked(slots), 0))

    @allocating
    def actions(self, slots: Slots) -> Any:
        if self._continuous:
            raise ValueError("these actions are continuous: ask for action_vectors instead")
        return like(slots, _taken(self._storage.actions[:, 0], self._all_checked(slots), 0))

    @allocating
    def action_vectors(self, slots: Slots) -> Any:
        checked, stored = self._all_checked(slots), self._storage.actions
        values = np.empty((len(checked), stored.shape[1]))
        for i in range(len(checked)):
            copy(stored[checked[i]], values[i])
        return like(slots, values)

    @allocating
    def ages(self, slots: Slots) -> Any:
        values = self._all_checked(slots)
        for i in range(len(values)):
            values[i] = self._storage.age(values[i])
        return like(slots, values)

    @allocating
    def states(self, slots: Slots) -> Any:
        return like(slots, self._numbers(self._read(self._all_checked(slots))[0]))

    @allocating
    def next_states(self, slots: Slots) -> Any:
        return like(slots, self._numbers(self._read(self._all_checked(slots))[1]))

    @allocating
    def _read(self, slots: Ints) -> tuple[ByteRows, ByteRows]:
        shape = len(slots), self._batch.s_t.shape[1]
        before, after = np.empty(shape, np.uint8), np.empty(shape, np.uint8)
        if len(slots):
            self._storage.observations.read(slots, before, after)
        return before, after

    @allocating
    def _numbers(self, rows: ByteRows) -> np.ndarray:
        features = rows.shape[1] if self._pixels else floats(rows).shape[1]
        values = np.empty((len(rows), features))
        for row in range(len(rows)):
            for i in range(features):
                values[row, i] = rows[row, i] if self._pixels else floats(rows)[row, i]
        return values

    def _gather(self, slots: np.ndarray, batch: Batch) -> None:
        """The first of them. If they are too few for a batch, they repeat."""
        batch.filled = min(len(slots), len(batch.slots))
        for i in range(len(batch.slots)):
            batch.slots[i] = slots[i % len(slots)]
        self._storage.gather(batch)

    @allocating
    def _take_draw(self, drawn: tuple[np.ndarray, np.ndarray], batch: Batch) -> None:
        if len(drawn) != 2:
            raise ValueError("it must return a pair: the slots and their weights")
        slots = self._all_checked(drawn[0])
        if len(slots) != len(batch.slots):
            raise ValueError("it must draw exactly batch_size slots, which may repeat")
        copy(slots, batch.slots)
        deliver(as_vector(drawn[1]), batch.weights)

    def _last_of_episode(self, slot: int) -> int:
        storage = self._storage
        age, position = storage.age(self._checked(slot)), storage.outcomes[int(slot)]["position"]
        while age >= storage.lanes:
            position += 1
            if storage.outcomes[storage.slot_aged(age - storage.lanes)]["position"] != position:
                break
            age -= storage.lanes
        return storage.slot_aged(age)

    @allocating
    def _all_checked(self, slots: Slots) -> Ints:
        given = as_vector(slots)
        checked = np.empty(len(given), np.int64)
        for i in range(len(given)):
            checked[i] = self._checked(given[i])
        return checked

    def _checked(self, slot: int) -> int:
        if not 0 <= slot < self._storage.size or slot != int(slot):
            raise IndexError("slots and ages are whole numbers from 0 to buffer.size() - 1")
        return int(slot)

    def _require_priorities(self) -> None:
        if not self._prioritised:
            raise ValueError("its sampler keeps no priorities: set buffer.sampler=proportional")
