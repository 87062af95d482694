"""What several test files need."""

import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np

from rl_sweeps.config.expansion import expand
from rl_sweeps.store.runs import stored_results
from rl_sweeps.training.clock import Clock
from rl_sweeps.training.trainer import Trainer

QUICK_TESTS = ["schedule.tests=2", "schedule.test_episodes=3"]
TINY = ["network.hidden=[16]", "buffer.batch_size=8", "schedule.update_every=10", *QUICK_TESTS]


@cache
def setting(*overrides):
    [(only, _)] = expand(overrides).settings
    return only


def config(*overrides):
    return setting(*overrides).config.model_copy(deep=True)


def trained(*overrides, seed=0):
    trainer = Trainer(setting(*overrides).for_seed(seed), seed)
    trainer.train(lambda: None)
    return trainer


def start(*arguments, module="rl_sweeps", **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    command = [sys.executable, "-m", module, *map(str, arguments)]
    return subprocess.Popen(command, start_new_session=True, **pipes, **options)


def finish(process, status=0):
    """Its standard output and error, once it has exited with `status`."""
    out, err = process.communicate(timeout=240)
    assert process.returncode == status, err
    return out + err


def command(*arguments, status=0, **options):
    return finish(start(*arguments, **options), status)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return value


def numbers(outputs):
    """Every stored number but the timings, by run."""
    found = {}
    for result in stored_results(Path(outputs)):
        record, arrays = result.record(), result.curves() | result.weights()
        del arrays["series_seconds"]
        found[record["setting"], record["seed"]] = {k: v.tobytes() for k, v in arrays.items()}
    assert found
    return found


def build_model(settings, spaces, seed):
    return settings.learner.recipe(settings, spaces).build(Clock(), seed)


def observations(rows, spaces):
    return rows.view(spaces.rows(0).dtype)


def fill_randomly(batch, spaces, random):
    size = len(batch.slots)
    for side in (batch.s_tm1, batch.s_t):
        rows = observations(side, spaces)
        rows[:] = (
            random.integers(256, size=rows.shape)
            if spaces.pixels
            else random.normal(size=rows.shape)
        )
    batch.slots[:], batch.versions[:] = np.arange(size), random.integers(2**40)
    actions = random.integers(spaces.actions, size=size)
    batch.a_tm1[:, 0] = actions
    batch.r_t[:] = random.normal(scale=2, size=size)
    batch.discount_t[:] = random.choice([0, 0.9], size)
    batch.weights[:] = random.uniform(0.1, 3, size)
    if spaces.masked:
        for legal in (batch.legal_tm1, batch.legal_t):
            legal[:] = random.random(legal.shape) < 0.5
            legal[range(size), actions] = True
