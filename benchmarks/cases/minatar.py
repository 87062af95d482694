"""MinAtar: Young and Tian's setting beside plain PyTorch, and a worker's memory."""

from collections.abc import Iterator

from benchmarks.measuring import Row, timed_sweep
from benchmarks.racing import OURS, race
from benchmarks.work import Work

GAMES = "asterix", "breakout", "freeway", "seaquest", "space_invaders"


def minatar() -> Iterator[Row]:
    entries = {"ours": (OURS, "rl_sweeps_dqn"), "Eager": (OURS, "eager_minatar")}
    for game in GAMES:
        work = Work(env=f"minatar/{game}", preset=True, overrides=("experiment=minatar_paper",))
        yield race(f"experiment=minatar_paper, {game}, steps/s", work, entries, seconds=1.5)


def minatar_memory() -> Iterator[Row]:
    """Seaquest has the largest grid. The run is just long enough to fill the buffer."""
    timed = timed_sweep("env=minatar/seaquest", "schedule.steps=220000", "schedule.tests=1")
    yield Row("env=minatar/seaquest, a worker's peak", f"{timed.megabytes:,.0f} MB")
