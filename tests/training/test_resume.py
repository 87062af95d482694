"""A run that is stopped again and again must store exactly what an undisturbed one does."""

import errno
import itertools
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tests.support import numbers
from tests.training.running import attempt, job

GUESS = "env=gym env.id=habits:Guess-v0 schedule.steps=500 schedule.eval_every=99"
NORMALISED = "gymnasium.wrappers.NormalizeObservation,gymnasium.wrappers.NormalizeReward"
PIXELS = "network.convs=[[4,8,8,0]] env.time_limit=12 schedule.steps=90 schedule.updates=1"
HOVER = "env=lunarlander_continuous schedule.steps=400 schedule.warmup=20 env.time_limit=150"
CASES = {
    "compiled": "buffer=per_trajectory env.top_score=15 learner.n_step=3 learner.target=hard",
    "as run": "buffer=as_run/per_index buffer.large_batch=2",
    "best kept": "schedule.keep_best=true schedule.eval_every=300 schedule.envs=3",
    "early stop": "schedule.early_stop=true schedule.eval_every=100 env.top_score=30",
    "class rule": "buffer=per buffer.rule=toy_rules.Restless buffer.large_batch=2",
    "combined": "buffer=combined schedule.warmup=500 learner.objective=quantile",
    "masked": "env=taxi env.mask=action_mask schedule.steps=400 schedule.epsilon.hold=5",
    "table": "env=taxi schedule.steps=400",
    "random": "learner=random",
    "Box2D": "env=lunarlander schedule.steps=400 schedule.warmup=0 env.time_limit=150",
    "own network": "network.module=toy_networks.Noisy schedule.steps=200 learner.optimizer=rmsprop",
    "CarRacing": f"experiment=carracing_paper {PIXELS} learner.optimizer=adam schedule.envs=2",
    "statistics": f"{GUESS} env.wrappers=[{NORMALISED}] schedule.envs=2 schedule.keep_best=true",
    "sac": "env=pendulum buffer=laber learner.n_step=3 schedule.noise.correlation=0.5",
    "td3": f"{HOVER} learner=td3 learner.backend=torch buffer=relo schedule.envs=2",
    "NumPy's generator": f"{GUESS} env.kwargs.source=numpy",
}


@pytest.mark.parametrize("case", CASES)
def test_resumed_runs_are_bit_identical(case):
    attempt(job("whole", CASES[case]))
    broken, steps = job("broken", CASES[case]), [0]
    for pauses in (1, 2, 2):
        assert attempt(broken, pauses) is None
        steps.append(broken.files.progress()["steps"])
    assert steps == sorted(set(steps)), "it started again"
    for pauses in itertools.count(3, 3):  # these reach into the evaluations
        if (notes := attempt(broken, pauses)) is not None:
            break
    assert "unusable" not in notes
    assert broken.files.result.record()["lost_episodes"] == []
    assert numbers("broken") == numbers("whole")
    assert not list(Path("broken/unfinished").iterdir())


def test_a_checkpoint_holds_no_padding_so_it_resumes_on_any_processor():
    stopped = job("stopped", "network.hidden=[5,3]")
    attempt(stopped, 5)
    with np.load(stopped.files.checkpoint) as saved:
        shapes = {saved[name].shape for name in saved if ".network." in name}
    assert shapes == {(5, 4), (5,), (3, 5), (3,), (2, 3), (2,)}


def test_a_checkpoint_leaves_out_the_empty_part_of_the_buffer():
    stopped = job("stopped", "buffer=per buffer.capacity=2000000")
    attempt(stopped, 5)
    assert stopped.files.checkpoint.stat().st_size < 25e6  # of 160 MB; the tree's root is in use
    attempt(stopped)
    attempt(job("whole", "buffer=per buffer.capacity=2000000"))
    assert numbers("stopped") == numbers("whole")


def test_a_damaged_checkpoint_means_a_clean_start():
    attempt(job("whole", ""))
    broken = job("broken", "")
    attempt(broken, 5)
    broken.files.checkpoint.write_bytes(broken.files.checkpoint.read_bytes()[:5000])
    assert "unusable" in attempt(broken)
    assert numbers("broken") == numbers("whole")


@pytest.mark.parametrize(
    ("owner", "reader", "error"),
    [
        (np.lib.format, "read_array", MemoryError()),
        (np.lib.format, "read_array", OSError(errno.ESTALE, "Stale file handle")),
        (zipfile, "_EndRecData", OSError(errno.EIO, "Input/output error")),
    ],
)
def test_a_passing_error_keeps_the_checkpoint(owner, reader, error, monkeypatch):
    def fail(*_, **__):
        raise error

    stopped = job("stopped", "")
    attempt(stopped, 5)
    saved = stopped.files.checkpoint.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(type(error)):
        patch.setattr(owner, reader, fail)
        attempt(stopped, 1)
    assert stopped.files.checkpoint.read_bytes() == saved
    assert "unusable" not in attempt(stopped)


def test_state_that_outlives_a_reset_costs_only_the_open_episodes():
    stopped = job("stopped", f"{GUESS} env.wrappers=[toys.Forgetful] schedule.envs=2")
    losses = []
    for _ in range(2):
        attempt(stopped, 2)
        losses += 2 * [stopped.files.progress()["steps"]]
    assert "did not repeat" in attempt(stopped)
    record, curves = stopped.files.result.record(), stopped.files.result.curves()
    assert 0 < losses[0] < losses[-1]
    assert (record["status"], record["lost_episodes"]) == ("finished", losses)
    assert set(curves["episode_length"]) == {6}
    assert curves["episode_step"][0] == 11
