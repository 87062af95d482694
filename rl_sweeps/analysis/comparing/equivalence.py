"""Whether a gap is shown to be smaller than the one that matters.

Runs that all agree may only have missed a rare collapse. So each side gets one more run, at the end
of the range that widens the gap, and the runs get flat Dirichlet weights. For scores of 0 or 1, one
side's bound is then Clopper and Pearson's exact one. The tail is taken from a gamma distribution
with the same three moments. Every function works along the last axis.
"""

import numpy as np
from scipy import special

from rl_sweeps.analysis.comparing.samples import Range
from rl_sweeps.analysis.comparing.statistics import ALPHA, welch

LEAST_SKEW = 0.01  # a lighter tail is taken for a normal one


def interval_is_inside(
    ours: np.ndarray, theirs: np.ndarray, effect: float, tail: float = ALPHA / 2
) -> np.ndarray:
    """Whether Welch's interval lies between -effect and +effect."""
    gap, error, freedom = welch(ours, theirs)
    return np.abs(gap) - special.stdtrit(freedom, tail) * error < effect


def equivalence_p(ours: np.ndarray, theirs: np.ndarray, effect: float, limits: Range) -> np.ndarray:
    """Against a true gap of `effect` or more, either way."""
    return np.maximum(lead_p(ours, theirs, effect, limits), lead_p(theirs, ours, effect, limits))


def lead_p(ours: np.ndarray, theirs: np.ndarray, effect: float, limits: Range) -> np.ndarray:
    """Against our true mean being above theirs by `effect` or more."""
    # A stated range may be undercut, and the added run must be no milder than a real one.
    high = _moments(ours, np.maximum(ours.max(-1), limits[1]))
    low = _moments(theirs, np.minimum(theirs.min(-1), limits[0]))
    spread = np.sqrt(high[1] + low[1]).clip(min=1e-9 * (limits[1] - limits[0]))
    distance = (effect - (high[0] - low[0])) / spread
    shape = 4 / ((high[2] - low[2]) / spread**3).clip(min=LEAST_SKEW) ** 2
    return special.gammaincc(shape, (shape + distance * np.sqrt(shape)).clip(min=0))


def _moments(scores: np.ndarray, added: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean, variance and third central moment of the randomly weighted mean."""
    scores = np.concatenate([scores, added[..., None]], axis=-1)
    count, mean = scores.shape[-1], scores.mean(-1)
    offsets = scores - mean[..., None]
    squares = offsets * offsets
    third = 2 * (squares * offsets).mean(-1) / ((count + 1) * (count + 2))
    return mean, squares.mean(-1) / (count + 1), third
