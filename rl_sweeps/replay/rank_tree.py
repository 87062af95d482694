"""Draws the slot of rank r in proportion to r^−α."""

import numpy as np

from rl_sweeps.compiled import Part
from rl_sweeps.compiled.fields import Doubles, Ints, Unsaved
from rl_sweeps.replay.priorities import Tree
from rl_sweeps.replay.ranking import GROUP, Ranking, new_ranking


class RankTree(Part, Tree):
    ranking: Ranking
    cumulative: Unsaved[Doubles]  # the mass of the first r ranks
    one_slot: Unsaved[Ints]
    one_priority: Unsaved[Doubles]

    def total(self) -> float:
        return self.cumulative[self.ranking.count]

    def get(self, slot: int) -> float:
        return self.ranking.priorities[slot]

    def put(self, slot: int, priority: float) -> None:
        self.one_slot[0], self.one_priority[0] = slot, priority
        self.ranking.put(self.one_slot, self.one_priority)

    def put_many(self, slots: Ints, priorities: Doubles) -> None:
        for first in range(0, len(slots), GROUP):
            self.ranking.put(slots[first : first + GROUP], priorities[first:])

    def find(self, masses: Doubles, slots: Ints) -> None:
        """A step of every search in turn, so that their cache misses overlap."""
        cumulative, ranks, span = self.cumulative, slots, self.ranking.count
        ranks.fill(0)
        while span > 1:
            half = span // 2
            for i in range(len(ranks)):
                ranks[i] += half * (cumulative[np.uint64(ranks[i] + half)] <= masses[i])
            span -= half
        for i, rank in enumerate(ranks):
            masses[i] = cumulative[rank + 1] - cumulative[rank]
        for first in range(0, len(ranks), GROUP):
            self.ranking.select(ranks[first : first + GROUP])

    def effective_size(self, stored: int) -> float:
        squares = 0.0
        for rank in range(stored):
            squares += (self.cumulative[rank + 1] - self.cumulative[rank]) ** 2
        return self.total() ** 2 / squares


def new_rank_tree(capacity: int, alpha: float) -> RankTree:
    cumulative = np.concatenate([[0], np.cumsum(np.arange(1.0, capacity + 1) ** -alpha)])
    return RankTree(
        ranking=new_ranking(capacity),
        cumulative=cumulative,
        one_slot=np.zeros(1, np.int64),
        one_priority=np.zeros(1),
    )
