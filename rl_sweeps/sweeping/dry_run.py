"""What a sweep would do."""

import heapq
from collections import defaultdict
from functools import cache

from tabulate import tabulate

from rl_sweeps.config.request import Request
from rl_sweeps.labels import label_settings, seed_ranges
from rl_sweeps.sweeping.display import say
from rl_sweeps.sweeping.job import Job, distinct_settings
from rl_sweeps.sweeping.resources import count_workers, memory_available, memory_needed, show_bytes
lazy from rl_sweeps.compiled.jit import announcing_compilation
lazy from rl_sweeps.sweeping.time_trial import TrialEnded, run_seconds

START_SECONDS = 4  # for the command and a worker to import and load compiled code


def describe(request: Request, pending: list[Job]) -> str:
    to_run = defaultdict(set)
    for job in pending:
        to_run[job.setting.folder].add(job.files.seed)
    labels = label_settings({s.folder: s.description for s, _ in request.settings})
    rows = [
        [
            labels[setting.folder].env,
            str(labels[setting.folder]),
            seed_ranges(to_run[setting.folder]),
            seed_ranges(set(seeds) - to_run[setting.folder]),
            show_bytes(memory_needed(setting)),
        ]
        for setting, seeds in request.settings
    ]
    headers = ["env", "setting", "seeds to run", "seeds done", "memory per run"]
    done = sum(len(seeds) for _, seeds in request.settings) - len(pending)
    lines = [
        tabulate(rows, headers, disable_numparse=True),
        "",
        f"{len(pending)} to run, {done} done.",
    ]
    if pending and request.launcher == "basic":
        settings = distinct_settings(pending)
        workers, reason = count_workers(settings, len(pending), request.options.workers)
        needed, free = workers * max(map(memory_needed, settings)), memory_available()
        memory = f"{workers} at a time need {show_bytes(needed)} of {show_bytes(free)}. {reason}"
        lines += [memory.rstrip(), _time_estimate(pending, workers)]
    return "\n".join(lines)


def _time_estimate(pending: list[Job], workers: int) -> str:
    settings = distinct_settings(pending)
    announce_once = cache(lambda: say("Compiling for a short trial, which takes some seconds."))
    try:
        with announcing_compilation(announce_once):
            seconds = run_seconds(settings)
    except TrialEnded as cause:
        return f"The time is unknown, since a short trial failed: {cause}."
    busy = [float(START_SECONDS)] * workers
    for job in pending:
        heapq.heapreplace(busy, busy[0] + seconds[job.setting.folder])
    schedules = [setting.config.schedule for setting in settings]
    may_end_sooner = any(each.episodes or each.early_stop for each in schedules)
    bound = "up to" if may_end_sooner else "about"
    return f"They will take {bound} {_show_time(max(busy))}, judging by a short trial."


def _show_time(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} seconds"
    if seconds < 600:
        return f"{seconds / 60:.1f} minutes"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.1f} hours"
