"""python -m benchmarks.stopping: how often seed=auto errs on made-up scores, and what it costs."""

import argparse
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize, special, stats
from tabulate import tabulate

from rl_sweeps.analysis.comparing import sequential
from rl_sweeps.analysis.comparing.statistics import ALPHA, POWER

LIMITS, EFFECT = (0.0, 500.0), 50.0
BLOCK = 500  # studies held at a time
# A fixed design is credited with no more power than this, as its seeds grow without bound near 1.
MOST_POWER = 0.99

Shape = Callable[[np.random.Generator, tuple[int, ...], float], np.ndarray]  # given the shortfall


def normal(spread: float) -> Shape:
    return lambda random, size, gap: random.normal(300 - gap, spread, size)


def skewed(random, size, gap):
    """Most runs learn little, and a few a lot."""
    mean = (160 - gap) / 500
    return 500 * random.beta(3 * mean, 3 * (1 - mean), size)


def cartpole(random, size, gap):
    """Half of the baseline's runs are at the top, and the rest anywhere below."""
    return np.where(random.random(size) < 0.5 - gap / 250, 500, random.uniform(0, 500, size))


def collapses(rate: float) -> Shape:
    """Runs are just under the top, but for some that end near 0. A worse variant has more."""

    def draw(random, size, gap):
        noise = random.uniform(0, 4, size)
        return np.where(random.random(size) < rate + gap / 496, noise, 500 - noise)

    return draw


SHAPES = {
    "normal, sd 30": normal(30),
    "normal, sd 55": normal(55),
    "normal, sd 70": normal(70),
    "normal, sd 120": normal(120),
    "skewed": skewed,
    "CartPole-like": cartpole,
    "all or nothing": lambda random, size, gap: 500.0 * (random.random(size) < 0.55 - gap / 500),
    "top, 0% collapse": collapses(0),
    "top, 3% collapse": collapses(0.03),
}


class Rates(NamedTuple):
    any_differs: float  # of studies
    found: float  # the rest are of the first variant's comparison
    equivalent: float
    covered: float
    seeds: float


def simulate(shape, gap, variants, studies, random, exponent=sequential.EXPONENT, max_seeds=None):
    """The first variant falls short of the baseline by `gap`. The others equal the baseline.

    No comparison's course depends on another's, so with a gap only the first is followed.
    """
    comparisons = variants - 1
    seeds = max_seeds or sequential.default_max_seeds(LIMITS, EFFECT, comparisons)
    design, rows = sequential.design(seeds, comparisons, exponent), []
    counts = np.array([look.seeds for look in design.looks])
    for start in range(0, studies, BLOCK):
        size = min(BLOCK, studies - start), seeds
        baseline, ours = shape(random, size, 0), shape(random, size, gap)
        first = sequential.follow(design, ours, baseline, EFFECT, LIMITS)
        any_differs = first.differs.copy()
        for _ in range(0 if gap else comparisons - 1):
            other = shape(random, size, 0)
            any_differs |= sequential.follow(design, other, baseline, EFFECT, LIMITS).differs
        estimate, covered = np.zeros(size[0]), np.zeros(size[0], bool)
        for number, look in enumerate(design.looks, 1):
            ended = first.looks == number
            pair = ours[ended, : look.seeds], baseline[ended, : look.seeds]
            estimate[ended], error, freedom = sequential.welch(*pair)
            margin = -special.stdtrit(freedom, look.interval) * error
            covered[ended] = np.abs(estimate[ended] + gap) <= margin
        found = first.differs & (estimate < 0)
        rows.append([any_differs, found, first.equivalent, covered, counts[first.looks - 1]])
    return Rates(*np.concatenate(rows, axis=1).mean(axis=1))


