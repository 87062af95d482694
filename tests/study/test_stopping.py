"""Against SciPy, then a small version of benchmarks/stopping.py."""

import numpy as np
import pytest
from scipy import stats

from benchmarks.stopping import (
    EFFECT,
    SHAPES,
    UNLIKE,
    false_verdicts,
    fixed_seeds,
    plain_equivalence,
    simulate,
)
from rl_sweeps.analysis.comparing import sequential
from rl_sweeps.analysis.comparing.equivalence import equivalence_p, lead_p

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.mark.parametrize("exponent", [0.4, 1, 3])
def test_each_look_spends_its_share_of_the_error(exponent):
    seeds = np.array([8, 10, 13, 40])
    bars = stats.norm.isf(sequential.tails(tuple(seeds), 0.025, exponent))
    correlation = np.sqrt(np.minimum.outer(seeds, seeds) / np.maximum.outer(seeds, seeds))
    for looks in range(1, 5):
        paths = stats.multivariate_normal(cov=correlation[:looks, :looks], seed=0)
        spent = 0.025 * (seeds[looks - 1] / 40) ** exponent
        assert 1 - paths.cdf(bars[:looks]) == pytest.approx(spent, abs=4e-5)


def test_a_repeated_p_is_under_the_bar_just_where_the_look_decides():
    design = sequential.design(100, 3)
    for index, look in enumerate(design.looks):
        under, over = (
            3 * sequential.repeated_p(design, index, 2 * look.difference * factor)
            for factor in (0.9999, 1.0001)
        )
        assert 0.0499 < under < 0.05 < over < 0.0501


@pytest.mark.parametrize(("runs", "hits"), [(30, 0), (30, 2), (100, 5)])
def test_for_all_or_nothing_one_sides_bound_is_clopper_and_pearsons(runs, hits):
    bound = stats.binomtest(hits, runs, alternative="less").proportion_ci().high
    scores = (np.arange(runs) < hits).astype(float)
    assert lead_p(scores, np.zeros(runs), bound, (0, 1)) == pytest.approx(0.05, abs=0.003)


def test_runs_that_all_agree_prove_equivalence_only_once_a_collapse_would_have_shown():
    def p(runs):
        return equivalence_p(np.full(runs, 500.0), np.full(runs, 500.0), 50, (0, 500))

    assert p(20) > p(28) > 0.05 > p(30)  # 0.9 ** 28.4 is 0.05


@pytest.mark.parametrize(
    ("name", "variants"),
    [
        ("normal, sd 70", 2),
        ("skewed", 2),
        ("CartPole-like", 2),
        ("top, 3% collapse", 2),
        ("normal, sd 70", 12),
        ("top, 0% collapse", 12),
    ],
)
def test_errors_are_rare_and_seeds_are_saved(name, variants):
    shape, random, studies = SHAPES[name], np.random.default_rng(2), 1000
    none, once, twice = (simulate(shape, n * EFFECT, variants, studies, random) for n in range(3))
    assert none.any_differs <= 0.05 + 2 * np.sqrt(0.05 * 0.95 / studies)
    assert none.equivalent > 0.9
    assert once.found >= 0.8 and once.equivalent <= 0.05
    fixed = fixed_seeds(shape, variants, min(once.found, 0.99), random)
    assert fixed >= 50 and once.seeds <= 0.85 * fixed and twice.seeds <= 0.5 * fixed


def test_plain_t_tests_do_fall_for_rare_collapses():
    assert plain_equivalence(SHAPES["top, 0% collapse"], 300, np.random.default_rng(2)) > 0.3


@pytest.mark.parametrize("name", [name for name in UNLIKE if "collapse" in name])
@pytest.mark.parametrize("mirrored", [False, True])
def test_rare_runs_that_have_not_shown_yet_make_no_verdict(name, mirrored):
    """Mirrored, they are the rare successes of a variant that is mostly at the bottom."""
    shapes = UNLIKE[name]
    if mirrored:
        shapes = [lambda *given, shape=shape: 500 - shape(*given) for shape in shapes]
    assert false_verdicts(shapes, 1000, np.random.default_rng(2)) <= 0.05


def test_two_steady_scores_far_apart_differ_at_the_first_look():
    scores = np.full((1, 605), 500.0), np.full((1, 605), 9.0)
    found = sequential.follow(sequential.design(605, 1), *scores, EFFECT, (0, 500))
    assert (found.looks, found.differs) == (1, True)
