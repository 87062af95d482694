"""A multilayer perceptron's forward and backward passes, over one flat parameter vector.

Each hidden layer is its weights as (inputs, outputs), then its biases. The head is its weights as
(outputs, inputs), then its biases. Widths are padded with zeros, which get no gradient.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Annotated

import numpy as np

from rl_sweeps.compiled import Part, floats
from rl_sweeps.compiled.fields import Array, ByteRows, DoubleRows, FloatRows, Floats, Ints
from rl_sweeps.compiled.matmul import PANEL, Strides, matmul, transpose
from rl_sweeps.compiled.parts import in_python
from rl_sweeps.compiled.simd import aligned_zeros, four_dots, one_dot
from rl_sweeps.compiled.sparse import product
from rl_sweeps.networks.activations import activate, apply_slope
from rl_sweeps.networks.network import Head
from rl_sweeps.networks.settings import NetworkConfig

ROWS = 48  # a pass takes at most this many rows, so that its activations stay in cache

LAYER = np.dtype(
    [
        ("fan_in", np.int64),
        ("fan_out", np.int64),
        ("inputs", np.int64),  # those two, padded
        ("width", np.int64),
        ("input_stride", np.int64),  # between the rows of its inputs, and of its outputs
        ("stride", np.int64),
        ("weights", np.int64),  # its place in the parameters
        ("read", np.int64),  # the places of its inputs and outputs in the activations
        ("write", np.int64),
    ]
)


class Mlp(Part):
    layers: Annotated[np.ndarray, Array(LAYER, 1)]
    activations: Floats
    deltas: Floats  # laid out like the activations
    transposed: Floats  # laid out like the parameters
    scaling: FloatRows  # of the inputs. No columns if an image network writes the activations
    zeros: Floats
    one: Floats
    masks: Ints  # scratch for skipping zeros
    first: int  # the layers below this one are an image network's to compute
    actions: int
    atoms: int
    relu: bool
    dueling: bool  # the head then ends with the state's value

    def forward(self, parameters: Floats, inputs: ByteRows, outputs: DoubleRows) -> None:
        x = floats(inputs)
        rows, features = len(x), self.scaling.shape[1]
        stride = self.layers[0]["input_stride"]
        for feature in range(features):  # outermost, as there tend to be few
            centre, gain = self.scaling[0, feature], self.scaling[1, feature]
            for row in range(rows):
                place = np.uint64(row * stride + feature)
                self.activations[place] = (x[row, feature] - centre) * gain

        for index in range(self.first, len(self.layers) - 1):
            layer = self.layers[index]
            below, weights = self.activations[layer["read"] :], parameters[layer["weights"] :]
            stride = layer["stride"]
            out = self.activations[layer["write"] : layer["write"] + rows * stride]
            biases = weights[layer["inputs"] * stride :]
            strides = Strides(layer["input_stride"], 1, b_row=stride, base_row=0, out_row=stride)
            shape, sparse = (rows, layer["inputs"], layer["width"]), self.relu and index > 0
            product(below, weights, biases, out, strides, shape, self.masks, sparse)
            activate(out, self.relu)

        head = self.layers[-1]
        weights, stride, width = parameters[head["weights"] :], head["input_stride"], head["width"]
        below, out = self.activations[head["read"] :], self.activations[head["write"] :]
        for output in range(width):
            own_weights, bias = weights[output * stride :], weights[width * stride + output]
            for row in range(0, rows - 3, 4):  # one sum alone would wait on itself
                sums = four_dots(below, row * stride, own_weights, stride)
                for i in range(4):
                    out[np.uint64((row + i) * width + output)] = sums[i] + bias
            for row in range(rows - rows % 4, rows):
                out[row * width + output] = (
                    one_dot(below, row * stride, own_weights, stride)[0] + bias
                )
        if self.dueling:
            for row in range(rows):
                for atom in range(self.atoms):
                    first = row * width + atom
                    self.centre(out, first, np.float64(out[first + self.actions * self.atoms]))
        for output in range(outputs.shape[1]):
            for row in range(rows):
                outputs[row, output] = out[np.uint64(row * width + output)]

    def centre(self, values: Floats, first: int, mean: float) -> float:
        """Shift one atom's values, over all actions, to this mean. Returns their former sum."""
        total = 0.0
        for action in range(self.actions):
            total += values[first + action * self.atoms]
        for action in range(self.actions):
            values[first + action * self.atoms] += mean - total / self.actions
        return total

    def prepare_backward(self, parameters: Floats) -> None:
        for index in range(1, len(self.layers) - 1):
            layer = self.layers[index]
            start, strides = layer["weights"], (layer["stride"], layer["input_stride"])
            shape = layer["inputs"], layer["width"]
            transpose(parameters[start:], self.transposed[start:], strides, shape)

    def propagate(self, parameters: Floats, slopes: DoubleRows) -> None:
        rows, head = len(slopes), self.layers[-1]
        delta, width = self.deltas[head["write"] :], head["width"]
        for output in range(slopes.shape[1]):
            for row in range(rows):
                delta[np.uint64(row * width + output)] = slopes[row, output]
        if self.dueling:
            for row in range(rows):
                for atom in range(self.atoms):
                    first = row * width + atom
                    delta[first + self.actions * self.atoms] = self.centre(delta, first, 0.0)

        weights_above, last = parameters[head["weights"] :], len(self.layers) - 2
        for index in range(last, -1, -1):
            layer, above, delta_above = self.layers[index], self.layers[index + 1], delta
            stride = layer["stride"]
            delta = self.deltas[layer["write"] : layer["write"] + rows * stride]
            strides = Strides(above["stride"], 1, b_row=stride, base_row=0, out_row=stride)
            shape, sparse = (rows, above["width"], layer["width"]), self.relu and index < last
            product(
                delta_above, weights_above, self.zeros, delta, strides, shape, self.masks, sparse
            )
            apply_slope(delta, self.activations[layer["write"] :], self.relu)
            weights_above = self.transposed[layer["weights"] :]

    def add_gradient(self, parameters: Floats, rows: int, gradient: Floats) -> None:
        for index in range(self.first, len(self.layers) - 1):
            layer = self.layers[index]
            inputs, width, stride = layer["inputs"], layer["width"], layer["stride"]
            below, delta = self.activations[layer["read"] :], self.deltas[layer["write"] :]
            sums, sparse = gradient[layer["weights"] :], self.relu and index > 0
            strides = Strides(1, layer["input_stride"], stride, stride, stride)
            product(below, delta, sums, sums, strides, (inputs, rows, width), self.masks, sparse)
            sums = sums[inputs * stride :]
            matmul(self.one, delta, sums, sums, Strides(0, 0, stride, 0, 0), (1, rows, width))

        head = self.layers[-1]
        width, stride, sums = head["width"], head["input_stride"], gradient[head["weights"] :]
        below, delta = self.activations[head["read"] :], self.deltas[head["write"] :]
        strides = Strides(1, width, stride, stride, stride)
        matmul(delta, below, sums, sums, strides, (width, rows, head["inputs"]))
        for output in range(width):
            for row in range(rows):
                sums[width * stride + output] += delta[row * width + output]

    def write_input_slopes(self, parameters: Floats, input_slopes: DoubleRows) -> None:
        layer, (rows, columns) = self.layers[0], input_slopes.shape
        deltas, stride = self.deltas[layer["write"] :], layer["stride"]
        for column in range(columns):
            feature = layer["fan_in"] - columns + column
            gain = self.scaling[1, feature]
            for row in range(rows):
                if len(self.layers) > 1:
                    slope = one_dot(deltas, row * stride, parameters[feature * stride :], stride)[0]
                else:  # a head's weights lie by output
                    slope = np.float32(0)
                    for output in range(layer["fan_out"]):
                        weight = parameters[output * layer["input_stride"] + feature]
                        slope += deltas[row * stride + output] * weight
                input_slopes[row, column] = slope * gain

    @in_python
    def named_views(self, flat: np.ndarray, first: int = 0) -> Iterator[tuple[str, np.ndarray]]:
        for index, layer in enumerate(self.layers):
            is_head = index == len(self.layers) - 1
            shape = layer[["width", "input_stride"] if is_head else ["inputs", "stride"]].item()
            weights, biases = np.split(flat[layer["weights"] :], [shape[0] * shape[1]])
            weights = weights.reshape(shape) if is_head else weights.reshape(shape).T
            yield f"{first + 2 * index}.weight", weights[: layer["fan_out"], : layer["fan_in"]]
            yield f"{first + 2 * index}.bias", biases[: layer["fan_out"]]


