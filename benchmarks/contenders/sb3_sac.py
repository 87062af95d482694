"""Stable-Baselines3's SAC."""

import torch
from stable_baselines3 import SAC

from benchmarks.contenders.serving import Advance, serve
from benchmarks.work import Work


def prepare(work: Work) -> tuple[Advance, float]:
    model = SAC(
        "MlpPolicy",
        work.env,
        buffer_size=work.capacity,
        learning_starts=0,
        batch_size=work.batch,
        policy_kwargs={"net_arch": [work.width] * 2, "optimizer_kwargs": {"fused": True}},
        seed=0,
        device="cpu",
    )

    def train(steps: int) -> int:
        start = model.num_timesteps
        return model.learn(steps, reset_num_timesteps=False).num_timesteps - start

    return train, 0.0


torch.set_num_threads(1)
torch.set_flush_denormal(True)
serve(prepare)
