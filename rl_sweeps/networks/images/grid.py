"""One convolution of a boolean grid and the dense layer above it, each distinct window taken once.

Most windows of a batch show the same few patterns, the empty one above all. Each pattern is
convolved once. What it adds to the dense layer at a position is computed once for its group of
rows, without the channels that ReLU made zero. A row's outputs do not depend on the other rows.

The dense layer's weights lie by position, then channel, then unit.
"""

from typing import Any

import numpy as np

from rl_sweeps.compiled import Part, copy, kernel
from rl_sweeps.compiled.fields import ByteRows, Floats, Ints
from rl_sweeps.compiled.matmul import PANEL, Strides
from rl_sweeps.compiled.simd import LANES
from rl_sweeps.compiled.sparse import nonzero_bits, product
from rl_sweeps.compiled.vectors import (
    STRIP,
    add_scaled,
    folded_product,
    lane_sums,
    load,
    load_panel,
    load_strip,
    store,
    zero_strip,
)
from rl_sweeps.compiled.words import WORD_BITS, lowest_bit
from rl_sweeps.networks.activations import activate, apply_slope
from rl_sweeps.networks.images.stages import Stage
from rl_sweeps.networks.images.windows import EMPTY, NO_ROW, Windows


@kernel(forceinline=True)
def _add_row(sums: Floats, place: int, values: Floats, start: int, width: int) -> None:
    for i in range(0, width, PANEL):
        store(sums, place + i, load_panel(sums, place + i) + load_panel(values, start + i))