def padded(width: int, multiple: int = PANEL) -> int:
    return (width + multiple - 1) // multiple * multiple


def _stride(width: int) -> int:
    """Rows that lie a multiple of 1 KB apart would evict each other from the cache."""
    return padded(width) + PANEL if padded(width) % 256 == 0 else padded(width)


def new_mlp(
    network: NetworkConfig,
    features: int,
    head: Head,
    scaling: np.ndarray | None,
    pass_rows: int = ROWS,
    first_multiple: int = PANEL,
) -> Mlp:
    """With no `scaling`, it tops an image network, which may want its first layer padded more."""
    hidden, for_images = network.hidden, scaling is None
    outputs = head.width + head.atoms if network.dueling else head.width
    sizes = [features, *hidden, outputs]
    widths = [
        padded(features) if for_images or not hidden else features,
        *(padded(units, first_multiple) for units in hidden[:1]),
        *map(padded, hidden[1:]),
        outputs,
    ]
    strides = [*map(_stride, widths[:-1]), outputs]
    layers, parameters, activations = [], 0, 0
    for fans, (inputs, width), (input_stride, stride) in zip(
        pairwise(sizes), pairwise(widths), pairwise(strides), strict=True
    ):
        read, activations = activations, activations + pass_rows * input_stride
        layers.append((*fans, inputs, width, input_stride, stride, parameters, read, activations))
        # A layer's place must also hold its transpose, whose rows are `input_stride` apart.
        rows = inputs if len(layers) == 1 and hidden else input_stride
        parameters += rows * stride + padded(stride)
    activations += pass_rows * outputs
    return Mlp(
        layers=np.array(layers, LAYER),
        activations=aligned_zeros(activations),
        deltas=aligned_zeros(activations),
        transposed=aligned_zeros(parameters),
        scaling=np.zeros((2, 0), np.float32) if scaling is None else scaling,
        zeros=aligned_zeros(max(widths)),
        one=np.ones(1, np.float32),
        masks=np.zeros(max(pass_rows, *widths), np.int64),
        first=1 if for_images and hidden else 0,
        actions=head.actions,
        atoms=head.atoms,
        relu=network.activation == "relu",
        dueling=network.dueling,
    )
