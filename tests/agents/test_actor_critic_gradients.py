"""One update of SAC and of TD3, against their papers' losses in PyTorch."""

import numpy as np
import pytest
import torch
from torch import distributions, nn

from rl_sweeps.compiled.streams import Use, derive_seed, fill_normal, new_stream
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.networks.network import copy_weights
from rl_sweeps.networks.pytorch.modules import build_module
from rl_sweeps.replay.batch import new_batch
from rl_sweeps.training.clock import Clock
from tests.support import config, fill_randomly, observations

ACTIONS, ROWS, TAU = 3, 150, 0.25
VECTORS, IMAGES = (Spaces(shape, ACTIONS, 9, continuous=True) for shape in [(5,), (2, 8, 8)])
CASES = {
    "relu": (VECTORS, {"hidden": [64, 64], "input_centre": 0.5, "input_scale": [1, 2, 3, 4, 5]}),
    "tanh": (VECTORS, {"hidden": [7], "activation": "tanh"}),
    "linear": (VECTORS, {"hidden": []}),
    "images": (IMAGES, {"hidden": [20, 9], "convs": [(4, 3, 2, 1)], "features": 6}),
}


class Reference:
    def __init__(self, recipe, weights):
        self.network = recipe.config.network
        modules = {
            name: build_module(part.config.network, part.spaces.shape, part.head).double()
            for name, part in recipe.networks().items()
        }
        self.all = nn.ModuleDict(modules)
        self.all.load_state_dict({name: torch.as_tensor(w) for name, w in weights.items()})

    def features(self, rows, spaces):
        scale = np.array(self.network.input_scale or (255 if spaces.pixels else 1))
        x = torch.tensor((observations(rows, spaces) - self.network.input_centre) / scale).double()
        return self.all["encoder"](x.view(-1, *spaces.shape)).tanh() if spaces.pixels else x

    def q(self, features, actions):
        inputs = torch.cat([features, actions], 1)
        return torch.cat([self.all[name](inputs) for name in ("critic1", "critic2")], 1)

    def sample(self, features, noise):
        mean, log_sd = self.all["actor"](features).chunk(2, 1)
        normal = distributions.Normal(mean, log_sd.clamp(-20, 2).exp())
        value = mean + normal.scale * noise
        squashing = distributions.TanhTransform().log_abs_det_jacobian(value, value.tanh())
        return value.tanh(), (normal.log_prob(value) - squashing).sum(1)


def networks_of(agent):
    found = {"actor": agent.actor}
    found |= {"critic1": agent.critics.first.network, "critic2": agent.critics.second.network}
    return found | ({"encoder": agent.encoder.network} if hasattr(agent.encoder, "network") else {})


def arrays_of(agent, kind):
    """The `target` weights, or the `gradient` of Adam's first step, by their names."""
    found = {}
    for part, network in networks_of(agent).items():
        if hasattr(network, "layers"):
            flat = network.target if kind == "target" else 10 * network.optimiser.mean
            own = dict(network.layers.named_views(flat))
        elif kind == "target":
            own = network.target.state_dict()
        else:
            means = (10 * mean for mean, _, _ in network.optimiser.state)
            own = dict(zip(network.online.state_dict(), means, strict=True))
        found |= {f"{part}.{name}": values for name, values in copy_weights(own).items()}
    return found


def normals(stream, rows_at_a_time):
    noise = np.zeros((ROWS, ACTIONS))
    for first in range(0, ROWS, rows_at_a_time):
        fill_normal(stream, noise[first : first + rows_at_a_time])
    return torch.tensor(noise)


def assert_gradients(found, reference, parts):
    for name, parameter in reference.all.named_parameters():
        if name.startswith(parts):
            tolerance = 1e-4 * parameter.grad.abs().max().item()
            np.testing.assert_allclose(found[name], parameter.grad, atol=tolerance, err_msg=name)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("backend", ["compiled", "torch"])
