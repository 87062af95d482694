"""Keeps slots sorted by priority, to draw the one of rank r in proportion to r^−α."""

from typing import Annotated

import numpy as np

from rl_sweeps.compiled import Part
from rl_sweeps.compiled.fields import Array, Doubles, Ints, Unsaved
from rl_sweeps.replay.priorities import Tree

# A step down the tree then reads one cache line.
NODE = np.dtype(
    [
        ("children", "i4", 2),
        ("size", "i4"),
        ("height", "i4"),
        ("tie", "i8"),
        ("priority", "f8"),
    ]
)
STRIDE = NODE.itemsize // 4  # between two nodes' links
MOST_SLOTS = 2**31 - 2


class RankTree(Part, Tree):
    """A treap with a node per slot, so ranks are exact.

    A link is the place of one of a node's two children. The last node stands for none, and its
    first link holds the root.
    """

    nodes: Annotated[np.ndarray, Array(NODE, 1)]
    links: Unsaved[Annotated[np.ndarray, Array(np.int32, 1)]]  # the nodes' own memory
    ranks: Unsaved[Ints]  # scratch
    cumulative: Unsaved[Doubles]  # the mass of the first r ranks
    none: int

    def total(self) -> float:
        return self.cumulative[self.nodes[self.links[STRIDE * self.none]]["size"]]

    def get(self, slot: int) -> float:
        return self.nodes[slot]["priority"]

    def put(self, slot: int, priority: float) -> None:
        if self.nodes[slot]["size"]:
            self.unlink(slot)
        self.nodes[slot]["priority"] = priority
        link = STRIDE * self.none
        while self.nodes[self.links[link]]["height"] > self.nodes[slot]["height"]:
            self.nodes[self.links[link]]["size"] += 1
            link = self.link_towards(self.links[link], slot)
        below, self.links[link] = self.links[link], slot
        self.split_under(slot, below)

    def put_many(self, slots: Ints, priorities: Doubles) -> None:
        for i in range(len(slots)):
            self.put(slots[i], priorities[i])

    def find(self, masses: Doubles, slots: Ints) -> None:
        """A step of every search in turn, so that their cache misses overlap."""
        root, cumulative, ranks = self.links[STRIDE * self.none], self.cumulative, self.ranks
        ranks[: len(slots)].fill(0)
        span = np.int64(self.nodes[root]["size"])
        while span > 1:
            half = span // 2
            for i in range(len(slots)):
                ranks[i] += half * (cumulative[np.uint64(ranks[i] + half)] <= masses[i])
            span -= half
        for i in range(len(slots)):
            masses[i], slots[i] = cumulative[ranks[i] + 1] - cumulative[ranks[i]], root
        while self.descend(slots):
            pass

    def descend(self, nodes: Ints) -> bool:
        """Move each a level towards the node of its rank in its subtree. True if any moved."""
        moved = False
        for i in range(len(nodes)):
            link, rank = np.uint64(STRIDE * nodes[i]), self.ranks[i]
            in_first_child = self.nodes[np.uint32(self.links[link])]["size"]
            is_second, is_below = rank > in_first_child, rank != in_first_child
            child = self.links[link + np.uint64(is_second)]
            self.ranks[i] = rank - is_second * (in_first_child + 1)
            nodes[i] += is_below * (child - nodes[i])  # a branch would be mispredicted
            moved |= is_below
        return moved

    def effective_size(self, stored: int) -> float:
        squares = 0.0
        for rank in range(stored):
            squares += (self.cumulative[rank + 1] - self.cumulative[rank]) ** 2
        return self.total() ** 2 / squares

    def link_towards(self, node: int, slot: int) -> int:
        """Higher priorities come first. Ties go by a fixed shuffle of the slots."""
        ours, theirs = self.nodes[slot], self.nodes[node]
        if ours["priority"] == theirs["priority"]:
            return STRIDE * node + (ours["tie"] < theirs["tie"])
        return STRIDE * node + (ours["priority"] < theirs["priority"])

    def split_under(self, slot: int, node: int) -> None:
        """Make the subtree at `node` into `slot`'s two children."""
        self.nodes[slot]["size"] = self.nodes[node]["size"] + 1
        ahead, probe = 0, node
        while probe != self.none:
            link = self.link_towards(probe, slot)
            ahead += link % 2 * (self.nodes[self.links[STRIDE * probe]]["size"] + 1)
            probe = self.links[link]
        first, second = STRIDE * slot, STRIDE * slot + 1
        while node != self.none:
            link = self.link_towards(node, slot)
            if link % 2:
                self.nodes[node]["size"] = ahead
                ahead -= self.nodes[self.links[STRIDE * node]]["size"] + 1
                self.links[first], first = node, link
            else:
                self.nodes[node]["size"] -= ahead
                self.links[second], second = node, link
            node = self.links[link]
        self.links[first] = self.links[second] = self.none

    def unlink(self, slot: int) -> None:
        link = STRIDE * self.none
        while self.links[link] != slot:
            self.nodes[self.links[link]]["size"] -= 1
            link = self.link_towards(self.links[link], slot)
        first, second = self.links[STRIDE * slot], self.links[STRIDE * slot + 1]
        while first != self.none and second != self.none:
            size = self.nodes[first]["size"] + self.nodes[second]["size"]
            if self.nodes[first]["height"] > self.nodes[second]["height"]:
                self.links[link], self.nodes[first]["size"] = first, size
                link, first = STRIDE * first + 1, self.links[STRIDE * first + 1]
            else:
                self.links[link], self.nodes[second]["size"] = second, size
                link, second = STRIDE * second, self.links[STRIDE * second]
        self.links[link] = second if first == self.none else first


def new_rank_tree(capacity: int, alpha: float, draws: int) -> RankTree:
    from rl_sweeps.compiled.simd import aligned_zeros  # Numba is slow to import

    links = aligned_zeros(STRIDE * (capacity + 1)).view(np.int32)
    nodes, random = links.view(NODE), np.random.default_rng(0)
    nodes["children"] = capacity
    for field in ("height", "tie"):
        nodes[field][:-1] = 1 + random.permutation(capacity)
    cumulative = np.concatenate([[0], np.cumsum(np.arange(1.0, capacity + 1) ** -alpha)])
    ranks = np.zeros(draws, np.int64)
    return RankTree(nodes=nodes, links=links, ranks=ranks, cumulative=cumulative, none=capacity)