def fixed_seeds(shape, variants, power, random):
    """What one t test at the same level needs to find a gap of EFFECT with this power."""
    spread = np.sqrt(sum(shape(random, (200_000,), gap).var() for gap in (0, EFFECT)))

    def shortfall(seeds):
        bar = stats.t.isf(ALPHA / 2 / (variants - 1), 2 * seeds - 2)
        return power - stats.nct.sf(bar, 2 * seeds - 2, EFFECT * np.sqrt(seeds) / spread)

    return optimize.brentq(shortfall, 3, 3000)


def plain_equivalence(shape, studies, random):
    """How often two one-sided t tests at the same looks call a gap of EFFECT equivalent."""
    design = sequential.design(sequential.default_max_seeds(LIMITS, EFFECT, 1), 1)
    size = studies, design.looks[-1].seeds
    baseline, ours = shape(random, size, 0), shape(random, size, EFFECT)
    claims = [
        sequential.interval_is_inside(
            ours[:, : look.seeds], baseline[:, : look.seeds], EFFECT, look.equivalence
        )
        for look in design.looks
    ]
    return np.any(claims, axis=0).mean()


# A baseline's shape and a variant's, with equal means.
UNLIKE = {
    "skewed against normal": (lambda random, size, _: random.normal(160, 30, size), skewed),
    "3% collapse against a steady score": (
        lambda random, size, _: random.normal(498 - 0.03 * 496, 2, size),
        collapses(0.03),
    ),
    "10% collapse against a steady score": (
        lambda random, size, _: random.normal(498 - 0.1 * 496, 15, size),
        collapses(0.1),
    ),
}


def false_verdicts(shapes, studies, random):
    design = sequential.design(sequential.default_max_seeds(LIMITS, EFFECT, 1), 1)
    scores = (shape(random, (studies, design.looks[-1].seeds), 0) for shape in shapes)
    return sequential.follow(design, *scores, EFFECT, LIMITS).differs.mean()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=10_000, help="for each figure")
    parser.add_argument("--seed", type=int, default=1, help="the constants were chosen on 0")
    parser.add_argument("--exponent", type=float, default=sequential.EXPONENT)
    parser.add_argument("--max-seeds", type=int)
    args = parser.parse_args()
    random, rows = np.random.default_rng(args.seed), []
    for variants in (2, 12):
        for name, shape in SHAPES.items():
            none, once, twice = (
                simulate(shape, gap, variants, args.studies, random, args.exponent, args.max_seeds)
                for gap in (0, EFFECT, 2 * EFFECT)
            )
            fixed = fixed_seeds(shape, variants, min(once.found, MOST_POWER), random)
            weaker = (fixed_seeds(shape, variants, power, random) for power in (0.95, POWER))
            rows.append(
                {
                    "scores": name,
                    "variants": variants,
                    "false\nverdict": f"{none.any_differs:.1%}",
                    "gap\nfound": f"{once.found:.1%}",
                    "called\nequivalent": f"{once.equivalent:.1%}",
                    "interval\ncovers": f"{min(none.covered, once.covered, twice.covered):.1%}",
                    "seeds with\nno gap": f"{none.seeds:.0f}",
                    "seeds at\nthe gap": f"{once.seeds:.0f}",
                    "fixed\ndesign": f"{fixed:.0f}",
                    "share at\nthe gap": f"{once.seeds / fixed:.0%}",
                    "share at\ntwice it": f"{twice.seeds / fixed:.0%}",
                    "fixed, at 95%\nand 80% power": ", ".join(f"{seeds:.0f}" for seeds in weaker),
                }
            )
    print(tabulate(rows, "keys", disable_numparse=True))
    plain = plain_equivalence(collapses(0), args.studies, random)
    print(f"\nPlain sequential t tests call rare collapses equivalent {plain:.1%} of the time.")
    for name, shapes in UNLIKE.items():
        rate = false_verdicts(shapes, args.studies, random)
        print(f"Equal means, {name}: {rate:.1%} get a false verdict.")


if __name__ == "__main__":
    main()
