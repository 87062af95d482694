"""The process that a contender runs in. It takes a line of JSON, and answers with one."""

import json
import os
import sys
import time
from collections.abc import Callable

from benchmarks.work import Work

Advance = Callable[[int], int]  # does about this many steps, and returns how many it did


def serve(prepare: Callable[[Work], tuple[Advance, float]]) -> None:
    """A work is prepared, for its compile time. A number is seconds to run for, for the rate."""
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "w")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library may print, even from C++
    for line in sys.stdin:
        request = json.loads(line)
        if isinstance(request, list):
            advance, answer = prepare(Work(*request))
            steps = 1
            while steps < (rate := _rate(advance, steps)) / 20:  # warm up, and learn the pace
                steps = max(4 * steps, round(rate / 10))
        else:
            answer = rate = _rate(advance, max(1, round(rate * request)))
        print(answer, file=answers, flush=True)


def _rate(advance: Advance, steps: int) -> float:
    start = time.perf_counter()
    return advance(steps) / (time.perf_counter() - start)
