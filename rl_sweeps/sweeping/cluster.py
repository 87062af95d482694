"""Hands packs of runs to Hydra's submitit launchers, and follows them through the shared folder."""

import logging
import math
import subprocess
import threading
import time
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from typing import Any

import psutil
from hydra._internal.callbacks import Callbacks
from hydra.core.plugins import Plugins
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf

from rl_sweeps.config.composer import Composer
from rl_sweeps.config.grid import quoted
from rl_sweeps.config.request import Request
from rl_sweeps.errors import UserError, one_line
from rl_sweeps.store.folders import cluster_folder
from rl_sweeps.store.runs import stored_results
from rl_sweeps.sweeping.job import Job, Outcome, distinct_settings
from rl_sweeps.sweeping.packs import pack, run_pack, save_packs
from rl_sweeps.sweeping.resources import memory_needed

POLL_SECONDS = 1
QUEUE_SECONDS = 10  # between questions to the scheduler
FILES_PER_SECOND = 200  # to spare the shared file system
SUPERVISOR_GB = 0.3
# Slurm refuses a job that asks for the same thing in two ways.
RIVALS = {"cpus_per_task": ["cpus_per_gpu"], "mem_gb": ["mem", "mem_per_cpu", "mem_per_gpu"]}


class Cluster:
    def __init__(self, request: Request, jobs: list[Job]) -> None:
        if request.launcher not in ("submitit_slurm", "submitit_local"):
            raise UserError("hydra/launcher may be basic, submitit_slurm or submitit_local.")
        self.slurm = request.launcher == "submitit_slurm"
        if self.slurm:
            self._slurm("sinfo")
        self.request, self.jobs, self.workers = request, jobs, request.options.workers or 1
        self.packs = pack(jobs, self.workers, request.options.runs_per_job)
        # The name is how the scheduler's jobs are found again.
        self.name = f"rl_sweeps-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"
        self.folder = cluster_folder(jobs[0].files.outputs, self.name)
        self.composer = Composer()
        self.config = self._hydra_config()

    def _hydra_config(self) -> DictConfig:
        """It names no file of the user's, so a job that starts late sees no edits."""
        settings = distinct_settings(self.jobs)
        launcher = self.request.launcher_config
        gpu = any(value for key, value in launcher.items() if key.startswith(("gpus_", "gres")))
        memory = self.workers * max(memory_needed(s, gpu) for s in settings) / 1e9 + SUPERVISOR_GB
        needs = {
            "cpus_per_task": self.workers * max(s.config.threads for s in settings),
            "mem_gb": math.ceil(memory),
        }
        extras = launcher.get("additional_parameters", {})
        given = {key.replace("-", "_") for key, value in (launcher | extras).items() if value}
        launcher = launcher | {
            key: need for key, need in needs.items() if given.isdisjoint([key, *RIVALS[key]])
        }
        if self.slurm and "no_requeue" not in given:  # some sites requeue only on request
            launcher["additional_parameters"] = {"requeue": True} | extras
        quiet = ["hydra/job_logging=none", "hydra/hydra_logging=none", "hydra.output_subdir=null"]
        where = [
            f"hydra/launcher={self.request.launcher}",
            f"hydra.sweep.dir={quoted(str(self.folder))}",
        ]
        config = self.composer.load(None, [*where, *quiet])
        if self.slurm:  # it takes any of sbatch's options
            OmegaConf.set_struct(config.hydra.launcher.additional_parameters, False)
        with self.composer.explaining(["hydra.launcher"]):
            config.hydra.launcher.merge_with(launcher | {"name": self.name})
        return config

    def run(
        self, ended: Callable[[Job, Outcome], None], watch: Callable[[Iterable[Job]], None]
    ) -> None:
        for job in self.jobs:
            job.files.log.unlink(missing_ok=True)  # so that any log found below is this sweep's
        launch, left, over = self._launch(), self.jobs, False
        asked = time.monotonic()
        try:
            while not over:
                time.sleep(max(POLL_SECONDS, len(left) / FILES_PER_SECOND))
                if not self.slurm or (launch.done() and not launch.exception()):
                    over = launch.done() and not self._local_jobs()
                elif time.monotonic() - asked > QUEUE_SECONDS or not left:
                    # The launcher gives up at the first lost job, and may never notice one at all.
                    asked = time.monotonic()
                    deleted = not self.folder.exists()
                    submitted = (
                        deleted or launch.done() or any(self.folder.rglob("*_submitted.pkl"))
                    )
                    over = submitted and self._queue_is_empty()
                left = [job for job in left if not _report(job, ended)]
                watch(left)
        except BaseException:
            self._cancel()
            raise
        wait([launch], POLL_SECONDS)
        error = launch.exception() if launch.done() else None
        cause = one_line(error)[:300] if error else "it was cancelled or killed"
        if left:  # reading the folders makes NFS forget that it found no result there
            stored_results(left[0].files.outputs)
        for job in [job for job in left if not _report(job, ended)]:
            lost = f"its job ended early ({cause}); the scheduler's logs are in {self.folder}"
            job.files.report_failure(lost)
            ended(job, Outcome("failed", lost))

    def _launch(self) -> Future[Any]:
        save_packs(self.packs, self.folder)
        launcher = Plugins.instance().instantiate_launcher(
            hydra_context=HydraContext(self.composer.loader, Callbacks()),
            task_function=partial(run_pack, self.folder, self.workers),
            config=self.config,
        )
        logging.getLogger("submitit").setLevel(logging.ERROR)  # it frets if Slurm keeps no accounts
        launch: Future[Any] = Future()

        def submit_and_wait() -> None:
            try:
                overrides = [[f"+pack={index}"] for index in range(len(self.packs))]
                launch.set_result([job.return_value for job in launcher.launch(overrides, 0)])
            except Exception as error:
                launch.set_exception(error)

        # A daemon, as the launcher cannot be told to stop waiting.
        threading.Thread(target=submit_and_wait, daemon=True).start()
        return launch

    def _queue_is_empty(self) -> bool:
        with suppress(UserError):  # a busy controller is no reason to give up
            return not self._slurm("squeue", "--all", "--noheader", "--name", self.name)
        return False

    def _local_jobs(self) -> list[psutil.Process]:
        found = []
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if self.name in " ".join(child.cmdline()):
                    found.append(child)
        return found

    def _cancel(self) -> None:
        if self.slurm:
            self._slurm("scancel", "--name", self.name)
        for process in self._local_jobs():
            with suppress(psutil.Error):
                process.kill()  # its workers then save their checkpoints and leave

    @staticmethod
    def _slurm(*command: str) -> str:
        try:
            return subprocess.run(
                command, capture_output=True, text=True, check=True
            ).stdout.strip()
        except FileNotFoundError:
            raise UserError(f"Slurm's {command[0]} is not installed on this machine.") from None
        except subprocess.CalledProcessError as error:
            raise UserError(f"Slurm's {command[0]} failed: {error.stderr}") from None


def _report(job: Job, ended: Callable[[Job, Outcome], None]) -> bool:
    if job.files.result.exists():
        ended(job, Outcome("stored"))
    elif cause := job.files.failure():
        ended(job, Outcome("failed", cause))
    else:
        return False
    return True
