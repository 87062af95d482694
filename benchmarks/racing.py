"""Runs contenders on the same work, on one core. They take turns, so a slow spell hits all."""

import json
import statistics
import subprocess
import sys
from functools import cache
from pathlib import Path

from benchmarks.measuring import REPEATS, Row, on_one_core, with_spread
from benchmarks.work import Work

OURS, PEERS = sys.executable, Path(__file__).parents[1] / ".venv-peers/bin/python"
TURN_SECONDS = 0.6

Entry = tuple[str | Path, ...]  # an interpreter, a module in contenders/, and its arguments


def _start(python: str | Path, module: str, *arguments: str) -> subprocess.Popen[str]:
    command = [python, "-m", f"benchmarks.contenders.{module}", *arguments]
    with on_one_core():
        return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


_running = cache(_start)  # each ends when its input closes, with this process


def ask(entry: Entry, request: Work | float) -> float:
    process = _running(*entry)
    print(json.dumps(request), file=process.stdin, flush=True)
    return float(process.stdout.readline())


@cache
def sgemm_rate() -> float:
    return float(_start(OURS, "sgemm").communicate()[0])


def race(
    case: str,
    work: Work,
    entries: dict[str, Entry],
    flops: float = 0,
    seconds: float = TURN_SECONDS,
) -> Row:
    """The first entry is ours. `flops` is a step's matrix work, where that sets the limit."""
    compiling = [ask(entry, work) for entry in entries.values()]
    turns = [[ask(entry, seconds) for entry in entries.values()] for _ in range(REPEATS)]
    (_, ours), *peers = zip(entries, zip(*turns, strict=True), strict=True)
    rate = statistics.median(ours)
    return Row(
        case,
        with_spread(ours),
        [
            f"{name} {with_spread(own)} ({rate / statistics.median(own):.1f}×)"
            for name, own in peers
        ],
        f"{rate * flops / sgemm_rate():.0%}" if flops else "",
        ", ".join(
            f"{name} {time:.0f}"
            for name, time in zip(entries, compiling, strict=True)
            if time > 0.5
        ),
        {"rl_sweeps": rate} | {name: statistics.median(own) for name, own in peers},
    )
