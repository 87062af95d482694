"""What a sweep says and writes."""

import shutil
from pathlib import Path

import pytest

import rl_sweeps
from rl_sweeps.config.expansion import expand
from rl_sweeps.sweeping import execute, worker
from rl_sweeps.sweeping.job import Outcome


def test_a_dry_run_refuses_what_a_real_one_would(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    Path("untried.py").write_text("def rule(errors):\n    return eror")
    with pytest.raises(rl_sweeps.UserError, match="eror"):
        rl_sweeps.sweep(["dry_run=true", "buffer.priority=untried.rule"])
    with pytest.raises(rl_sweeps.UserError, match="is not a folder"):
        rl_sweeps.sweep(["dry_run=true", "outputs=untried.py/x"])


def test_runs_that_are_deleted_during_a_sweep_are_not_called_stored(monkeypatch):
    def run_and_delete(jobs, workers, ended, watch):
        shutil.rmtree("outputs")
        for job in jobs:
            ended(job, Outcome("stored"))

    monkeypatch.setattr(execute, "run_locally", run_and_delete)
    with pytest.raises(rl_sweeps.RunsFailed, match="2 of 2 runs went missing"):
        rl_sweeps.sweep(["seed=0,1"])
    assert any(Path("outputs/requests").iterdir())


def test_a_failure_log_has_no_text_from_the_environment(monkeypatch):
    def fail(setting, *_):
        raise RuntimeError(setting.config.env.kwargs)

    monkeypatch.setenv("MODE", "rgb_array")
    monkeypatch.setattr(worker, "Run", fail)
    [job] = execute.list_jobs(expand(["env=frozenlake", "env.kwargs.render_mode=${oc.env:MODE}"]))
    printed = worker.work(job).cause + job.files.log.read_text()
    assert "RuntimeError" in printed and "${oc.env:MODE}" in printed and "rgb_array" not in printed
    monkeypatch.setenv("MODE", "ansi")
    assert "changed mid-sweep" in worker.work(job).cause
