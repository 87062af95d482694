"""Whole runs in this process, without a sweep's workers."""

import itertools

from rl_sweeps.config.expansion import expand
from rl_sweeps.errors import Interrupted
from rl_sweeps.run import Run
from rl_sweeps.sweeping.execute import list_jobs
from tests.support import TINY


def job(outputs, overrides):
    [only] = list_jobs(
        expand([*TINY, "schedule.steps=2000", *overrides.split(), f"outputs={outputs}"])
    )
    return only


def attempt(job, pauses=-1):
    """Run until the given pause. The run's notes if it finished, otherwise None."""
    count = itertools.count(1)
    run = Run(job.setting, job.files, job.options, lambda: next(count) == pauses)
    try:
        with job.files.claim():
            run.complete(None)
    except Interrupted:
        return None
    return " ".join(run.progress["notes"])


def stored(overrides, outputs="outputs"):
    whole = job(outputs, overrides)
    attempt(whole)
    return whole.files.result
