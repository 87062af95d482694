import json
import shutil
import subprocess
import sys
from pathlib import Path

import loky
import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tensorboard.util.tensor_util import make_ndarray

import rl_sweeps
from rl_sweeps.analysis import load
from rl_sweeps.config.expansion import expand
from rl_sweeps.sweeping import resources
from rl_sweeps.sweeping.execute import list_jobs
from rl_sweeps.sweeping.packs import pack
from tests.support import TINY, command, numbers, setting

SHORT = [*TINY, "schedule.steps=1500"]
GRID = [*SHORT, "buffer=uniform,per_sum", "seed=range(3)"]


def test_results_are_identical_alone_in_a_sweep_and_with_any_workers():
    command("-m", *GRID, "outputs=two", "workers=2")
    rl_sweeps.sweep([*reversed(GRID), "outputs=one", "workers=1"])
    command(*SHORT, "buffer=per_sum", "seed=2", "outputs=alone")
    assert numbers("one") == numbers("two")
    assert numbers("alone").items() < numbers("two").items()
    assert len({run["0.weight"] for run in numbers("two").values()}) == 6
    assert sorted(path.name for path in Path().iterdir()) == ["alone", "one", "two"]


def test_a_rerun_adds_only_what_is_missing(capfd):
    def written():
        return {path: path.stat().st_mtime_ns for path in Path("outputs").rglob("run.json")}

    assert len(rl_sweeps.sweep(GRID).runs) == 6
    first = written()
    assert len(rl_sweeps.sweep([*GRID, "seed=range(4)", "learner.lr=0.001"]).runs) == 8
    assert "2 runs to do (6 stored already)" in capfd.readouterr().err
    assert len(rl_sweeps.sweep([*SHORT, "learner.lr=0.002"]).runs) == 1
    assert first.items() < written().items()
    assert len(load().runs) == 9


def test_a_run_stores_what_is_needed_to_trust_it():
    subprocess.run(
        "git init -q && git -c user.name=a -c user.email=a@b commit -q --allow-empty -m a",
        shell=True,
        check=True,
    )
    assert "The loop and the learner are compiled" in command(*SHORT)
    [path] = Path("outputs").rglob("run.json")
    record, curves = json.loads(path.read_text()), np.load(path.with_name("curves.npz"))
    assert record["git_commit"] == subprocess.getoutput("git rev-parse HEAD")
    assert (record["format"], record["libraries"]["numpy"]) == (1, np.__version__)
    assert record["config"]["network"]["hidden"] == [16]
    assert record["summary"]["train_return"] == curves["episode_return"].mean()
    assert record["summary"]["eval_return"] == curves["test_return"].mean()
    assert curves["test_return"].shape == (2, 3)


def test_a_dry_run_lists_the_work_and_does_none():
    rl_sweeps.sweep([*GRID, "seed=1"])
    printed = command("-m", *GRID, "seed=range(5)", "dry_run=true")
    assert printed.count("0, 2-4") == 2
    assert "8 to run, 2 done" in printed and "MB" in printed
    assert len(load().runs) == 2 and load().unfinished.empty


def test_folders_merge_by_copying():
    rl_sweeps.sweep([*GRID, "seed=0,1", "outputs=here"])
    rl_sweeps.sweep([*GRID, "seed=1,2", "outputs=there"])
    shutil.copytree("there", "here", dirs_exist_ok=True)
    shutil.copytree("there", "here/dropped in")
    assert len(load("here").runs) == 6
    leftover = list_jobs(expand([*GRID, "outputs=here"]))[0].files.checkpoint
    leftover.parent.mkdir()
    leftover.touch()
    assert "Nothing to do" in command("-m", *GRID, "outputs=here")
    assert not leftover.exists()


def test_the_local_launcher_skips_packs_and_reports_as_the_pool_does(monkeypatch):
    Path("raise").touch()
    rl_sweeps.sweep([*GRID, "outputs=pool"])
    rl_sweeps.sweep([*GRID, "seed=0"])
    launcher = "hydra/launcher=submitit_local", "runs_per_job=3"
    printed = command("-m", *GRID, *launcher)
    assert "4 runs to do (2 stored already), packed into 2" in printed
    assert numbers("outputs") == numbers("pool")
    monkeypatch.setenv("HOW", "raise")
    trouble = "env.compiled=false", "env.wrappers=[{_target_:toys.Trouble,how:${oc.env:HOW}}]"
    assert "the pole fell off" in command("-m", *SHORT, *trouble, *launcher, status=1)
    assert sorted(path.name for path in Path().iterdir()) == ["outputs", "pool", "raise"]


def test_short_runs_are_packed_and_long_ones_are_not():
    def sizes(*overrides):
        return list(map(len, pack(list_jobs(expand(overrides)), 1, None)))

    assert 5 <= len(sizes("experiment=table1")) <= 20
    assert sizes("experiment=carracing_paper", "seed=range(3)") == [1, 1, 1]


def test_workers_fit_the_cores_and_the_memory(monkeypatch):
    monkeypatch.setattr(loky, "cpu_count", lambda: 16)
    monkeypatch.setattr(resources, "memory_available", lambda: 10**10)
    assert resources.count_workers([setting()], 100, None) == (16, "")
    assert resources.count_workers([setting("threads=3")], 100, 16)[0] == 5
    workers, reason = resources.count_workers([setting("buffer.capacity=50000000")], 100, None)
    assert workers == 2 and "3.7 GB" in reason and "10.0 GB" in reason
    monkeypatch.setattr(resources, "gpus_for", lambda _: [resources.Gpu("0", 4 * 10**9)])
    workers, reason = resources.count_workers([setting()], 100, None)
    assert workers == 3 and "the 4.0 GB on GPUs" in reason


def test_tensorboard_gets_the_stored_series():
    series = rl_sweeps.sweep([*SHORT, "tensorboard=true"]).series
    [events] = Path("outputs/tensorboard").rglob("events.*")
    board = EventAccumulator(str(events), {"tensors": 0}).Reload()
    for name in ("return", "loss", "mean_q", "epsilon"):
        streamed = {event.step: make_ndarray(event.tensor_proto) for event in board.Tensors(name)}
        assert list(streamed) == list(series["step"])
        np.testing.assert_allclose(list(streamed.values()), series[name], rtol=1e-6)


def test_a_script_needs_no_main_guard_and_imports_no_training_code():
    Path("script.py").write_text(
        f"import sys, rl_sweeps\nprint(len(rl_sweeps.sweep({GRID}).runs), "
        "{'numba', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "script.py"], text=True) == "6 set()\n"


def test_help_shows_the_groups_and_examples():
    printed = command("--help")
    assert "per_trajectory" in printed and "'seed=range(20)'" in printed


@pytest.mark.parametrize("where", ["a terminal", "a notebook"])
def test_a_screen_gets_a_bar(where, monkeypatch, capsys):
    if where == "a notebook":
        monkeypatch.setitem(sys.modules, "ipykernel", object())
    else:
        monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    rl_sweeps.sweep(GRID)
    printed = capsys.readouterr().err
    assert "100%|" in printed and "6/6 runs" in printed and "steps/s" in printed
