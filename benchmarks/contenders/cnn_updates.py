"""One update of a CarRacing network, from bytes: ours, or as a tutorial writes it in PyTorch."""

import copy
import sys

import numpy as np
import torch
from torch import nn

from benchmarks.contenders.serving import Advance, serve
from benchmarks.work import Work
from rl_sweeps.config.expansion import expand
from rl_sweeps.config.identity import Setting
from rl_sweeps.networks.network import Head
from rl_sweeps.networks.pytorch.modules import build_module
from rl_sweeps.replay.batch import Batch, new_batch
from rl_sweeps.training.clock import Clock


def _ours(setting: Setting, batch: Batch):
    agent = setting.config.learner.recipe(setting.config, setting.spaces).build(Clock(), 0).agent

    def update() -> None:
        batch.versions[:] += 1  # so that no target value comes from the cache
        agent.update(batch)

    return update


def _eager(setting: Setting, batch: Batch):
    learner, spaces = setting.config.learner, setting.spaces
    layers = build_module(setting.config.network, spaces.shape, Head(spaces.actions))
    device = setting.config.device
    online = nn.Sequential(*map(_plain, layers)).to(device)
    target, rows = copy.deepcopy(online), torch.arange(len(batch.slots), device=device)
    kind = {"adam": torch.optim.Adam, "rmsprop": torch.optim.RMSprop}[learner.optimizer]
    optimiser = kind(online.parameters(), lr=1e-4)
    loss = {"squared": nn.functional.mse_loss, "huber": nn.functional.huber_loss}[learner.loss]
    rewards, discounts = torch.tensor(np.array([batch.r_t, batch.discount_t], "f")).to(device)

    def update() -> None:
        s_tm1, s_t = (
            torch.from_numpy(each).to(device).view(-1, *spaces.shape) / 255
            for each in (batch.s_tm1, batch.s_t)
        )
        with torch.no_grad():
            q_t = target(s_t)
            q_t = q_t[rows, (online(s_t) if learner.double else q_t).argmax(1)]
        optimiser.zero_grad()
        loss(
            online(s_tm1)[rows, batch.a_tm1[:, 0].astype(int)], rewards + discounts * q_t
        ).backward()
        optimiser.step()

    return update


def _plain(layer: nn.Module) -> nn.Module:
    if not isinstance(layer, nn.Conv2d):
        return layer
    sizes = layer.in_channels, layer.out_channels, layer.kernel_size, layer.stride, layer.padding
    return nn.Conv2d(*sizes)


def prepare(work: Work) -> tuple[Advance, float]:
    [(setting, _)] = expand([f"env={work.env}", "device=cpu", *work.overrides]).settings
    batch = new_batch(setting.spaces, setting.config.buffer.batch_size)
    random = np.random.default_rng(0)
    batch.s_tm1[:], batch.s_t[:] = random.integers(256, size=(2, *batch.s_t.shape))
    batch.slots[:], batch.r_t[:] = range(len(batch.slots)), random.normal(size=len(batch.slots))
    update = {"rl_sweeps": _ours, "eager": _eager}[sys.argv[1]](setting, batch)

    def advance(updates: int) -> int:
        for _ in range(updates):
            update()
        if setting.config.device == "cuda":
            torch.cuda.synchronize()
        return updates

    advance(2)
    return advance, 0.0


torch.set_num_threads(1)
torch.set_flush_denormal(True)
serve(prepare)
