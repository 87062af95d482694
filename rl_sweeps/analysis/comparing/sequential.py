"""A group-sequential test of two variants, which looks after each round of seeds.

The looks share the error by the spending function of Lan and DeMets, "Discrete Sequential
Boundaries for Clinical Trials", in Kim and DeMets's power family. Each look is Welch's t at that
look's nominal level. Intervals and p-values are the repeated ones of Jennison and Turnbull, "Group
Sequential Methods with Applications to Clinical Trials", which hold wherever the test stops.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy import optimize, special

from rl_sweeps.analysis.comparing.equivalence import equivalence_p, interval_is_inside, lead_p
from rl_sweeps.analysis.comparing.samples import Range
from rl_sweeps.analysis.comparing.statistics import ALPHA, POWER, welch
from rl_sweeps.store.plans import Design, Look

FIRST_LOOK = 8  # seeds
GROWTH = 1.25  # of the seeds, from one look to the next
EXPONENT = 0.4  # after a share t of the seeds, t ** EXPONENT of the error is spent
SPENT = 0.9  # of the error; the rest is for what t tests of few or skewed scores add to it
MOST_SEEDS_BY_DEFAULT = 1000
EXTRA_SEEDS = 1.5  # what the looks cost in power, as a factor on a fixed design's seeds
GRID, FAR = 121, 8.0  # points and standard deviations, for the integration
SMALLEST_P = 1e-8
AT_THE_END = 0.2  # of `min_effect`: a run this near an end of the range counts as being there


class Outcome(NamedTuple):
    """Each is an array with an entry per pair of samples."""

    looks: np.ndarray  # how many were taken
    differs: np.ndarray
    equivalent: np.ndarray  # only where it does not differ


def design(max_seeds: int, comparisons: int, exponent: float = EXPONENT) -> Design:
    """Bonferroni's correction keeps each comparison's course apart from the others'."""
    seeds = [min(FIRST_LOOK, max_seeds)]
    while seeds[-1] < max_seeds:
        following = math.ceil(seeds[-1] * GROWTH)
        seeds.append(following if following * math.sqrt(GROWTH) < max_seeds else max_seeds)
    errors = SPENT * ALPHA / 2 / comparisons, SPENT * ALPHA / 2, SPENT * ALPHA
    levels = zip(seeds, *(tails(tuple(seeds), error, exponent) for error in errors), strict=True)
    looks = [Look(seeds=n, difference=d, interval=i, equivalence=e) for n, d, i, e in levels]
    return Design(looks=looks, comparisons=comparisons, exponent=exponent)


def enough_seeds(spread: float, effect: float, comparisons: int) -> int:
    """A limit at which a true gap of `effect` is found with POWER, at this standard deviation."""
    distance = special.ndtri(POWER) - special.ndtri(ALPHA / 2 / comparisons)
    return math.ceil(EXTRA_SEEDS * 2 * (distance * spread / effect) ** 2) + 2 * FIRST_LOOK


def default_max_seeds(limits: Range, effect: float, comparisons: int) -> int:
    """Enough for the widest spread that the range allows."""
    widest = (limits[1] - limits[0]) / 2
    return min(MOST_SEEDS_BY_DEFAULT, enough_seeds(widest, effect, comparisons))


@lru_cache(maxsize=256)
def tails(seeds: tuple[int, ...], error: float, exponent: float) -> tuple[float, ...]:
    """Each look's one-sided nominal level, so that the chance of ever crossing one is `error`.

    It carries forward the distribution of the z statistic among the paths that have not crossed.
    """
    points, masses, before, levels = np.zeros(1), np.ones(1), 0, []
    for now in seeds:
        allowed = error * (now**exponent - before**exponent) / seeds[-1] ** exponent
        centres, spread = points * math.sqrt(before / now), math.sqrt(1 - before / now)
        bar = _bar(centres, spread, masses, allowed)
        levels.append(float(special.ndtr(-bar)))
        points, step = np.linspace(-FAR, bar, GRID, retstep=True)
        simpson = np.r_[1, np.resize([4, 2], GRID - 2), 1] * step / 3
        kernel = np.exp(-0.5 * ((points[:, None] - centres) / spread) ** 2)
        masses, before = simpson * (kernel @ masses) / (spread * math.sqrt(math.tau)), now
    return tuple(levels)


def _bar(centres: np.ndarray, spread: float, masses: np.ndarray, allowed: float) -> float:
    """The level that a mixture of normal distributions exceeds with the chance `allowed`."""
    return optimize.brentq(
        lambda bar: masses @ special.ndtr((centres - bar) / spread) - allowed, -FAR / 2, 2 * FAR
    )


def follow(
    plan: Design, ours: np.ndarray, theirs: np.ndarray, effect: float, limits: Range
) -> Outcome:
    """Takes the looks that the scores allow, up to the first that decides.

    Each row of `ours` and `theirs` has one test's scores, in the order of their seeds.
    """
    found = Outcome(*(np.zeros(len(ours), kind) for kind in (int, bool, bool)))
    for look in plan.looks:
        going = np.flatnonzero(~found.differs & ~found.equivalent)
        if not len(going) or look.seeds > min(ours.shape[1], theirs.shape[1]):
            break
        pair = ours[going, : look.seeds], theirs[going, : look.seeds]
        differs = nominal_p(*pair, effect, limits) < 2 * look.difference
        is_near = interval_is_inside(*pair, effect, look.interval)
        is_near &= equivalence_p(*pair, effect, limits) < look.equivalence
        found.looks[going] += 1
        found.differs[going], found.equivalent[going] = differs, is_near & ~differs
    return found


def nominal_p(ours: np.ndarray, theirs: np.ndarray, effect: float, limits: Range) -> np.ndarray:
    """Welch's, two-sided, but never below the chance of the most extreme split of the runs.

    A side whose runs are mostly at an end of the range may have shown too few of its rare ones.
    Against a steady side, the gap must then survive the imagined runs of `lead_p`.
    """
    gap, error, freedom = welch(ours, theirs)
    with np.errstate(divide="ignore", invalid="ignore"):
        p = np.where(gap == 0, 1, 2 * special.stdtr(freedom, -np.abs(gap) / error))
    p = np.maximum(p, 2 / math.comb(2 * ours.shape[-1], ours.shape[-1]))
    ahead, behind = np.where(np.asarray(gap > 0)[..., None], (ours, theirs), (theirs, ours))
    is_at_top = np.median(ahead, axis=-1) >= limits[1] - AT_THE_END * effect
    is_at_bottom = np.median(behind, axis=-1) <= limits[0] + AT_THE_END * effect
    doubted = is_at_top & (behind.std(-1) < effect) | is_at_bottom & (ahead.std(-1) < effect)
    if doubted.any():
        p = np.where(doubted, np.clip(2 * lead_p(behind, ahead, 0, limits), p, 1), p)
    return p


def repeated_p(plan: Design, look: int, nominal: float) -> float:
    """The smallest two-sided error of a whole test at which this look would have decided."""
    seeds = tuple(each.seeds for each in plan.looks)
    # The grid has the verdict's own bar, so that p never contradicts the verdict.
    errors = np.union1d(np.geomspace(SMALLEST_P, 1, 40), ALPHA / plan.comparisons)
    levels = [2 * tails(seeds, SPENT * error / 2, plan.exponent)[look] for error in errors]
    return math.exp(np.interp(math.log(max(nominal, 1e-300)), np.log(levels), np.log(errors)))
