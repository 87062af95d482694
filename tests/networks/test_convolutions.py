import numpy as np
import pytest
import torch

from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.networks.compiled_network import new_compiled_network
from rl_sweeps.networks.network import LEARNING, ONLINE, Head, copy_weights
from rl_sweeps.networks.pytorch.modules import build_module
from tests.support import config


def random_network(random, boolean):
    """Any stack that fits a random image."""
    shape = tuple(random.integers(1, (6, 15, 15)).tolist())
    settings, sides = config(), np.array(shape[1:])
    network = settings.network
    for _ in range(random.choice([0, 1, 1, 1, 1, 2] if boolean else [0, 1, 2, 3])):
        stride, padding = random.integers((1, 0), (4, 4)).tolist()
        kernel = int(random.integers(1, min(6, sides.min() + 2 * padding) + 1))
        network.convs.append((int(random.choice([1, 5, 16, 33, 64, 65])), kernel, stride, padding))
        sides = (sides + 2 * padding - kernel) // stride + 1
    network.hidden = [[], [7], [128], [64, 20], [300]][random.integers(5)]
    network.activation = "relu" if random.random() < 0.75 else "tanh"
    network.dueling = bool(random.integers(2))
    if random.random() < 0.2:
        network.input_centre, network.input_scale = 0.5, 2 if boolean else 100
    return settings, Spaces(shape, 3, 9, boolean=boolean)


def compare_with_autograd(settings, spaces, random, change_weights=lambda weights: None):
    head, network = Head(3, atoms=2), settings.network
    built = new_compiled_network(settings, spaces, head, seed=0)
    change_weights(built.weights)
    module = build_module(network, spaces.shape, head).double()
    weights = copy_weights(built.weights)
    module.load_state_dict({name: torch.as_tensor(w) for name, w in weights.items()})
    scale = network.input_scale or (1 if spaces.boolean else 255)
    for count in (built.pass_rows, random.integers(1, 12)):  # the second finds the first's leavings
        rows = spaces.rows(count)
        noise = random.integers(256, size=rows.shape)
        rows[:] = noise < random.choice([5, 100]) if spaces.boolean else noise
        slopes, outputs = random.normal(size=(count, 6)), np.zeros((count, 6))
        built.network.forward(LEARNING, rows, outputs)
        built.network.backward(slopes)
        images = torch.tensor((rows - network.input_centre) / scale).double()
        expected = module(images.view(-1, *spaces.shape))
        expected.backward(torch.tensor(slopes))
        np.testing.assert_allclose(outputs, expected.detach(), atol=1e-5)

        alone = np.zeros((1, 6))
        built.network.forward(ONLINE, rows[-1:], alone)
        np.testing.assert_array_equal(alone[0], outputs[-1])

    gradient = built.network.gradient
    ours = dict(built.network.layers.named_views(gradient))
    found = copy_weights(ours)
    for name, parameter in module.named_parameters():
        tolerance = 2e-5 * max(1, parameter.grad.abs().max().item())
        np.testing.assert_allclose(found[name], parameter.grad, atol=tolerance, err_msg=name)
        ours[name][...] = 0
    assert not gradient.any(), "the padding must get no gradient"


@pytest.mark.parametrize("boolean", [False, True])
@pytest.mark.parametrize("seed", range(50))
def test_outputs_and_gradients_equal_autograd(seed, boolean):
    random = np.random.default_rng(seed)
    compare_with_autograd(*random_network(random, boolean), random)


def test_a_filter_of_zeros_still_learns_from_a_grid():
    settings = config("network.activation=relu")
    settings.network.convs = [(16, 3, 1, 0)]
    spaces, random = Spaces((4, 10, 10), 3, 9, boolean=True), np.random.default_rng(0)
    compare_with_autograd(settings, spaces, random, lambda weights: weights["0.weight"].fill(0))


@pytest.mark.parametrize(
    ("overrides", "backend"),
    [
        ("env=carracing", "compiled"),
        ("env=carracing_paper", "torch"),
        ("env=carracing_paper learner.backend=compiled", "compiled"),
    ],
)
def test_a_cpu_takes_pytorch_only_for_large_convolutions(overrides, backend):
    assert config("device=cpu", *overrides.split()).learner.backend == backend