class GridFront(Part, Stage):
    windows: Windows
    features: Floats  # by pattern and channel
    feature_deltas: Floats
    active: Ints  # by pattern: a bit for each channel that has a slope
    if_empty: Floats  # the dense layer's outputs for a grid with nothing in it
    less_empty: Floats  # one position's part in those, negated
    group_features: Floats  # of one position's groups
    group_deltas: Floats  # of those too: the sum of their rows' deltas
    folded: Floats  # by channel: a register whose lanes add up to one group's feature delta
    masks: Ints  # scratch for skipping zeros
    outputs: Floats  # of the dense layer, before its activation
    deltas: Floats
    conv_biases: int  # three places in the parameters
    dense_weights: int
    dense_biases: int
    channels: int
    width: int  # the channels, padded
    units: int
    stride: int  # between the rows of the dense layer's weights, and of its outputs
    relu: bool

    def forward(self, parameters: Floats, inputs: ByteRows) -> None:
        self.windows.sort(inputs)
        self.convolve(parameters)
        outputs, stride = self.outputs, self.stride
        outputs[: len(inputs) * stride].fill(0)
        copy(parameters[self.dense_biases :][: self.units], self.if_empty)
        for position in range(len(self.windows.rows_before)):
            self.add_outputs(parameters[self.block_of(position) :], position)
        for row in range(len(inputs)):
            _add_row(outputs, row * stride, self.if_empty, 0, self.units)

    def block_of(self, position: int) -> int:
        return self.dense_weights + position * self.channels * self.stride

    def convolve(self, parameters: Floats) -> None:
        patterns = self.windows.patterns[: self.windows.pattern_count]
        features, width = self.features, self.width
        for left in range(0, width, PANEL):
            for pattern in range(len(patterns)):
                sums = load_panel(parameters, self.conv_biases + left)
                for word in range(2):
                    bits = patterns[pattern, word]
                    while bits:
                        term = word * WORD_BITS + lowest_bit(bits)
                        sums = sums + load_panel(parameters, term * width + left)
                        bits &= bits - 1
                store(features, pattern * width + left, sums)
        activate(features[: len(patterns) * width], self.relu)
        every_channel = ~(-2 << (self.channels - 1))
        for pattern in range(len(patterns)):
            nonzero = 0
            for left in range(0, width, LANES):
                nonzero |= nonzero_bits(features, pattern * width + left) << left
            self.active[pattern] = nonzero if self.relu else every_channel

    def add_outputs(self, weights: Floats, position: int) -> None:
        """Every row will get the empty window's part, so the others add only the difference."""
        windows, outputs, stride = self.windows, self.outputs, self.stride
        rows_before, first = windows.rows_before[position], windows.first_groups[position]
        for left in range(0, self.units, STRIP):
            empty = self.add_part(zero_strip(), weights, EMPTY, left)
            store(self.if_empty, left, load_strip(self.if_empty, left) + empty)
            store(self.less_empty, left, add_scaled(zero_strip(), -1, empty))
        for group in range(first + 1, windows.first_groups[position + 1]):
            pattern = windows.group_patterns[np.uint64(group)]
            for left in range(0, self.units, STRIP):
                start = load_strip(self.less_empty, left)
                difference = self.add_part(start, weights, pattern, left)
                row = windows.last_rows[np.uint64(group)]
                while row != NO_ROW:
                    place = row * stride + left
                    store(outputs, place, load_strip(outputs, place) + difference)
                    row = rows_before[np.uint64(row)]

    def add_part(self, sums: Any, weights: Floats, pattern: int, left: int) -> Any:
        """A pattern's part in one strip of the dense layer's units."""
        features, bits = self.features[pattern * self.width :], self.active[pattern]
        while bits:
            channel = lowest_bit(bits)
            strip = load_strip(weights, channel * self.stride + left)
            sums = add_scaled(sums, features[np.uint64(channel)], strip)
            bits &= bits - 1
        return sums

    def add_gradient(self, parameters: Floats, rows: int, gradient: Floats) -> None:
        windows, width, stride = self.windows, self.width, self.stride
        for row in range(rows):
            _add_row(gradient, self.dense_biases, self.deltas, row * stride, self.units)
        feature_deltas = self.feature_deltas[: windows.pattern_count * width]
        feature_deltas.fill(0)
        strides = Strides(1, width, b_row=self.units + PANEL, base_row=stride, out_row=stride)
        for position in range(len(windows.rows_before)):
            groups = self.propagate(parameters[self.block_of(position) :], position)
            sums, shape = gradient[self.block_of(position) :], (self.channels, groups, self.units)
            features, deltas = self.group_features, self.group_deltas
            product(features, deltas, sums, sums, strides, shape, self.masks, self.relu)
        apply_slope(feature_deltas, self.features, self.relu)
        self.add_conv_gradient(gradient)

    def propagate(self, weights: Floats, position: int) -> int:
        """Gather the position's groups, and add to their patterns' deltas. Returns their count."""
        windows, width, stride, folded = self.windows, self.width, self.stride, self.folded
        rows_before, first = windows.rows_before[position], windows.first_groups[position]
        count = windows.first_groups[position + 1] - first
        deltas, feature_deltas = self.deltas, self.feature_deltas
        for group in range(count):
            pattern = windows.group_patterns[np.uint64(first + group)]
            for left in range(0, self.units, STRIP):
                sums, row = zero_strip(), windows.last_rows[np.uint64(first + group)]
                while row != NO_ROW:
                    sums = sums + load_strip(deltas, row * stride + left)
                    row = rows_before[np.uint64(row)]
                store(self.group_deltas, group * (self.units + PANEL) + left, sums)
                bits = self.active[pattern]
                while bits:
                    channel = lowest_bit(bits)
                    lanes = folded_product(sums, load_strip(weights, channel * stride + left))
                    if left:
                        lanes = lanes + load(folded, channel * LANES)
                    store(folded, channel * LANES, lanes)
                    bits &= bits - 1
            for left in range(0, width, LANES):
                place = pattern * width + left
                store(self.group_features, group * width + left, load(self.features, place))
                # A channel that was skipped has an old number here, which its slope of 0 clears.
                found = lane_sums(folded, left * LANES)
                store(feature_deltas, place, load(feature_deltas, place) + found)
        return count

    def add_conv_gradient(self, gradient: Floats) -> None:
        patterns, deltas, width = self.windows.patterns, self.feature_deltas, self.width
        for pattern in range(self.windows.pattern_count):
            _add_row(gradient, self.conv_biases, deltas, pattern * width, width)
            for word in range(2):
                bits = patterns[pattern, word]
                while bits:
                    term = word * WORD_BITS + lowest_bit(bits)
                    _add_row(gradient, term * width, deltas, pattern * width, width)
                    bits &= bits - 1
