"""Our own training and evaluation, as a worker runs them."""

import sys
import time
from contextlib import suppress

from benchmarks.contenders.serving import Advance, serve
from benchmarks.work import Work
from rl_sweeps.compiled.jit import working_seconds
from rl_sweeps.config.expansion import expand
from rl_sweeps.envs.spaces import COMPILED_SPACES
from rl_sweeps.errors import Interrupted
from rl_sweeps.training.trainer import Trainer

FILLED_FIRST = 1_000_000  # a buffer this large starts full, or its size would cost nothing


def _overrides(work: Work) -> list[str]:
    if work.preset:
        return [f"env={work.env}", *work.overrides, *sys.argv[1:]]
    values = {
        "env.id": work.env,
        "env.compiled": work.env in COMPILED_SPACES,
        "network.hidden": [work.width] * 2,
        "network.activation": work.activation,
        "buffer": work.buffer,
        "buffer.batch_size": work.batch,
        "buffer.capacity": work.capacity,
        "schedule.steps": 10**12,
        "schedule.update_every": work.update_every,
        "schedule.updates": work.updates,
        "learner": work.learner,
    }
    if work.double:
        values["learner.double"] = True
    if work.target_period:
        values |= {"learner.target": "hard", "learner.target_period": work.target_period}
    if work.capacity >= FILLED_FIRST:
        values |= dict.fromkeys(("schedule.warmup", "schedule.epsilon.random_steps"), work.capacity)
    values |= dict(override.split("=") for override in [*work.overrides, *sys.argv[1:]])
    return [f"{key}={value}" for key, value in values.items()]


def prepare(work: Work) -> tuple[Advance, float]:
    compiled_so_far = time.perf_counter() - working_seconds()
    [(setting, _)] = expand(_overrides(work)).settings
    trainer = Trainer(setting, 0)

    def train(steps: int) -> int:
        start = trainer.steps

        def pause() -> None:
            if trainer.steps >= start + steps:
                raise Interrupted

        with suppress(Interrupted):
            trainer.train(pause)
        return trainer.steps - start

    def evaluate(steps: int) -> int:
        """Each step of MountainCar earns −1."""
        setting.config.schedule.test_episodes = max(48, steps // 2000)
        return -int(trainer.test(lambda: None).sum())

    advance = train if work.task == "train" else evaluate
    advance(setting.config.schedule.warmup + 500)
    return advance, time.perf_counter() - working_seconds() - compiled_so_far


serve(prepare)
