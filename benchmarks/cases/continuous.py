"""SAC on Gymnasium's Pendulum, with an update at every step."""

from collections.abc import Iterator

from benchmarks.measuring import Row
from benchmarks.racing import OURS, PEERS, race
from benchmarks.work import Work

ENTRIES = {
    "ours": (OURS, "rl_sweeps_dqn"),
    "RLtools": (PEERS, "rltools_sac"),
    "SB3": (PEERS, "sb3_sac"),
}
SAC = Work(env="Pendulum-v1", learner="sac", activation="relu", update_every=1, updates=1)


def sac() -> Iterator[Row]:
    for width, batch in ((64, 100), (256, 256)):
        work = SAC._replace(width=width, batch=batch, overrides=("env.compiled=false",))
        yield race(f"SAC, width {width}, batch {batch}", work, ENTRIES, work.flops, seconds=1.5)
