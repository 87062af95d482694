"""An image network's passes: its stages, then the rest of an MLP.

The stages include the MLP's first hidden layer, if it has one. The parameters are the
convolutions', then the MLP's.
"""

from collections.abc import Iterator

import numpy as np

from rl_sweeps.compiled import Part
from rl_sweeps.compiled.fields import ByteRows, DoubleRows, Floats, IntRows
from rl_sweeps.compiled.matmul import Strides, matmul
from rl_sweeps.compiled.parts import in_python
from rl_sweeps.networks.activations import activate
from rl_sweeps.networks.images.stages import Stage
from rl_sweeps.networks.mlp import Mlp


class ImageLayers(Part):
    stages: Stage  # the top one
    mlp: Mlp
    convs: IntRows  # for each: its start, width, channels, planes, padded planes and kernel
    start: int  # of the MLP in the parameters
    grid_positions: int  # if the first dense layer's inputs lie by position; otherwise 0
    pass_rows: int

    def forward(self, parameters: Floats, inputs: ByteRows, outputs: DoubleRows) -> None:
        self.stages.forward(parameters, inputs)
        mlp, rows, layer = self.mlp, len(inputs), self.mlp.layers[0]
        if mlp.first == 1:
            activate(mlp.activations[layer["write"] :][: rows * layer["stride"]], mlp.relu)
        mlp.forward(parameters[self.start :], inputs, outputs)

    def prepare_backward(self, parameters: Floats) -> None:
        self.mlp.prepare_backward(parameters[self.start :])

    def propagate(self, parameters: Floats, slopes: DoubleRows) -> None:
        self.mlp.propagate(parameters[self.start :], slopes)

    def add_gradient(self, parameters: Floats, rows: int, gradient: Floats) -> None:
        mlp, layer = self.mlp, self.mlp.layers[0]
        mlp.add_gradient(parameters[self.start :], rows, gradient[self.start :])
        if mlp.first == 0:
            deltas, weights = mlp.deltas[layer["write"] :], parameters[self.start :]
            width, across = layer["width"], layer["input_stride"]
            strides = Strides(width, 1, b_row=across, base_row=0, out_row=across)
            matmul(deltas, weights, mlp.zeros, mlp.deltas, strides, (rows, width, layer["inputs"]))
        self.stages.add_gradient(parameters, rows, gradient)

    def write_input_slopes(self, parameters: Floats, input_slopes: DoubleRows) -> None:
        raise ValueError("an image's bytes have no slope")

    @in_python
    def named_views(self, flat: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        for index, (start, width, channels, planes, stored, kernel) in enumerate(self.convs):
            weights, biases = np.split(flat[start:], [kernel * kernel * stored * width])
            weights = weights.reshape(kernel, kernel, stored, width).transpose(3, 2, 0, 1)
            yield f"{2 * index}.weight", weights[:channels, :planes]
            yield f"{2 * index}.bias", biases[:channels]
        # Each convolution is followed by its activation, and the last by `Flatten`.
        dense = self.mlp.named_views(flat[self.start :], first=2 * len(self.convs) + 1)
        if self.grid_positions:
            name, weights = next(dense)
            yield name, weights.reshape(len(weights), self.grid_positions, -1).swapaxes(1, 2)
        yield from dense
