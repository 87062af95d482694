import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rl_sweeps.replay.rank_tree import new_rank_tree


@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 12)), min_size=1, max_size=150))
def test_equals_sorting_after_every_change(changes):
    tree, naive = new_rank_tree(30, alpha=0.7, draws=30), {}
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
