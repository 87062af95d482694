import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rl_sweeps.replay.rank_tree import new_rank_tree


@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 12)), min_size=1, max_size=150))
def test_equals_sorting_after_every_change(changes):
    tree, naive = new_rank_tree(30, alpha=0.7), {}
    for slot, priority in changes:
        tree.put(slot, float(priority))
        naive[slot] = priority
        masses = np.arange(1, len(naive) + 1) ** -0.7
        found, slots = np.cumsum(masses) - masses / 2, np.zeros(len(naive), np.int64)
        tree.find(found, slots)
        assert sorted(slots) == sorted(naive)
        assert [naive[slot] for slot in slots] == sorted(naive.values(), reverse=True)
        assert found == pytest.approx(masses)
    assert tree.total() == pytest.approx(masses.sum())
    assert tree.effective_size(len(naive)) == pytest.approx(masses.sum() ** 2 / (masses**2).sum())


@pytest.mark.parametrize("drift", [0, 1, -1])
def test_a_deep_tree_equals_sorting_through_its_splits_and_rebuilds(drift):
    """Priorities that drift leave empty nodes behind, until those run out."""
    capacity, random = 3000, np.random.default_rng(drift + 1)
    tree, naive, frees = new_rank_tree(capacity, alpha=0.0), np.zeros(capacity), []
    for turn in range(300):
        slots = random.integers(0, capacity, 200)  # with repeats
        priorities = 1000.0 + drift * turn + random.integers(0, 4, 200)  # and with ties
        tree.put_many(slots, priorities)
        naive[slots] = priorities
        order = np.lexsort((-tree.ranking.ties, -naive))[: np.count_nonzero(naive)]
        found = np.zeros(len(order), np.int64)
        tree.find(np.arange(len(order)) + 0.5, found)
        assert np.array_equal(found, order)
        frees.append(tree.ranking.free)
    assert tree.ranking.height >= 2
    assert not drift or min(np.diff(frees)) < 0
