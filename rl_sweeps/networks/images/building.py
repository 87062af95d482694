"""Lays out an image network: its arrays, and the tables that say where each window lies."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from rl_sweeps.compiled.matmul import PANEL
from rl_sweeps.compiled.simd import LANES, aligned_zeros
from rl_sweeps.compiled.vectors import STRIP
from rl_sweeps.compiled.words import WORD_BITS
from rl_sweeps.envs.spaces import Spaces
from rl_sweeps.networks.images.convolution import Convolution
from rl_sweeps.networks.images.dense import Dense
from rl_sweeps.networks.images.grid import GridFront
from rl_sweeps.networks.images.layers import ImageLayers
from rl_sweeps.networks.images.stages import Border, Flatten, Pixels, Stage
from rl_sweeps.networks.images.windows import DIGEST_BITS, PATTERN_BITS, Windows
from rl_sweeps.networks.inputs import centre_and_gain
from rl_sweeps.networks.mlp import Mlp, new_mlp, padded
from rl_sweeps.networks.network import Head
from rl_sweeps.networks.settings import NetworkConfig
from rl_sweeps.networks.shapes import ConvShape, conv_shapes

ROWS = 64  # in one pass
GRID_ROWS = 128  # more of them share more windows


class Placed(NamedTuple):
    """A convolution's place in the parameters."""

    shape: ConvShape
    start: int
    planes: int  # of its input, with those that pad the layer below

    @property
    def width(self) -> int:
        return padded(self.shape.channels)

    @property
    def terms(self) -> int:
        return self.shape.kernel**2 * self.planes

    @property
    def end(self) -> int:
        return self.start + (self.terms + 1) * self.width


def new_image_layers(network: NetworkConfig, spaces: Spaces, head: Head) -> ImageLayers:
    convs: list[Placed] = []
    start, planes = 0, spaces.shape[0]
    for shape in conv_shapes(network, spaces.shape):
        convs.append(Placed(shape, start, planes))
        start, planes = convs[-1].end, convs[-1].width
    features = math.prod(convs[-1].shape.outputs if convs else spaces.shape)
    centre, gain = centre_and_gain(network, spaces)[:, 0].tolist()
    is_bits = spaces.packs_into_bits and (centre, gain) == (0, 1)
    is_grid = is_bits and len(convs) == 1 and _fits_words(convs[0]) and bool(network.hidden)
    rows, multiple = (GRID_ROWS, STRIP) if is_grid else (ROWS, PANEL)
    mlp = new_mlp(network, features, head, None, rows, multiple)
    stages: Stage
    if is_grid:
        stages = _grid(convs[0], mlp)
    else:
        stages = _stack(convs, spaces, mlp, centre, gain)
        if network.hidden:
            stages = _dense(stages, mlp, start, sparse=mlp.relu if convs else is_bits)
    sizes = [
        (c.start, c.width, c.shape.channels, c.shape.inputs[0], c.planes, c.shape.kernel)
        for c in convs
    ]
    return ImageLayers(
        stages=stages,
        mlp=mlp,
        convs=np.array(sizes, np.int64).reshape(-1, 6),
        start=start,
        grid_positions=convs[0].shape.positions if is_grid else 0,
        pass_rows=rows,
    )


def _fits_words(conv: Placed) -> bool:
    return conv.terms <= PATTERN_BITS and conv.width <= WORD_BITS


def _places(*axes: tuple[int, int], first: int = 0) -> np.ndarray:
    """Of every element of an array, given each axis's length and stride."""
    return first + np.ravel(sum(np.ix_(*(np.arange(n) * stride for n, stride in axes))))


def _stack(convs: list[Placed], spaces: Spaces, mlp: Mlp, centre: float, gain: float) -> Stage:
    across = mlp.layers[0]["input_stride"]
    if not convs:
        return Pixels(
            outputs=mlp.activations,
            run_places=np.zeros(1, np.int64),
            run=spaces.features,
            image_size=across,
            centre=centre,
            gain=gain,
        )
    pixels = _pixels(convs[0].shape, centre, gain)
    top = _convolution(convs[0], pixels, pixels.outputs, aligned_zeros(0), mlp.relu)
    for conv in convs[1:]:
        below = _border(conv, top) if conv.shape.padding else top
        top = _convolution(conv, below, below.outputs, below.deltas, mlp.relu)
    return Flatten(
        below=top,
        inputs=top.outputs,
        input_deltas=top.deltas,
        outputs=mlp.activations,
        deltas=mlp.deltas,
        positions=top.positions,
        channels=convs[-1].shape.channels,
        width=top.width,
        image_size=across,
    )


def _pixels(shape: ConvShape, centre: float, gain: float) -> Pixels:
    (planes, lines, run), (down, across) = shape.inputs, shape.padded
    places = _places((planes, down * across), (lines, across), first=shape.padding * (across + 1))
    if not shape.padding:
        places, run = places[:1], planes * lines * run
    size = planes * down * across
    return Pixels(
        outputs=aligned_zeros(ROWS * size),
        run_places=places,
        run=run,
        image_size=size,
        centre=centre,
        gain=gain,
    )


