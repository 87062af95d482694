"""Each kind of agent on a GPU, beside that machine's CPU. Without a GPU there are no rows."""

from collections.abc import Iterator

import torch

from benchmarks.cases import carracing
from benchmarks.measuring import Row
from benchmarks.racing import OURS, race
from benchmarks.work import Work

DEVICES = {
    "ours": (OURS, "rl_sweeps_dqn", "device=cuda"),
    "CPU": (OURS, "rl_sweeps_dqn", "device=cpu"),
}
AGENTS = (
    "carracing_paper",
    "carracing",
    "carracing_continuous",
    "minatar/breakout",
    "lunarlander",
    "pendulum network.hidden=[256,256] buffer.batch_size=256 schedule.update_every=1",
    "hopper learner=td3",
    "hopper learner=td3 network.hidden=[256,256]",
)
ENDLESS = "schedule.steps=1000000000", "schedule.eval_every=null", "schedule.keep_best=false"


def gpu() -> Iterator[Row]:
    if not torch.cuda.is_available():
        return
    for env in carracing.AGENTS:
        yield carracing.updates(env, "cuda")
    for agent in AGENTS:
        env, *overrides = agent.split()
        work = Work(env=env, preset=True, overrides=(*overrides, *ENDLESS, "schedule.warmup=0"))
        yield race(f"env={agent} on the GPU", work, DEVICES, seconds=1)
