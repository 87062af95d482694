"""Where there is a GPU, every other test of the PyTorch learner runs on it too."""

import numpy as np
import pytest
import torch

from rl_sweeps.replay.batch import new_batch
from tests.support import build_model, fill_randomly, setting

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")

AGENTS = [
    "env=carracing",
    "env=carracing_paper",
    "env=carracing_continuous",
    "env=carracing_continuous learner=td3",
    "env=pendulum",
    "env=pendulum learner=td3 learner.max_grad_norm=0.01",
    "env=acrobot learner.objective=quantile learner.optimizer=centred_rmsprop",
]


def after_updates(agent, device, updates, *overrides):
    """The last batch's errors, and the weights."""
    chosen = setting(*agent.split(), f"device={device}", "learner.backend=torch", *overrides)
    model, random = build_model(chosen.config, chosen.spaces, 0), np.random.default_rng(0)
    assert ("the CPU" in model.engine) == (device == "cpu")
    batch = new_batch(chosen.spaces, chosen.config.buffer.batch_size)
    for _ in range(updates):
        fill_randomly(batch, chosen.spaces, random)
        batch.r_t[:] = 0  # or the rewards would hide the networks' part of the errors
        model.agent.update(batch)
    return batch.signals, model.copy_weights()


@pytest.mark.parametrize("agent", AGENTS)
def test_it_learns_what_the_cpu_does(agent):
    # With so large an ε, a step is in proportion to the gradient, and rounding stays small.
    plain_steps = "learner.optimizer_eps=1", "learner.lr=0.01"
    _, start = after_updates(agent, "cpu", 0, *plain_steps)
    errors, weights = after_updates(agent, "cuda", 4, *plain_steps)
    expected_errors, expected = after_updates(agent, "cpu", 4, *plain_steps)
    np.testing.assert_allclose(errors, expected_errors, rtol=1e-4, atol=1e-5)
    for name, values in expected.items():
        moved = np.abs(values - start[name]).max()
        np.testing.assert_allclose(weights[name], values, atol=0.01 * moved + 3e-8, err_msg=name)


@pytest.mark.parametrize("agent", AGENTS)
def test_a_seed_repeats_bit_for_bit(agent):
    np.testing.assert_equal(*(after_updates(agent, "cuda", 30) for _ in range(2)))
