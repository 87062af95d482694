"""What a worker process does."""

import itertools
import os
import signal
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import replace
from multiprocessing.connection import Connection

from filelock import Timeout

from rl_sweeps.config.identity import Setting
from rl_sweeps.config.references import fingerprints
from rl_sweeps.config.user_code import import_anew, user_sources
from rl_sweeps.envs.recipe import check_env
from rl_sweeps.errors import Interrupted, UserError, one_line, redacted
from rl_sweeps.sweeping.job import Job, Outcome
lazy from rl_sweeps.run import Run

GRACE_SECONDS = 1.4  # to save a checkpoint in, so that a sweep stops within two

_stop = threading.Event()
_attempts = itertools.count()


def start(lifeline: Connection) -> None:
    """The sweep closes the lifeline to stop its workers, and its death closes it too."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        _stop.set()
        time.sleep(GRACE_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for name in {"SIGTERM", "SIGUSR2"} & set(dir(signal)):  # Slurm warns a job with the second
        signal.signal(getattr(signal, name), lambda *_: _stop.set())
    threading.Thread(target=watch, daemon=True).start()


def work(job: Job) -> Outcome:
    try:
        with job.files.claim():
            return Outcome("stored") if job.files.result.exists() else _attempt(job)
    except Timeout:
        return Outcome("claimed elsewhere")


def _attempt(job: Job) -> Outcome:
    if next(_attempts):
        try:
            import_anew(job.setting.config)
        except UserError:  # some modules can be imported only once in a process
            return Outcome("needs a new worker")
    try:
        setting = _prepared(job.setting, job.files.seed)
        Run(setting, job.files, job.options, _stop.is_set).complete(job.git_commit)
    except Interrupted:
        return Outcome("interrupted", "its worker was told to stop")
    except (Exception, SystemExit) as error:
        job.files.report_failure(one_line(error), redacted(traceback.format_exc()))
        return Outcome("failed", one_line(error))
    return Outcome("stored")


def _prepared(setting: Setting, seed: int) -> Setting:
    """With the run's own values filled in, once its code and variables prove to be as checked."""
    now = user_sources(setting.config, setting.compiled_code) | fingerprints(setting.config)
    if changed := dict(now.items() ^ setting.sources.items()):
        raise UserError(f"{' and '.join(sorted(changed))} changed mid-sweep.")
    run = setting.for_seed(seed)
    if run.config.env == setting.config.env:
        return run
    return replace(run, spaces=check_env(run.config))  # another seed may give another size
