"""Runs jobs in worker processes on this machine."""

import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import cycle, islice
from multiprocessing import Pipe

from loky import BrokenProcessPool, ProcessPoolExecutor

from rl_sweeps.errors import one_line, redacted
from rl_sweeps.sweeping import worker
from rl_sweeps.sweeping.job import Job, Outcome, distinct_settings
from rl_sweeps.sweeping.resources import gpu_places

POLL_SECONDS = 0.25
THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
# Without these, glibc hands PyTorch's temporaries back to the kernel after every update.
KEEP_FREED_MEMORY = {"MALLOC_TOP_PAD_": str(2**26), "MALLOC_MMAP_THRESHOLD_": str(2**25)}


def run_locally(
    jobs: list[Job],
    workers: int,
    ended: Callable[[Job, Outcome], None],
    watch: Callable[[Iterable[Job]], None],
) -> None:
    """Each worker is a pool of one, so that a killed worker takes no other run with it."""
    # loky replaces a worker that has grown, and calls that a leak. A larger run is enough for it.
    warnings.filterwarnings("ignore", "A worker was restarted", module="loky")
    lifeline, held_end = Pipe(duplex=False)
    earlier_threads = set(threading.enumerate())
    threads = str(max(job.setting.config.threads for job in jobs))
    env = {f"{library}_NUM_THREADS": threads for library in THREAD_LIMITS} | KEEP_FREED_MEMORY

    places = [{"CUDA_VISIBLE_DEVICES": gpu.name} for gpu in gpu_places(distinct_settings(jobs))]
    place_of: dict[ProcessPoolExecutor, dict[str, str]] = {}

    def hire(place: dict[str, str]) -> ProcessPoolExecutor:
        executor = ProcessPoolExecutor(
            1, initializer=worker.start, initargs=(lifeline,), env=env | place
        )
        place_of[executor] = place
        return executor

    waiting, elsewhere = deque(jobs), list[Job]()
    idle = [hire(place) for place in islice(cycle(places or [{}]), workers)]
    busy: dict[Future[Outcome], tuple[ProcessPoolExecutor, Job]] = {}
    try:
        while waiting or busy or elsewhere:
            while waiting and idle:
                job, executor = waiting.popleft(), idle.pop()
                try:
                    busy[executor.submit(worker.work, job)] = executor, job
                except BrokenProcessPool:  # killed while idle
                    waiting.appendleft(job)
                    idle.append(hire(place_of.pop(executor)))
            done = wait(busy, POLL_SECONDS, FIRST_COMPLETED).done
            if not done:
                time.sleep(0 if busy else POLL_SECONDS)
                waiting.extend(elsewhere)  # the other sweep may have finished them, or died
                elsewhere.clear()
            for future in done:
                executor, job = busy.pop(future)
                outcome = _outcome(future, job)
                if outcome.state == "claimed elsewhere":
                    elsewhere.append(job)
                elif outcome.state == "needs a new worker":
                    waiting.appendleft(job)
                else:
                    ended(job, outcome)
                if outcome.state in ("interrupted", "needs a new worker"):
                    executor.shutdown(kill_workers=True)
                    executor = hire(place_of.pop(executor))
                idle.append(executor)
            watch(job for _, job in busy.values())
    finally:
        held_end.close()
        try:
            wait(busy, worker.GRACE_SECONDS)
        finally:
            for executor in [*idle, *(executor for executor, _ in busy.values())]:
                executor.shutdown(kill_workers=True)
            lifeline.close()
            # These free loky's semaphores. If Python exits on one midway, loky warns of a leak.
            for thread in set(threading.enumerate()) - earlier_threads:
                if thread.name == "QueueFeederThread":
                    thread.join(POLL_SECONDS)


def run_here(
    jobs: list[Job], ended: Callable[[Job, Outcome], None], watch: Callable[[Iterable[Job]], None]
) -> None:
    """One at a time in this process, where a debugger has the keyboard."""
    for job in jobs:
        while (outcome := worker.work(job)).state == "claimed elsewhere":
            time.sleep(POLL_SECONDS)
        if outcome.state == "needs a new worker":
            outcome = Outcome(
                "failed", "its code cannot be imported twice: debug one run at a time"
            )
        if job.files.log.exists():
            print(job.files.log.read_text(encoding="utf-8"), file=sys.stderr)
        ended(job, outcome)


def _outcome(future: Future[Outcome], job: Job) -> Outcome:
    error = future.exception()
    if error is None:
        return future.result()
    died = isinstance(error, BrokenProcessPool)
    cause = (
        "its worker died: it was killed, crashed or ran out of memory" if died else one_line(error)
    )
    job.files.report_failure(cause, redacted(str(error)))
    return Outcome("failed", cause)
