"""Run by `make test-cluster`, against a real scheduler."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from rl_sweeps.analysis import compare, load
from tests.support import TINY, command, finish, numbers, start, wait_until

SWEEP = ["-m", *TINY, "buffer=per", "schedule.steps=1500000", "seed=0,1"]
SLURM = [*SWEEP, "hydra/launcher=submitit_slurm", "runs_per_job=1"]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    outputs = tmp_path_factory.mktemp("undisturbed")
    command(*SWEEP, f"outputs={outputs}")
    return numbers(outputs)


def queue():
    return subprocess.getoutput("squeue --noheader --array --format=%i").split()


def training():
    """The sweep, once both of its jobs are under way."""
    sweep = start(*SLURM)
    wait_until(lambda: len(list(Path("outputs").rglob("progress.json"))) == 2)
    return sweep


@pytest.mark.parametrize("order", ["scontrol requeue", "scancel --signal=USR2"])
def test_a_preempted_job_resumes_to_the_same_result(order, undisturbed):
    sweep = training()
    job = queue()[0]
    subprocess.run([*order.split(), job], check=True)
    wait_until(lambda: any(Path("outputs").rglob("checkpoint.npz")))
    wait_until(lambda: "PD" in subprocess.getoutput(f"squeue --noheader --jobs {job} --format=%t"))
    subprocess.run(["scontrol", "update", f"JobId={job}", "StartTime=now"], check=True)
    assert "unusable" not in finish(sweep)
    assert numbers("outputs") == undisturbed
    assert "Nothing to do" in command(*SLURM)
    assert "Written to" in command("table", module="rl_sweeps.analysis")


def test_a_cancelled_job_is_reported_and_the_command_goes_on(undisturbed):
    sweep = training()
    subprocess.run(["scancel", queue()[0]], check=True)
    assert "1 of 2 runs failed" in finish(sweep, status=1)
    assert list(load().unfinished["status"]) == ["failed"]
    assert any(Path("outputs").rglob("checkpoint.npz"))
    assert "1 run to do" in command(*SLURM)
    assert numbers("outputs") == undisturbed


def test_ctrl_c_cancels_the_jobs():
    sweep = training()
    os.killpg(sweep.pid, signal.SIGINT)
    finish(sweep, status=130)
    wait_until(lambda: not queue(), 30)
    assert list(load().unfinished["status"]) == ["interrupted"] * 2


def test_a_refused_submission_names_its_cause():
    assert (
        "invalid partition" in command(*SLURM, "hydra.launcher.partition=nowhere", status=1).lower()
    )


def test_a_study_has_the_same_runs_and_verdicts_as_on_one_machine():
    study = [
        "-m",
        *TINY,
        "buffer=uniform,per",
        "schedule.steps=300",
        "seed=auto",
        "judge.max_seeds=10",
    ]
    command(*study, "outputs=here")
    command(*study, "hydra/launcher=submitit_slurm", "hydra.launcher.mem_per_cpu=1G")
    assert numbers("outputs") == numbers("here")
    assert compare(load()).verdicts == compare(load("here")).verdicts
