import numpy as np
import pytest

from rl_sweeps.agents import dqn
from tests.support import TINY, trained

# The buffer is overwritten and the target moves many times, and most draws hit in between.
BUSY = [
    *("schedule.steps=1500", "schedule.envs=3", "buffer.capacity=100", "learner.n_step=2"),
    *("learner.target=hard", "learner.target_period=70", "learner.target_unit=steps"),
]


@pytest.mark.parametrize(
    "method",
    ["buffer=uniform", "buffer=relo", "buffer=laber learner.objective=munchausen"],
)
def test_it_changes_no_bit_of_a_run(method, monkeypatch):
    cached = trained(*TINY, *BUSY, *method.split())
    agent = cached.model.agent
    assert agent.cache_t.values.any()
    assert agent.cache_tm1.values.any() == (method != "buffer=uniform")
    monkeypatch.setattr(dqn.Recipe, "cached_slots", lambda _: (0, 0))
    plain = trained(*TINY, *BUSY, *method.split())
    np.testing.assert_equal(cached.model.copy_weights(), plain.model.copy_weights())
