"""Carries out a request: skips what is stored, and runs the rest."""

import subprocess
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from tqdm import tqdm

from rl_sweeps.config.identity import Setting
from rl_sweeps.config.request import Request
from rl_sweeps.errors import RunsFailed, UserError, require
from rl_sweeps.store.code_versions import record_same_code
from rl_sweeps.store.requests import record_request
from rl_sweeps.store.runs import RunFiles
from rl_sweeps.store.writable import check_writable
from rl_sweeps.sweeping.display import Display, say
from rl_sweeps.sweeping.job import Job, distinct_settings
from rl_sweeps.sweeping.pool import run_here, run_locally
from rl_sweeps.sweeping.resources import count_workers
lazy from rl_sweeps.sweeping.cluster import Cluster
lazy from rl_sweeps.sweeping.dry_run import describe


def list_jobs(request: Request) -> list[Job]:
    """Every setting's first seed comes first, so that a partial sweep is balanced."""
    outputs, commit = request.outputs, _git_commit()
    ranked = [
        (rank, Job(setting, RunFiles(outputs, setting.folder, seed), request.options, commit))
        for setting, seeds in request.settings
        for rank, seed in enumerate(seeds)
    ]
    return [job for _, job in sorted(ranked, key=lambda pair: pair[0])]


def execute(request: Request, quiet_if_stored: bool = False) -> list[Job]:
    """Returns all of the request's jobs. Raises `RunsFailed` once the others have finished."""
    jobs, options = list_jobs(request), request.options
    say_ignored(request)
    pending = [job for job in jobs if not job.files.result.exists()]
    if pending:
        where, run = _plan(request, pending)  # a dry run refuses what a real one would
    if options.dry_run:
        print(describe(request, pending))
        return jobs
    _record_code(request)
    for job in set(jobs).difference(pending):
        job.files.tidy()
    if not pending:
        if any(setting.sources for setting, _ in request.settings):
            with suppress(UserError):  # analysis shows the version of code that was last asked for
                _record(request)
        if not quiet_if_stored:
            say(f"Nothing to do: {_runs(len(jobs))} already stored in {options.outputs}.")
        return jobs

    _record(request)
    say(f"{_runs(len(pending))} to do ({len(jobs) - len(pending)} stored already), {where}".strip())
    start = time.monotonic()
    with closing(Display(pending)) as display:
        run(display.ended, display.watch)
    _check_stored(request, jobs, len(pending), display.failures)
    elapsed = tqdm.format_interval(time.monotonic() - start)
    say(f"Stored {_runs(len(pending))} in {options.outputs} in {elapsed}.")
    return jobs


def say_ignored(request: Request) -> None:
    for key in request.ignored:
        if key.startswith("judge."):
            say(f"{key} has no effect without seed=auto. For listed seeds, see compare --help.")
        else:
            say(f"{key} has no effect, since the other settings leave it unused.")


def _plan(request: Request, pending: list[Job]) -> tuple[str, Callable[..., None]]:
    """Where the jobs will run, in words, and the function that runs them. Writes nothing."""
    if request.options.tensorboard:
        require("tensorboard", "tensorboard", "tensorboard=true")
    check_writable(request.outputs)
    settings = distinct_settings(pending)
    if request.options.debug:
        if request.launcher != "basic":
            raise UserError("debug=true runs in this process, so it cannot use a launcher.")
        return "in this process.", partial(run_here, pending)
    _try_users_code(settings)
    if request.launcher == "basic":
        workers, reason = count_workers(settings, len(pending), request.options.workers)
        return f"{workers} at a time. {reason}", partial(run_locally, pending, workers)

    cluster = Cluster(request, pending)
    return f"packed into {len(cluster.packs)} of the scheduler's jobs.", cluster.run


def _check_stored(request: Request, jobs: list[Job], tried: int, failures: dict[Job, str]) -> None:
    """Looks again, since results may have been deleted while the sweep ran."""
    lost = [job for job in jobs if job not in failures and not job.files.result.exists()]
    faults = []
    if failures:
        cause = Counter(failures.values()).most_common(1)[0][0].rstrip(".")
        faults.append(f"{len(failures)} of {_runs(tried)} failed ({cause}).")
    if lost:
        faults.append(
            f"{len(lost)} of {_runs(len(jobs))} went missing from {request.options.outputs} "
            "during the sweep."
        )
    if faults:
        with suppress(UserError):
            _record(request)  # that may be gone too, and analysis needs it to say what is missing
        raise RunsFailed(f"{' '.join(faults)} The same command retries only those.")


def _try_users_code(settings: list[Setting]) -> None:
    """Once for each combination of the settings that a plugin is given."""
    tried = set()
    for setting in settings:
        for recipe in setting.recipes:
            trial = recipe.trial()
            key = type(recipe), trial, setting.spaces
            if trial and key not in tried:
                tried.add(key)
                recipe.try_out()


def _runs(count: int) -> str:
    return "1 run" if count == 1 else f"{count:,} runs"


def _record(request: Request) -> None:
    outputs = request.outputs
    try:
        for setting, seeds in request.settings:
            record_request(outputs, setting.folder, setting.description, seeds, request.command)
    except OSError as error:
        raise UserError(f"Cannot write to outputs={outputs}: {error.strerror}.") from error


def _record_code(request: Request) -> None:
    with suppress(OSError):  # a read-only folder still shows that there is nothing to do
        for setting, _ in request.settings:
            if setting.former_sources is not None:
                record_same_code(request.outputs, setting.former_sources, setting.sources)


def _git_commit() -> str | None:
    """Of the repository that the sweep was started in."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(command, capture_output=True, text=True).stdout.strip() or None
    except FileNotFoundError:
        return None
