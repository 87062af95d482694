"""What Windows, clusters and several GPUs do differently, with stand-ins for them."""

import errno
import sys
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import rl_sweeps
from rl_sweeps.config.expansion import expand
from rl_sweeps.errors import UserError
from rl_sweeps.store import files
from rl_sweeps.sweeping import resources
from rl_sweeps.sweeping.cluster import Cluster
from rl_sweeps.sweeping.execute import list_jobs
from tests.support import TINY, setting
from tests.training.running import attempt, job

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has neither Slurm nor flock")


def refuse_renaming(monkeypatch, refuses):
    rename = Path.replace

    def as_windows(draft, path):
        if refuses(path):
            raise PermissionError(errno.EACCES, "Access is denied")
        return rename(draft, path)

    monkeypatch.setattr(Path, "replace", as_windows)
    monkeypatch.setattr(files, "RENAMING_PAUSES", [0] * 3)


def test_a_file_is_replaced_once_its_reader_has_let_go(monkeypatch):
    refusals = [False, True, True]
    refuse_renaming(monkeypatch, lambda _: refusals.pop())
    files.write_json(Path("a.json"), {"steps": 1})
    assert files.read_json(Path("a.json"))["steps"] == 1


def test_a_progress_file_that_stays_open_fails_no_run(monkeypatch):
    refuse_renaming(monkeypatch, lambda path: path.name == "progress.json")
    run = job("outputs", "")
    assert attempt(run, pauses=2) is None  # which reports its progress
    attempt(run)
    assert run.files.result.record()["status"] == "finished"


@on_posix
def test_a_file_system_without_locks_is_refused_before_any_work(monkeypatch):
    def flock(*_):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr("fcntl.flock", flock)
    with pytest.raises(UserError, match="has no flock"):
        rl_sweeps.sweep(TINY)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("own", "limited"),
    [
        ("0::/slurm/job_7/step_0", "slurm/job_7/memory.max"),
        ("0::/", "memory.max"),
        ("5:cpu:/\n4:memory:/slurm/job_7", "memory/slurm/job_7/memory.limit_in_bytes"),
        ("4:memory:/docker/hidden", "memory/memory.limit_in_bytes"),
    ],
)
def test_a_jobs_or_a_containers_memory_limit_is_seen(own, limited, monkeypatch):
    texts = {"own": own, "all/slurm/job_7/step_0/memory.max": "max\n", f"all/{limited}": "12345\n"}
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)
    monkeypatch.setattr(resources, "OWN_GROUPS", Path("own"))
    monkeypatch.setattr(resources, "ALL_GROUPS", Path("all"))
    assert resources.memory_available() == 12345


@on_posix
@pytest.mark.parametrize(
    ("given", "left_out"),
    [
        ("hydra.launcher.qos=low", set()),
        ("hydra.launcher.mem_per_cpu=2G", {"mem_gb"}),
        (
            "hydra.launcher.mem_per_gpu=2G hydra.launcher.cpus_per_gpu=2",
            {"mem_gb", "cpus_per_task"},
        ),
        ("+hydra.launcher.additional_parameters={mem-per-cpu:2G}", {"mem_gb"}),
    ],
)
def test_slurm_is_asked_for_each_thing_in_one_way(given, left_out, monkeypatch):
    monkeypatch.setattr(Cluster, "_slurm", lambda *_: "")
    request = expand([*TINY, "hydra/launcher=submitit_slurm", *given.split()])
    launcher = Cluster(request, list_jobs(request)).config.hydra.launcher
    assert {key for key in ("mem_gb", "cpus_per_task") if launcher[key] is None} == left_out
    assert launcher.additional_parameters["requeue"] is True


def test_workers_take_the_visible_gpus_in_turn(monkeypatch):
    monkeypatch.setattr(resources, "gpu_sizes", lambda _: [4 * 10**9, 2 * 10**9])
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3, 5")
    places = resources.gpu_places([setting(), setting("learner.backend=torch")])
    assert [gpu.name for gpu in places] == ["3", "5", "3", "3"]

    monkeypatch.setattr("loky.cpu_count", lambda: 2)
    monkeypatch.setattr(resources, "gpus_for", lambda _: places[:2])
    noting = "env=gym", "env.id=toys:Corridor-v0", "env.wrappers=[toys.NotesItsGpu]"
    rl_sweeps.sweep([*TINY, *noting, "schedule.steps=50", "seed=0,1"])
    assert {"gpu-3", "gpu-5"} <= {path.name for path in Path().iterdir()}


def test_a_tensorboard_that_is_open_goes_on_through_a_resume():
    run = job("outputs", "tensorboard=true")
    attempt(run, pauses=12)
    board = EventAccumulator(str(run.files.tensorboard), {"tensors": 0}).Reload()
    before = len(board.Tensors("epsilon"))
    run.files.checkpoint.unlink()  # as after a kill, it goes over some steps again
    attempt(run)
    steps = list(run.files.result.curves()["series_step"])
    assert 0 < before < len(steps)
    assert [event.step for event in board.Reload().Tensors("epsilon")] == steps
