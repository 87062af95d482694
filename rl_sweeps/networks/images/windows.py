"""Sorts the windows of a batch of boolean grids by the pattern that each one shows.

A *pattern* is a window's cells, as the bits of two words. A *group* is the rows that show one
pattern at one position.
"""

from typing import Annotated

import numpy as np

from rl_sweeps.compiled import Part
from rl_sweeps.compiled.fields import Array, ByteRows, IntRows, Ints, Variable
from rl_sweeps.compiled.words import WORD_BITS, lowest_bit, pack_bits

PATTERN_BITS = 2 * WORD_BITS
DIGEST_BITS = 12
MIXERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F)
NO_ROW = -1
EMPTY = 0  # the first pattern, whose group is each position's first, even if it has no rows

Indices = Annotated[np.ndarray, Array(np.uint32, 1)]
ShortRows = Annotated[np.ndarray, Array(np.int16, 2)]


class Windows(Part):
    # For each cell and each window that covers it: its word in a row's patterns, and its bit there.
    # Cells at an edge make up the number with a bit of 0.
    reach: Annotated[np.ndarray, Array(np.int64, 3)]
    cells: Ints  # scratch: those that are set in one grid
    seen: IntRows  # by row: the two words at each position
    filled_rows: Indices  # scratch: those whose window at one position is not empty
    last_with_digest: Indices
    last_showing: Ints  # by pattern: the last window to show it, counted over all positions
    patterns: IntRows
    pattern_count: Variable[int] = 0
    first_groups: Ints  # of each position, and then their count
    group_patterns: Indices
    last_rows: Ints  # of each group
    rows_before: ShortRows  # by position and row: the one before it in its group

    def sort(self, grids: ByteRows) -> None:
        reach, seen = self.reach, self.seen
        for row in range(len(grids)):
            words = seen[row]
            words.fill(0)
            for cell in self.cells[: self.find_cells(grids[row])]:
                covering = reach[np.uint64(cell)]
                for i in range(len(covering)):
                    words[np.uint64(covering[i, 0])] |= covering[i, 1]
        self.pattern_count = EMPTY + 1
        for position in range(len(self.rows_before)):
            self.sort_position(position, len(grids))

    def sort_position(self, position: int, rows: int) -> None:
        """Conditions are arithmetic here, as the processor could not predict branches."""
        windows, rows_before = self.seen[:, 2 * position :], self.rows_before[position]
        filled_rows, filled, last_empty = self.filled_rows, 0, NO_ROW
        for row in range(rows):
            is_filled = (windows[row, 0] | windows[row, 1]) != 0
            filled_rows[np.uint64(filled)], rows_before[row] = row, last_empty
            last_empty = last_empty if is_filled else row
            filled += is_filled
        first, last_showing = self.first_groups[position], self.last_showing
        group_patterns, last_rows = self.group_patterns, self.last_rows
        group_patterns[first], last_rows[first] = EMPTY, last_empty

        end, first_window = first + 1, position * rows
        for row in filled_rows[:filled]:
            pattern = self.number_of(windows[row, 0], windows[row, 1])
            before = max(last_showing[pattern] - first_window, NO_ROW)
            last_showing[pattern], rows_before[row] = first_window + row, before
            group_patterns[np.uint64(end)] = pattern
            end += before == NO_ROW
        for group in range(first + 1, end):
            last_window = last_showing[group_patterns[np.uint64(group)]]
            last_rows[np.uint64(group)] = last_window - first_window
        self.first_groups[position + 1] = end

    def number_of(self, low: int, high: int) -> np.uint32:
        """Two patterns with one digest only lose some sharing."""
        mixed = np.uint64(low) * MIXERS[0] + np.uint64(high) * MIXERS[1]
        digest = mixed >> np.uint64(WORD_BITS - DIGEST_BITS)
        pattern, patterns = self.last_with_digest[digest], self.patterns
        is_same = (patterns[pattern, 0] == low) & (patterns[pattern, 1] == high)
        if not is_same & (pattern < self.pattern_count):
            pattern = self.last_with_digest[digest] = np.uint32(self.pattern_count)
            patterns[pattern, 0], patterns[pattern, 1] = low, high
            self.last_showing[pattern] = NO_ROW
            self.pattern_count += 1
        return pattern

    def find_cells(self, grid: np.ndarray) -> int:
        count, last = 0, len(grid) - WORD_BITS
        for first in range(0, len(grid), WORD_BITS):
            start = min(first, last)  # the last word may overlap the one before
            bits = pack_bits(grid, start) & (-1 << (first - start))
            while bits:
                self.cells[np.uint64(count)] = start + lowest_bit(bits)
                count += 1
                bits &= bits - 1
        return count
