"""Times whole commands, and words the results."""

import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil

from rl_sweeps.analysis import load

REPEATS = 3


class Row(NamedTuple):
    case: str
    ours: str
    peers: Sequence[str] = ()
    share_of_limit: str = ""
    compile_seconds: str = ""
    rates: Mapping[str, float] = {}  # each contender's, for the chart


def with_spread(values: Sequence[float], unit: str = "") -> str:
    """The median, and how far the farthest value is from it."""
    median = statistics.median(values)
    digits = 0 if median >= 100 else 1 if median >= 10 else 2
    spread = f" ±{max(abs(value / median - 1) for value in values):.0%}" * (len(values) > 1)
    return f"{median:,.{digits}f}{unit}{spread}"


def seconds_for(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def repeated(case: str, action: Callable[[], object], repeats: int = REPEATS) -> Row:
    return Row(case, with_spread([seconds_for(action) for _ in range(repeats)], " s"))


@contextmanager
def on_one_core() -> Iterator[None]:
    """Child processes inherit this."""
    process = psutil.Process()
    cores = process.cpu_affinity()
    process.cpu_affinity(cores[-1:])
    try:
        yield
    finally:
        process.cpu_affinity(cores)


def start_sweep(outputs: str, *overrides: str) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "rl_sweeps", "-m", f"outputs='{outputs}'", *overrides]
    return subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


class Timed(NamedTuple):
    seconds: float  # of the whole command
    steps: int
    train_seconds: float  # summed over the runs
    eval_seconds: float
    megabytes: float  # the most that any one process held


def timed_sweep(*overrides: str, outputs: str | None = None) -> Timed:
    with tempfile.TemporaryDirectory() as scratch:
        start, peak = time.perf_counter(), 0
        sweep = start_sweep(outputs or scratch, *overrides)
        parent = psutil.Process(sweep.pid)
        while sweep.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, *(p.memory_info().rss for p in [parent, *parent.children()]))
            with suppress(subprocess.TimeoutExpired):
                sweep.wait(0.5)
        seconds = time.perf_counter() - start
        if sweep.returncode:
            raise subprocess.CalledProcessError(sweep.returncode, sweep.args)
        runs = load(outputs or scratch).outcomes
        totals = runs[["steps", "train_seconds", "eval_seconds"]].sum()
    return Timed(seconds, *totals, peak / 1e6)
