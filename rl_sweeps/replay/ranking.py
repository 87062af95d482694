"""Slots in the order of their priorities, in a B-tree that counts the slots under each branch."""

from typing import Annotated

import numpy as np

from rl_sweeps.compiled import Part
from rl_sweeps.compiled.fields import Array, Doubles, Ints, Unsaved, Variable
from rl_sweeps.compiled.prefetching import prefetch
from rl_sweeps.compiled.simd import aligned_zeros

HALF = 8
WIDTH = 2 * HALF  # a node is this many entries in a row, and goes by the place of its first
GROUP = 64  # keys go down the tree together, a level at a time, so that their cache misses overlap
MOST_LEVELS = 12

# In a leaf, an entry is a slot's key, and its child is the slot. Higher up the child is a node,
# and the key is the one with which that node began. Unused entries come last.
ENTRY = np.dtype([("priority", "f8"), ("tie", "i4"), ("child", "i4")])
ENTRIES_A_LINE = 64 // ENTRY.itemsize  # of the cache
UNUSED = -np.inf  # as a priority

Entries = Annotated[np.ndarray, Array(ENTRY, 1)]
SmallInts = Annotated[np.ndarray, Array(np.int32, 1)]


class Ranking(Part):
    """Higher priorities come first. Ties go by a fixed shuffle of the slots.

    Nodes split and never merge. When they run out, the tree is built again without its gaps.
    Indices are unsigned where that saves a check for wrapping around.
    """

    priorities: Doubles  # of each slot
    ties: Unsaved[SmallInts]
    entries: Entries
    sizes: SmallInts  # the slots under each entry that is not in a leaf
    keys: Unsaved[Entries]  # a group's
    nodes: Unsaved[Ints]  # where each of those has got to
    root: Variable[int] = 0
    height: Variable[int] = 0  # the levels above the leaves
    free: Variable[int] = 0  # the place of the next new node
    count: Variable[int] = 0

    def put(self, slots: Ints, priorities: Doubles) -> None:
        """At most a group. The last of a repeated slot wins."""
        if self.free + WIDTH * GROUP * MOST_LEVELS > len(self.entries):
            self.rebuild()
        queued = 0
        for slot in slots:
            self.queue(queued, slot)
            queued += self.priorities[slot] != UNUSED
            self.priorities[slot] = UNUSED
        self.remove(queued)
        queued = 0
        for i in range(len(slots) - 1, -1, -1):
            if self.priorities[slots[i]] == UNUSED:
                self.priorities[slots[i]] = priorities[i]
                self.queue(queued, slots[i])
                queued += 1
        self.insert(queued)

    def select(self, ranks: Ints) -> None:
        """Replace each rank, of at most a group, by its slot."""
        self.nodes[: len(ranks)].fill(self.root)
        for _ in range(self.height):
            for i in range(len(ranks)):
                node, passed, total, before = self.nodes[i], 0, 0, 0
                for branch in range(WIDTH - 1):
                    total += self.sizes[np.uint64(node + branch)]
                    passed += total <= ranks[i]
                    before = total if total <= ranks[i] else before
                self.nodes[i] = self.entries[np.uint64(node + passed)]["child"]
                ranks[i] -= before
        for i in range(len(ranks)):
            ranks[i] = self.entries[np.uint64(self.nodes[i] + ranks[i])]["child"]

    def queue(self, i: int, slot: int) -> None:
        key = self.keys[i]
        key["priority"], key["tie"], key["child"] = self.priorities[slot], self.ties[slot], slot

    def remove(self, queued: int) -> None:
        self.walk(0, queued, -1)
        for i in range(queued):
            leaf = self.nodes[i]
            gap = self.search(leaf, i)
            for offset in range(WIDTH - 1):  # all of them, as a branch would be mispredicted
                place = leaf + offset
                self.entries[np.uint64(place)] = self.entries[np.uint64(place + (place >= gap))]
            self.entries[np.uint64(leaf + WIDTH - 1)]["priority"] = UNUSED

    def insert(self, queued: int) -> None:
        self.walk(0, queued, 1)
        waiting = 0
        for i in range(queued):
            if self.is_full(self.nodes[i]):
                self.keys[waiting] = self.keys[i]
                waiting += 1
            else:
                self.add_to_leaf(i)
        self.walk(0, waiting, -1)  # a split needs true sizes
        for i in range(waiting):
            self.make_room(i)
            self.walk(i, i + 1, 1)
            self.add_to_leaf(i)

    def walk(self, first: int, end: int, change: int) -> None:
        """Take these keys to their leaves, and change the sizes on the way."""
        self.count += change * (end - first)
        self.nodes[first:end].fill(self.root)
        for _ in range(self.height):
            for i in range(first, end):
                place = np.uint64(self.search(self.nodes[np.uint64(i)], i))
                self.sizes[place] += change
                child = self.nodes[np.uint64(i)] = self.entries[place]["child"]
                for offset in range(0, WIDTH, ENTRIES_A_LINE):
                    prefetch(self.entries, child + offset)

    def search(self, node: int, i: int) -> int:
        """The place of the node's last entry that is not behind key i, or else of its first."""
        place, step = node, HALF
        while step:
            place += step * (not self.is_behind(place + step, i))
            step >>= 1
        return place

    def is_behind(self, place: int, i: int) -> bool:
        entry, key = self.entries[np.uint64(place)], self.keys[np.uint64(i)]
        loses_a_tie = (entry["priority"] == key["priority"]) & (entry["tie"] < key["tie"])
        return (entry["priority"] < key["priority"]) | loses_a_tie

    def is_full(self, node: int) -> bool:
        return self.entries[np.uint64(node + WIDTH - 1)]["priority"] != UNUSED

    def add_to_leaf(self, i: int) -> None:
        leaf = self.nodes[i]
        gap = self.search(leaf, i)
        gap += not self.is_behind(gap, i)
        for offset in range(WIDTH - 1, 0, -1):
            place = leaf + offset
            self.entries[np.uint64(place)] = self.entries[np.uint64(place - (place > gap))]
        self.entries[np.uint64(gap)] = self.keys[i]

    def make_room(self, i: int) -> None:
        """Split each full node on the way to key i's leaf."""
        if self.is_full(self.root):
            root = self.new_node()
            self.entries[root]["child"], self.sizes[root] = self.root, self.count
            self.root = root
            self.height += 1
        node = self.root
        for level in range(self.height, 0, -1):
            place = self.search(node, i)
            if self.is_full(self.entries[place]["child"]):
                self.split(node, place, level == 1)
            node = self.entries[self.search(node, i)]["child"]

    def split(self, parent: int, place: int, is_leaf: bool) -> None:
        """Move the second half of this entry's child to a new node, whose entry comes next."""
        half, new, size = self.entries[place]["child"] + HALF, self.new_node(), 0
        for offset in range(HALF):
            size += 1 if is_leaf else self.sizes[half + offset]
            self.move(half + offset, new + offset)
        for moved in range(parent + WIDTH - 2, place, -1):
            self.move(moved, moved + 1)
        self.entries[place + 1] = self.entries[new]
        self.entries[place + 1]["child"], self.sizes[place + 1] = new, size
        self.sizes[place] -= size

    def move(self, source: int, destination: int) -> None:
        self.entries[destination] = self.entries[source]
        self.sizes[destination] = self.sizes[source]
        self.entries[source]["priority"], self.sizes[source] = UNUSED, 0

    def new_node(self) -> int:
        node = self.free
        self.free += WIDTH
        for place in range(node, node + WIDTH):
            self.entries[place]["priority"], self.sizes[place] = UNUSED, 0
        return node

    def rebuild(self) -> None:
        self.free = self.height = self.count = 0
        self.root = self.new_node()
        for first in range(0, len(self.priorities), GROUP):
            queued = 0
            for slot in range(first, min(first + GROUP, len(self.priorities))):
                self.queue(queued, slot)
                queued += self.priorities[slot] != UNUSED
            self.insert(queued)


def new_ranking(capacity: int) -> Ranking:
    random = np.random.default_rng(0)
    random.permutation(capacity)  # released results depend on the ties being the second shuffle
    # A new tree's nodes are at least half full. It gets half as many again, and some for a group.
    places = WIDTH * (3 * capacity // (2 * (HALF - 1)) + 2 * GROUP * MOST_LEVELS)
    entries = aligned_zeros(places * ENTRY.itemsize // 4).view(ENTRY)
    entries["priority"][:WIDTH] = UNUSED
    return Ranking(
        priorities=np.full(capacity, UNUSED),
        ties=random.permutation(capacity).astype(np.int32),
        entries=entries,
        sizes=aligned_zeros(places).view(np.int32),
        keys=np.zeros(GROUP, ENTRY),
        nodes=np.zeros(GROUP, np.int64),
        free=WIDTH,
    )
