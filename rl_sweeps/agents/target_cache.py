"""Between hard copies the target network stands still, so its outputs for a slot can be kept."""

import numpy as np

from rl_sweeps.compiled import Part, copy
from rl_sweeps.compiled.fields import (
    ByteRows,
    DoubleRows,
    FloatRows,
    IntRows,
    Ints,
    Unsaved,
    Variable,
)
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.networks.network import TARGET, Network
from rl_sweeps.replay.batch import Batch


class TargetCache(Part):
    network: Unsaved[Network]
    values: FloatRows  # for each slot. No slots turns the cache off
    stamps: IntRows  # the epoch and the slot's version that they belong to
    epoch: Variable[int] = 1
    missed_rows: Unsaved[Ints]
    missed_observations: Unsaved[ByteRows]

    def look_up(self, batch: Batch, observations: ByteRows, outputs: DoubleRows) -> None:
        """The target network's outputs. One cache serves one side of the transitions."""
        if len(self.values) == 0:
            self.network.forward(TARGET, observations, outputs)
            return
        misses = 0
        for i in range(len(batch.slots)):
            slot, version = batch.slots[i], batch.versions[i]
            self.missed_rows[misses] = i
            misses += (self.stamps[slot, 0] != self.epoch) | (self.stamps[slot, 1] != version)
            self.stamps[slot, 0], self.stamps[slot, 1] = self.epoch, version
        for miss in range(misses):
            copy(observations[self.missed_rows[miss]], self.missed_observations[miss])
        if misses:
            self.network.forward(TARGET, self.missed_observations[:misses], outputs)
        for output in range(outputs.shape[1]):
            for miss in range(misses):
                self.values[batch.slots[self.missed_rows[miss]], output] = outputs[miss, output]
            for i in range(len(batch.slots)):
                outputs[i, output] = self.values[batch.slots[i], output]


def new_target_cache(
    network: Network, spaces: Spaces, slots: int, rows: int, outputs: int
) -> TargetCache:
    return TargetCache(
        network=network,
        values=np.zeros((slots, outputs), np.float32),
        stamps=np.zeros((slots, 2), np.int64),
        missed_rows=np.zeros(rows, np.int64),
        missed_observations=spaces.rows(rows).view(np.uint8),
    )
