"""RLtools' SAC. It compiles C++, and needs g++ and Debian's libopenblas-dev."""

import os
import time

import gymnasium
import numpy as np

from benchmarks.contenders.serving import Advance, serve
from benchmarks.work import Work

os.environ |= {"RL_TOOLS_DISABLE_MKL": "1", "OPENBLAS_NUM_THREADS": "1"}


def prepare(work: Work) -> tuple[Advance, float]:
    from rltools import SAC  # it reads those variables

    def make_env() -> gymnasium.Env:
        env = gymnasium.make(work.env)
        env = gymnasium.wrappers.RescaleAction(env, np.float32(-1), np.float32(1))
        env.reset(seed=0)
        return env

    start = time.perf_counter()
    sac = SAC(
        make_env,
        interface_name=f"width_{work.width}",
        enable_evaluation=False,
        STEP_LIMIT=10**9,
        REPLAY_BUFFER_CAP=work.capacity,
        OPTIMIZER_ALPHA=3e-4,
        ACTOR_BATCH_SIZE=work.batch,
        CRITIC_BATCH_SIZE=work.batch,
        ACTOR_HIDDEN_DIM=work.width,
        CRITIC_HIDDEN_DIM=work.width,
    )
    compiling, state = time.perf_counter() - start, sac.State(0)

    def train(steps: int) -> int:
        for _ in range(steps):
            state.step()
        return steps

    train(work.batch + 1)  # its warm-up
    return train, compiling


serve(prepare)
