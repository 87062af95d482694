"""Real processes and real signals."""

import os
import signal
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from rl_sweeps.analysis import load
from tests.support import TINY, command, finish, numbers, start, wait_until

resource = pytest.importorskip("resource", reason="Windows has neither limits nor these signals")

LONG = ["-m", *TINY, "buffer=per_trajectory", "schedule.steps=250000", "seed=0,1,2"]
GYM = ["-m", *TINY, "env.compiled=false", "schedule.steps=200"]


def trouble(*hows):
    return "env.wrappers=" + ",".join(f"[{{_target_:toys.Trouble,how:{how}}}]" for how in hows)


def status():
    return command("status", module="rl_sweeps.analysis")


def running(processes):
    def is_running(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() != psutil.STATUS_ZOMBIE

    return list(filter(is_running, processes))


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    outputs = tmp_path_factory.mktemp("undisturbed")
    command(*LONG, f"outputs={outputs}")
    return numbers(outputs)


def is_training():
    return Path("outputs/requests").exists() and (load().unfinished["share_done"] > 0).any()


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM)]
)
def test_a_signal_stops_everything_and_the_command_goes_on_from_there(send, number, undisturbed):
    sweep = start(*LONG)
    wait_until(lambda: any(Path("outputs").rglob("progress.json")) and is_training())
    workers = psutil.Process(sweep.pid).children(recursive=True)
    send(sweep.pid, number)
    printed = finish(sweep, 130)
    assert "same command again" in printed and "Traceback" not in printed
    wait_until(lambda: not running(workers), 5)
    assert any(Path("outputs").rglob("checkpoint.npz"))
    assert "interrupted: cartpole" in status()
    assert "unusable" not in command(*LONG)
    assert numbers("outputs") == undisturbed
    assert not any(Path("outputs/unfinished").iterdir())


def test_a_worker_that_cannot_pause_is_stopped_all_the_same():
    Path("hang").touch()
    sweep = start(*GYM, trouble("hang"))
    wait_until(lambda: any(Path().glob("waiting-*")))
    workers = psutil.Process(sweep.pid).children(recursive=True)
    assert "running: cartpole" in status()
    os.killpg(sweep.pid, signal.SIGINT)
    assert "Traceback" not in finish(sweep, 130)
    wait_until(lambda: not running(workers), 5)


@pytest.mark.parametrize("kill", [os.killpg, os.kill])
def test_kill_9_loses_nothing_that_matters(kill, undisturbed):
    sweep = start(*LONG, "checkpoint_seconds=0.1")
    wait_until(lambda: any(Path("outputs").rglob("checkpoint.npz")))
    workers = psutil.Process(sweep.pid).children(recursive=True)
    kill(sweep.pid, signal.SIGKILL)
    finish(sweep, -signal.SIGKILL)
    wait_until(lambda: not running(workers), 5)
    assert "unusable" not in command(*LONG)
    assert numbers("outputs") == undisturbed


def test_a_full_disk_leaves_no_result_and_the_command_goes_on(undisturbed):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))

    assert "File too large" in command(*LONG, "seed=0", status=1, preexec_fn=no_room)
    assert load().runs.empty
    command(*LONG, "seed=0")
    assert numbers("outputs").items() < undisturbed.items()


def test_failures_spare_the_other_runs_and_a_rerun_retries_only_them():
    sweep = [*GYM, trouble("raise", "die", "a", "b", "c"), "seed=0,1"]
    Path("raise").touch()
    Path("die").touch()
    printed = command(*sweep, status=1)
    assert printed.count("Failed: ") == 4 and "4 of 10 runs failed" in printed
    assert len(load().runs) == 6
    assert status().count("the pole fell off") == status().count("its worker died") == 2
    assert any("toys.py" in Path(log).read_text() for log in load().unfinished["log"])
    Path("raise").unlink()
    Path("die").unlink()
    assert "4 runs to do (6 stored already)" in command(*sweep)


def test_two_sweeps_never_share_a_run_and_a_dead_ones_claim_expires():
    Path("hang").touch()
    sweep = [*GYM, trouble("hang"), "workers=1", "seed=0,1"]
    first = start(*sweep)
    wait_until(lambda: len(list(Path().glob("waiting-*"))) == 1)
    second = start(*sweep)
    wait_until(lambda: len(list(Path().glob("waiting-*"))) == 2)
    assert list(load().unfinished["status"]) == ["running", "running"]
    os.killpg(first.pid, signal.SIGKILL)
    finish(first, -signal.SIGKILL)
    Path("hang").unlink()
    finish(second)
    assert list(load().runs["seed"]) == [0, 1]


def test_editing_a_file_does_not_reach_a_running_sweep():
    file = Path("mine/experiment/e.yaml")
    file.parent.mkdir(parents=True)
    file.write_text("learner: {lr: 0.005}")
    Path("hang").touch()
    sweep = start(*GYM, trouble("hang", "a"), "--config-dir=mine", "experiment=e", "workers=1")
    wait_until(lambda: any(Path().glob("waiting-*")))
    file.write_text("learner: {lr: [broken")
    Path("hang").unlink()
    finish(sweep)
    assert list(load().runs["learner.lr"]) == [0.005, 0.005]


def test_a_diverged_run_is_reported_and_kept():
    sweep = *TINY, "learner.lr=1e30", "network.activation=relu"
    assert "Diverged" in command(*sweep)
    assert "NaN or infinite at step 10" in status()
    assert "Nothing to do" in command(*sweep)


def test_a_worker_that_has_grown_is_replaced_in_silence():
    always = os.environ | {"LOKY_MAX_MEMORY_LEAK_SIZE": "-1e12"}
    printed = command("-m", "seed=range(4)", "schedule.steps=70000", "workers=1", env=always)
    assert "Stored 4 runs" in printed and "Warning" not in printed