def _border(conv: Placed, below: Convolution) -> Border:
    shape, planes = conv.shape, conv.planes
    (_, lines, columns), (down, across) = shape.inputs, shape.padded
    size = down * across * planes
    return Border(
        below=below,
        inputs=below.outputs,
        input_deltas=below.deltas,
        outputs=aligned_zeros(ROWS * size),
        deltas=aligned_zeros(ROWS * size),
        line_places=_places((lines, across * planes), first=shape.padding * (across + 1) * planes),
        line=columns * planes,
        image_size=size,
    )


def _convolution(
    conv: Placed, below: Stage, inputs: np.ndarray, input_deltas: np.ndarray, relu: bool
) -> Convolution:
    shape, (down, across) = conv.shape, conv.shape.padded
    takes_pixels = len(input_deltas) == 0  # which have their planes first
    column, plane = (1, down * across) if takes_pixels else (conv.planes, 1)
    line, size = across * column, down * across * conv.planes
    (_, lines, columns), stride, kernel = shape.outputs, shape.stride, shape.kernel
    terms_back = 0 if takes_pixels else conv.terms
    return Convolution(
        below=below,
        inputs=inputs,
        input_deltas=input_deltas,
        transposed=aligned_zeros(conv.width * terms_back),
        window_deltas=aligned_zeros(shape.positions * terms_back),
        outputs=aligned_zeros(ROWS * shape.positions * conv.width),
        deltas=aligned_zeros(ROWS * shape.positions * conv.width),
        windows=_places((ROWS, size), (lines, stride * line), (columns, stride * column)),
        terms=_places((kernel, line), (kernel, column), (conv.planes, plane)),
        zeros=aligned_zeros(terms_back),
        start=conv.start,
        positions=shape.positions,
        width=conv.width,
        image_size=size,
        relu=relu,
    )


def _dense(below: Stage, mlp: Mlp, start: int, sparse: bool) -> Dense:
    layer = mlp.layers[0]
    return Dense(
        below=below,
        inputs=mlp.activations,
        input_deltas=mlp.deltas if start > 0 else aligned_zeros(0),  # if convolutions come first
        outputs=mlp.activations[layer["write"] :],
        deltas=mlp.deltas[layer["write"] :],
        masks=mlp.masks,
        one=mlp.one,
        start=start,
        depth=layer["inputs"],
        width=layer["width"],
        input_stride=layer["input_stride"],
        stride=layer["stride"],
        sparse=sparse,
    )


def _grid(conv: Placed, mlp: Mlp) -> GridFront:
    layer, positions = mlp.layers[0], conv.shape.positions
    most = positions * (GRID_ROWS + 1)  # patterns, or groups: the empty window's is always there
    windows = Windows(
        reach=_reach(conv),
        cells=np.zeros(math.prod(conv.shape.inputs), np.int64),
        seen=np.zeros((GRID_ROWS, 2 * positions + 8), np.int64),  # so that a column stays in cache
        last_with_digest=np.zeros(2**DIGEST_BITS, np.uint32),
        filled_rows=np.zeros(GRID_ROWS, np.uint32),
        last_showing=np.zeros(most, np.int64),
        patterns=np.zeros((most, 2), np.int64),
        first_groups=np.zeros(positions + 1, np.int64),
        group_patterns=np.zeros(most, np.uint32),
        last_rows=np.zeros(most, np.int64),
        rows_before=np.zeros((positions, GRID_ROWS), np.int16),
    )
    return GridFront(
        windows=windows,
        features=aligned_zeros(most * conv.width),
        feature_deltas=aligned_zeros(most * conv.width),
        active=np.zeros(most, np.int64),
        if_empty=aligned_zeros(layer["width"]),
        less_empty=aligned_zeros(layer["width"]),
        group_features=aligned_zeros((GRID_ROWS + 1) * conv.width),
        group_deltas=aligned_zeros((GRID_ROWS + 1) * (layer["width"] + PANEL)),
        folded=aligned_zeros(conv.width * LANES),
        outputs=mlp.activations[layer["write"] :],
        deltas=mlp.deltas[layer["write"] :],
        masks=mlp.masks,
        conv_biases=conv.terms * conv.width,
        dense_weights=conv.end,
        dense_biases=conv.end + layer["inputs"] * layer["stride"],
        channels=conv.shape.channels,
        width=conv.width,
        units=layer["width"],
        stride=layer["stride"],
        relu=mlp.relu,
    )


def _reach(conv: Placed) -> np.ndarray:
    shape, (_, lines, columns) = conv.shape, conv.shape.outputs
    plane, y, x = np.indices(shape.inputs).reshape(3, -1)
    y, x, kernel, stride = y + shape.padding, x + shape.padding, shape.kernel, shape.stride
    pairs = []
    for up, left in product(range(math.ceil(kernel / stride)), repeat=2):
        line, column = y // stride - up, x // stride - left
        down, across = y - line * stride, x - column * stride
        covers = (line >= 0) & (line < lines) & (down < kernel)
        covers &= (column >= 0) & (column < columns) & (across < kernel)
        word, bit = np.divmod((down * kernel + across) * conv.planes + plane, WORD_BITS)
        pairs.append(np.where(covers, [2 * (line * columns + column) + word, 1 << bit], 0))
    return np.array(pairs, np.int64).transpose(2, 0, 1).copy()