@pytest.mark.parametrize(("kind", "loss"), [("sac", "squared"), ("td3", "huber")])
def test_every_gradient_and_score_equals_autograds(kind, loss, backend, case):
    spaces, shape = CASES[case]
    settings = config("env=pendulum", f"learner={kind}", "learner.params.policy_delay=1")
    settings.device, settings.buffer.batch_size = "cpu", ROWS
    settings.buffer.signal = "reducible_loss"
    settings.learner.backend, settings.learner.loss, settings.learner.tau = backend, loss, TAU
    settings.learner.params |= {"temperature": 0.3} if kind == "sac" else {}
    settings.network = settings.network.model_copy(update={"input_scale": None} | shape)
    recipe, random = settings.learner.recipe(settings, spaces), np.random.default_rng(0)
    model = recipe.build(Clock(), seed=0)
    old = Reference(recipe, targets := arrays_of(model.agent, "target"))
    weights = {name: w + random.normal(0, 0.05, w.shape) for name, w in targets.items()}
    if kind == "sac":  # so that some of the standard deviations are clipped
        weights[max(name for name in weights if name.endswith("bias") and "actor" in name)][-1] = 2
    model.load_weights(weights)
    now = Reference(recipe, model.copy_weights())

    batch = new_batch(spaces, ROWS, "reducible_loss")
    fill_randomly(batch, spaces, random)
    batch.a_tm1[:] = random.uniform(-1, 1, batch.a_tm1.shape)
    mean_loss, _ = model.agent.update(batch)
    gradients, stream = arrays_of(model.agent, "gradient"), new_stream(derive_seed(0, Use.POLICY))

    ahead, noise = old.features(batch.s_t, spaces), normals(stream, ROWS)
    if kind == "sac":
        actions, log_density = now.sample(ahead, noise)
        value = old.q(ahead, actions).min(1).values - 0.3 * log_density
    else:
        actions = old.all["actor"](ahead).tanh() + (0.2 * noise).clamp(-0.5, 0.5)
        value = old.q(ahead, actions.clamp(-1, 1)).min(1).values
    target = (torch.tensor(batch.r_t) + torch.tensor(batch.discount_t) * value).detach()[:, None]

    def errors_and_losses(networks):
        q = networks.q(networks.features(batch.s_tm1, spaces), torch.tensor(batch.a_tm1).double())
        measure = nn.functional.mse_loss if loss == "squared" else nn.functional.huber_loss
        return target - q, measure(q, target.expand_as(q), reduction="none").mean(1)

    errors, losses = errors_and_losses(now)
    total = (torch.tensor(batch.weights) * losses).mean()
    total.backward()
    assert_gradients(gradients, now, ("critic", "encoder"))
    assert mean_loss == pytest.approx(total.item(), rel=1e-4)
    larger = errors.gather(1, errors.abs().argmax(1, keepdim=True))[:, 0]
    np.testing.assert_allclose(batch.errors, larger.detach(), atol=1e-4)
    reducible = losses - errors_and_losses(old)[1]
    np.testing.assert_allclose(batch.signals, reducible.detach(), atol=1e-3)

    stepped, features = Reference(recipe, model.copy_weights()), now.features(batch.s_tm1, spaces)
    now.all.zero_grad()
    if kind == "sac":
        actions, log_density = now.sample(features, normals(stream, model.agent.pass_rows))
        (0.3 * log_density - stepped.q(features, actions).min(1).values).mean().backward()
        log_temperature = torch.tensor(0.3).log().requires_grad_()
        (-log_temperature * (log_density.detach() - ACTIONS)).mean().backward()
        found = 10 * model.agent.policy.optimiser.mean[0]
        assert found == pytest.approx(log_temperature.grad.item(), rel=1e-4)
    else:
        (-stepped.q(features, now.all["actor"](features).tanh())[:, 0]).mean().backward()
    assert_gradients(gradients, now, "actor")

    for name, found in arrays_of(model.agent, "target").items():
        if kind == "td3" or not name.startswith("actor"):
            expected = TAU * model.copy_weights()[name] + (1 - TAU) * targets[name]
            np.testing.assert_allclose(found, expected, atol=1e-6, err_msg=name)
