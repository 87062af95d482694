"""CarRacing: the simulator, the networks' updates, whole agents, and replay's memory."""

import ctypes
from collections.abc import Iterator

from benchmarks.measuring import Row, timed_sweep, with_spread
from benchmarks.racing import OURS, PEERS, race
from benchmarks.work import Work
from rl_sweeps.config.expansion import expand
from rl_sweeps.training.trainer import Trainer

AGENTS = {"carracing_paper": 300, "carracing": 8000}  # and the steps to time each over


def simulator() -> Iterator[Row]:
    entries = {
        "ours": (OURS, "simulators", "rl_sweeps"),
        "EnvPool": (PEERS, "simulators", "envpool"),
        "Gymnasium": (OURS, "simulators", "gymnasium"),
    }
    yield race("CarRacing, frames/s", Work("simulate"), entries, seconds=2)


def cnn() -> Iterator[Row]:
    for env in AGENTS:
        yield updates(env, "cpu")


def pixels() -> Iterator[Row]:
    for env, steps in AGENTS.items():
        yield _decisions(env, steps)
        yield Row(f"env={env}, replay's bytes to its frames'", f"{_replay_overhead(env):.2f}×")


def updates(env: str, device: str) -> Row:
    entries = {"ours": (OURS, "cnn_updates", "rl_sweeps"), "Eager": (OURS, "cnn_updates", "eager")}
    work = Work("update", env, overrides=(f"device={device}",))
    case = f"env={env}" + " on the GPU" * (device == "cuda")
    return race(f"{case}, updates/s", work, entries, seconds=1.5)


def _decisions(env: str, steps: int) -> Row:
    short = "warmup=0", "tests=1", "eval_episodes=1", "test_episodes=1", f"steps={steps}"
    timed = timed_sweep(f"env={env}", "device=cpu", *(f"schedule.{key}" for key in short))
    return Row(f"env={env}, decisions/s", with_spread([steps / timed.train_seconds]))


def _replay_overhead(env: str) -> float:
    filling = f"env={env}", "buffer.capacity=3000", "schedule.steps=4000", "schedule.warmup=4000"
    [(setting, _)] = expand(
        [*filling, "schedule.keep_best=false", "schedule.epsilon.random_steps=4000"]
    ).settings
    trainer = Trainer(setting, 0)
    trainer.train(lambda: None)
    storage = trainer.replay.storage
    frames = storage.observations
    addresses = map(frames.address, set(frames.stacks.flat))
    distinct = {ctypes.string_at(address, frames.frame_bytes) for address in addresses}
    tables = frames.stacks, frames.recent, storage.outcomes, storage.actions
    size = frames.made * (frames.frame_bytes + 4) + sum(table.nbytes for table in tables)
    return size / sum(map(len, distinct))
