"""The noise with which an actor-critic explores."""

import math

import numpy as np

from rl_sweeps.compiled import Part
from rl_sweeps.compiled.fields import DoubleRows, Unsaved
from rl_sweeps.compiled.streams import Stream, Use, derive_seed, fill_normal, new_stream
from rl_sweeps.training.settings import ScheduleConfig


class Noise(Part):
    """Standard normal at every step, and correlated with the step before in the same episode."""

    stream: Stream
    values: DoubleRows  # by lane
    fresh: Unsaved[DoubleRows]
    correlation: float

    def restart(self, lane: int) -> None:
        fill_normal(self.stream, self.values[lane : lane + 1])

    def advance(self) -> None:
        fill_normal(self.stream, self.fresh)
        values, gain = self.values, math.sqrt(1 - self.correlation**2)
        for lane in range(len(values)):
            for i in range(values.shape[1]):
                values[lane, i] = self.correlation * values[lane, i] + gain * self.fresh[lane, i]

    def write_uniform(self, actions: DoubleRows) -> None:
        """The same noise, spread evenly from −1 to 1."""
        for lane in range(len(actions)):
            for i in range(actions.shape[1]):
                actions[lane, i] = math.erf(self.values[lane, i] / math.sqrt(2))


def new_noise(schedule: ScheduleConfig, actions: int, seed: int) -> Noise:
    return Noise(
        stream=new_stream(derive_seed(seed, Use.EXPLORATION)),
        values=np.zeros((schedule.envs, actions)),
        fresh=np.zeros((schedule.envs, actions)),
        correlation=schedule.noise.correlation,
    )
