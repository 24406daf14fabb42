"""Each observed value as an interval of a continuous variable.

The intervals of a column's distinct values divide the line among them. So a rounded value is an
interval of its resolution, a count or a rating lies between its neighbours, and a floor or a
ceiling is a half-line. A missing value would be the whole line, so its row is left out.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from score.estimators.score_gp.columns import standardised

END = 1e15  # stands for infinity, in standard deviations
FENCE = 3.0  # widths of the central 90%, past which a value is pulled in for least squares
WILD_FENCE = 1.0  # likewise, past which it is wild: five standard deviations of a Gaussian
MOST_WILD = 0.03  # of the rows
HEAP_ROOM = 1.0  # mean deviations, for a value that fills every row


@dataclass(frozen=True, eq=False)
class Intervals:
    """The m ``rows`` in which a column was observed, and their intervals from ``low`` to ``high``.

    y (m,): a point for each, with mean 0 and variance 1, for the fits that need points.
    hidden_variance: about how much more the continuous variable varies than those points do.
    """

    rows: np.ndarray | slice
    low: np.ndarray
    high: np.ndarray
    y: np.ndarray
    hidden_variance: float = 0.0


def as_measured(x: np.ndarray) -> Intervals:
    """x (n,) in its own units, standardised. Neighbouring values meet halfway."""
    rows, values, level, count = _levels(x)
    if len(values) <= 2:  # Two values have no units.
        return as_ranked(x)
    # Many equal values in a narrow interval would be a spike that no smooth density can follow.
    middles = (values[1:] + values[:-1]) / 2
    y = pulled_in(values[level])
    needed = HEAP_ROOM * np.abs(y - y.mean()).mean() * (count - 1) / len(y)
    room = np.maximum(needed - np.diff(middles, prepend=-np.inf, append=np.inf), 0)
    y = pulled_in((values + np.cumsum(room) - room / 2)[level])
    return _intervals(rows, middles + np.cumsum(room)[:-1], level, y)


def as_ranked(x: np.ndarray) -> Intervals:
    """x (n,) warped to a standard Gaussian: each value's interval holds its share of the rows."""
    rows, _, level, count = _levels(x)
    cuts = ndtri(np.cumsum(count)[:-1] / len(level))
    density = np.pad(np.exp(-(cuts**2) / 2) / np.sqrt(2 * np.pi), 1)
    means = -np.diff(density) * len(level) / count
    hidden = 1 / means[level].var() - 1 if len(cuts) else 0.0
    return replace(_intervals(rows, cuts, level, means[level]), hidden_variance=hidden)


def log_shares(x: np.ndarray) -> np.ndarray:
    """(m,): for each observed row of x (n,), the log of the share of rows with its value."""
    _, _, level, count = _levels(x)
    return np.log(count / len(level))[level]


def pulled_in(x: np.ndarray) -> np.ndarray:
    """x (m,) with any value far beyond the rest moved to a fence."""
    return x.clip(*_fences(x, FENCE))


def wild_rows(X: np.ndarray) -> np.ndarray:
    """Boolean (n,): the rows that are far out in several columns of X (n, d), if there are few.

    The heavy tail of the noise lets one such row pass. Several would predict each other.
    """
    far = np.zeros(len(X), int)
    for x in X.T:
        low, high = _fences(x[~np.isnan(x)], WILD_FENCE)
        far += (x < low) | (x > high)
    return (far > 1) & (np.mean(far > 1) <= MOST_WILD)


def _fences(x: np.ndarray, widths: float) -> tuple[float, float]:
    # The distinct values count too, or a column of mostly zeros would lose all its others.
    ends = np.array([np.quantile(v, [0.05, 0.95], method="nearest") for v in (x, np.unique(x))])
    low, high = ends.min(), ends.max()
    return low - widths * (high - low), high + widths * (high - low)


def _levels(x: np.ndarray) -> tuple[np.ndarray | slice, np.ndarray, np.ndarray, np.ndarray]:
    """The observed rows, the distinct values, each row's place among those, and their counts."""
    gaps = np.isnan(x)
    rows = np.flatnonzero(~gaps) if gaps.any() else slice(None)
    values, level = np.unique(x[rows], return_inverse=True)
    # Values that differ only by a rounding error are one.
    new = np.diff(values, prepend=-np.inf) > 1e-9 * np.ptp(pulled_in(x[rows]))
    level = (np.cumsum(new) - 1)[level]
    return rows, values[new], level, np.bincount(level)


def _intervals(
    rows: np.ndarray | slice, cuts: np.ndarray, level: np.ndarray, y: np.ndarray
) -> Intervals:
    edges = np.concatenate([[-END], (cuts - y.mean()) / (y.std() or 1), [END]])
    return Intervals(rows, edges[level], edges[level + 1], standardised(y))
