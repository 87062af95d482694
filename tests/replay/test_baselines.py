import numpy as np
import pytest
from scipy import stats

from rl_sweeps.replay.batch import new_batch
from rl_sweeps.replay.large_batch import new_large_batch
from tests.replay.samplers_support import SPACES, filled, learn, priorities
from tests.support import TINY, config, trained


def frequencies(draw, batch, slots):
    counts = np.zeros(slots)
    for _ in range(2000):
        draw()
        np.add.at(counts, batch.slots, 1)
    return counts


def test_rank_based_replay():
    sampler, batch = filled("buffer=per_rank", stored=4, size=4)
    learn(sampler, [0, 1, 2, 3], [0.1, -900, 0.2, 0.0])
    p = np.array([3, 1, 2, 4]) ** -0.7
    p /= p.sum()
    counts = frequencies(lambda: sampler.draw(batch, 4, 0.0), batch, 4)
    assert stats.chisquare(counts, p * counts.sum()).pvalue > 0.001
    weights = (4 * p[batch.slots]) ** -0.5
    assert batch.weights == pytest.approx(weights / weights.max())


def test_combined_replay_always_has_the_newest():
    sampler, batch = filled("buffer=combined")
    sampler.admit(1)
    counts = frequencies(lambda: sampler.draw(batch, 5, 0.0), batch, 5)
    counts[1] -= 2000
    assert counts.sum() == 4000 and stats.chisquare(counts).pvalue > 0.001


def test_lap():
    sampler, batch = filled("buffer=lap")
    learn(sampler, [0, 1, 2], [0.01, -32, 243])
    assert priorities(sampler) == [1, 4, 9, 1, 1]
    sampler.draw(batch, 5, 0.0)
    assert list(batch.weights) == [1, 1, 1]
    assert config("buffer=lap", "env=cartpole", "learner=dqn").learner.loss == "huber"


def test_relo():
    sampler, _ = filled("buffer=relo")
    learn(sampler, [0, 1], [-5, 32])
    assert priorities(sampler) == [1e-5**0.6, 8, 1, 1, 1]


@pytest.mark.parametrize(
    ("loss", "errors"), [("squared", [1, -2, 3, 6]), ("huber", [1 / 6, -1 / 3, 0.5, -40])]
)
def test_laber_draws_by_the_slope_of_the_loss_and_weights_by_the_mean(loss, errors):
    settings = config("buffer=laber", "buffer.batch_size=1", f"learner.loss={loss}")
    large = new_large_batch(settings, SPACES, 0)
    large.candidates.slots[:] = [3, 2, 1, 0]

    def narrow():
        large.candidates.signals[:] = errors
        large.narrow(batch)

    batch = new_batch(SPACES, 5)
    counts = frequencies(narrow, batch, 4)
    assert stats.chisquare(counts, np.array([6, 3, 2, 1]) / 12 * counts.sum()).pvalue > 0.001
    assert batch.weights == pytest.approx(np.array([0.5, 1, 1.5, 3])[batch.slots], rel=1e-4)


def test_diagnostics_match_what_uniform_sampling_implies():
    sizes = "buffer.capacity=500", "schedule.updates=1", "schedule.steps=40000"
    series = trained(*TINY, *sizes).history.series[50:]
    assert {point["effective_share"] for point in series} == {1}
    assert np.mean([point["replay_age"] for point in series]) == pytest.approx(249.5, abs=4)
    # A transition is there for 400 draws, each with a chance of 1 in 500.
    assert series[-1]["never_replayed"] == pytest.approx(np.exp(-0.8), abs=0.015)


def test_the_effective_sample_size_is_that_of_the_priorities():
    trainer = trained(*TINY, "buffer=per", "schedule.steps=700")
    p = np.array([trainer.loop.agent.sampler.tree.get(slot) for slot in range(700)])
    expected = p.sum() ** 2 / (p**2).sum() / 700
    assert trainer.history.series[-1]["effective_share"] == pytest.approx(expected)
