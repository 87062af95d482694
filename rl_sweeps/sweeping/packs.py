"""Several runs as one job of a scheduler."""

import math
import pickle
import time
from pathlib import Path
from typing import Any

import loky

from rl_sweeps.sweeping.job import Job, Outcome
from rl_sweeps.sweeping.pool import run_locally
from rl_sweeps.sweeping.resources import seconds_of_each

PACK_SECONDS = 600
MAX_PACKS = 1000  # Slurm's default limit on an array
KILL_WAIT_SECONDS = 600


def pack(jobs: list[Job], workers: int, runs_per_job: int | None) -> list[list[Job]]:
    """Packs of `runs_per_job` runs, or else of about ten minutes each."""
    weights = [1.0] * len(jobs) if runs_per_job else seconds_of_each(jobs)
    enough = max(runs_per_job or PACK_SECONDS * workers, math.ceil(sum(weights) / MAX_PACKS))
    packs: list[list[Job]] = []
    filled = math.inf
    for job, weight in zip(jobs, weights, strict=True):
        if filled >= enough:
            packs.append([])
            filled = 0.0
        packs[-1].append(job)
        filled += weight
    return packs


def save_packs(packs: list[list[Job]], folder: Path) -> None:
    """A file each, since submitit would copy them all into every job."""
    folder.mkdir(parents=True)
    for index, jobs in enumerate(packs):
        (folder / f"pack{index}.pkl").write_bytes(pickle.dumps(jobs))


def run_pack(folder: Path, workers: int, config: Any) -> None:
    """The body of a scheduler's job."""

    def ended(job: Job, outcome: Outcome) -> None:
        print(job.name, *outcome, flush=True)
        if outcome.state == "interrupted":
            # The scheduler is ending this job. To return would tell submitit that it is finished,
            # although it may be requeued.
            time.sleep(KILL_WAIT_SECONDS)

    jobs = pickle.loads((folder / f"pack{config.pack}.pkl").read_bytes())
    jobs = [job for job in jobs if not job.files.result.exists()]
    if jobs:
        cores = loky.cpu_count() // max(job.setting.config.threads for job in jobs)
        run_locally(jobs, max(1, min(workers, cores)), ended, watch=lambda _: None)
