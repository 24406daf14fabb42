"""Find columns in which neighbouring rows are alike, as in a time series.

Sorting by a column makes neighbours alike too, but only as far as that column explains.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.interpolate import BSpline

from score.discovery.preparation.forecasts import without_means
from score.discovery.preparation.runs import run_starts
from score.discovery.preparation.seasons import season

# The mean correlation with this many earlier rows that matters. A slow drift joins columns even
# where it is a small part of each.
MIN_CORRELATIONS = {1: 0.15, 20: 0.04}
LEVEL = 0.001  # over all columns
# In a sorted table: how much better the next rows must predict a row than those LAG away.
LAG = 4
MIN_RATIO = 1.12
SHORT = 20  # rows: too few for a trend of their own
_SPLINE_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Sorting:
    """How a table is sorted, within the runs of rows that it was given in.

    starts (n,): each row's first row among those that tie in the outer keys.
    key: the innermost column that it is sorted by, if that changes on most rows.
    ordered: that column, and the outer keys.
    """

    starts: np.ndarray
    key: int | None
    ordered: list[int]


def find_sorting(X: np.ndarray, starts: np.ndarray) -> Sorting:
    """X (n, d) may have gaps. ``starts`` (n,) gives each row's first row of its run."""
    tied, ordered = np.diff(starts) == 0, []
    rises, falls = X[1:] > X[:-1], X[1:] < X[:-1]
    while tied.sum() >= 10:  # fewer ties than this could be in order by chance
        up, down = rises[tied].sum(axis=0), falls[tied].sum(axis=0)
        steps = (up + down) * ((up == 0) | (down == 0))
        if not steps.any():
            break
        ordered.append(int(steps.argmax()))
        if 2 * steps.max() > tied.sum():
            return Sorting(_starts(tied), ordered[-1], ordered)
        tied &= ~(rises | falls)[:, ordered[-1]]
    return Sorting(_starts(tied), None, ordered)


def serial_columns(
    X: np.ndarray, Z: np.ndarray, sorting: Sorting, factors: Sequence[np.ndarray] = ()
) -> list[int]:
    """The columns of X (n, d) whose rows depend on earlier ones. Z (n, d) has their normal scores.

    factors: the codes (n,) of categories, whose effects are no sign of a series.
    """
    n, d = X.shape
    z = stats.norm.isf(LEVEL / (2 * d))
    starts, columns = sorting.starts, [j for j in range(d) if j not in sorting.ordered]
    if sorting.key is not None:
        t = X[:, sorting.key]
        times, codes = np.unique(t, return_inverse=True)
        if not (factors and len(times) < SHORT):
            even = np.ptp(np.diff(times)) < 0.01 * np.ptp(times) / len(times)
            return [
                j
                for j in columns
                if _beats_far_rows(without_means(X[:, j], factors), t, starts, z)
                or (even and not starts.any() and _has_season(Z[:, j], factors))
            ]
        factors = [*factors, codes]  # a short panel, whose units share their times

    def is_serial(x: np.ndarray) -> bool:
        x = without_means(x, [*factors, starts])
        found = ((autocorrelation(x, starts, lags), r) for lags, r in MIN_CORRELATIONS.items())
        return any(r > max(least, z * error) for (r, error), least in found) or _has_season(x, ())

    return [j for j in columns if is_serial(Z[:, j])]


def autocorrelation(x: np.ndarray, starts: np.ndarray, lags: int) -> tuple[float, float]:
    """The mean correlation of x (n,) with up to ``lags`` earlier rows of its run, and its error."""
    seen, rows = ~np.isnan(x), np.arange(len(x))
    e, sizes = np.nan_to_num(without_means(x, [starts])), np.bincount(starts, seen)
    variance = e @ e / max(1, seen.sum() - np.count_nonzero(sizes))
    first = np.maximum(rows - lags, starts)
    sums, counts = (np.append(0, np.cumsum(v)) for v in (e, seen))
    products, pairs = e * (sums[rows] - sums[first]), seen * (counts[rows] - counts[first])
    if variance < 1e-12 or not pairs.any():
        return 0.0, np.inf
    # Taking out a run's mean leaves any two of its m rows a covariance of -variance / m.
    r = (products.sum() / variance + pairs @ (1 / sizes.clip(1))[starts]) / pairs.sum()
    # Among a few rare values, one pair of neighbours is a large correlation, but no evidence.
    error = max(np.sqrt(pairs.sum()), np.linalg.norm(products) / variance) / pairs.sum()
    return float(r), float(error)


def _starts(tied: np.ndarray) -> np.ndarray:
    return run_starts(np.append(0, np.cumsum(~tied)))


def _has_season(x: np.ndarray, factors: Sequence[np.ndarray]) -> bool:
    x = np.nan_to_num(without_means(x, factors))
    return bool(x.std() > 1e-6) and season(x) is not None


def _beats_far_rows(x: np.ndarray, t: np.ndarray, starts: np.ndarray, z: float) -> bool:
    """Whether the next rows predict x (n,) better than those LAG away, beside the key t (n,).

    Each row is predicted from one on either side, by interpolating along the key.
    """
    kept = np.flatnonzero(~np.isnan(x + t))[:_SPLINE_ROWS]
    x, t, starts = x[kept], t[kept], starts[kept]
    rows = np.arange(LAG, len(x) - LAG)
    rows = rows[starts[rows - LAG] == starts[rows + LAG]]
    if len(rows) < 20:
        return False

    def errors(y: np.ndarray, k: int) -> np.ndarray:
        span = t[rows + k] - t[rows - k]
        w = np.divide(t[rows] - t[rows - k], span, out=np.full(len(rows), 0.5), where=span != 0)
        miss = y[rows] - (1 - w) * y[rows - k] - w * y[rows + k]
        return abs(miss) / np.sqrt(1 + w**2 + (1 - w) ** 2)

    if np.median(errors(x, 1)) < 0.02 * np.median(abs(np.diff(x))):  # a function of the key
        return False
    rest = _detrended(x, t, starts)
    near, far = errors(rest, 1), errors(rest, LAG)
    # A sparse end of the key spoils more far predictions than near ones.
    near, far = (e.clip(max=np.quantile(far, 0.7)) for e in (near, far))
    if far.mean() < 1e-9 * x.std() or not near.any():
        return False
    error = np.std(far / far.mean() - near / near.mean()) / np.sqrt(len(near))
    return bool(np.log(far.mean() / near.mean()) > max(np.log(MIN_RATIO), z * error))


def _detrended(x: np.ndarray, t: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """x less a spline in t, within each run."""
    rest, cuts = x.copy(), 1 + np.flatnonzero(np.diff(starts))
    for block, times in zip(np.split(rest, cuts), np.split(t, cuts), strict=True):
        knots = np.unique(np.quantile(times, np.linspace(0, 1, min(30, 1 + len(times) // 10))))
        if len(knots) > 2:
            B = BSpline.design_matrix(times, np.pad(knots, 3, "edge"), 3).toarray()
            block -= B @ np.linalg.lstsq(B.T @ B, B.T @ block)[0]
    return rest
