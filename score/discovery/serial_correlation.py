"""Find columns in which neighbouring rows are alike, as in a time series."""

import numpy as np
from scipy import stats
from scipy.interpolate import BSpline

MIN_CORRELATION = 0.2  # the correlation of neighbouring ranks that matters
LEVEL = 0.001  # over all columns
# In a sorted table: how much better the next rows must predict a row than those LAG away.
LAG = 4
MIN_RATIO = 1.12
_MAX_ROWS = 20_000


def serial_columns(X: np.ndarray) -> list[int]:
    """The columns of X (n, d) whose rows depend on the row before, the most dependent first.

    Sorting by a column makes neighbours alike too, but not more alike than rows a few apart.
    """
    X = np.ldexp(X[:_MAX_ROWS], -np.frexp(abs(X).max(axis=0))[1])  # so that nothing overflows
    keys, ordered = _sort_keys(X)
    columns = np.flatnonzero(~ordered).tolist()
    z = stats.norm.isf(LEVEL / max(1, len(columns)))
    if keys:
        rest = _detrended(X, X[:, keys])
        columns = [j for j in columns if rest[:, j].std() > 1e-3 * X[:, j].std()]  # skip exact fits
        excess = {j: _sorted_excess(rest[:, j], X[:, keys], z) for j in columns}
    else:
        excess = {j: _excess(X[:, j], z) for j in columns}
    return sorted((j for j in columns if excess[j] > 1), key=excess.__getitem__, reverse=True)


def _sort_keys(X: np.ndarray) -> tuple[list[int], np.ndarray]:
    """The columns that the table is sorted by, outermost first; and (d,) all that are in order."""
    keys: list[int] = []
    ordered = np.zeros(X.shape[1], bool)
    rises, falls = X[1:] > X[:-1], X[1:] < X[:-1]
    while len(rises) >= 10:  # fewer ties than this could be in order by chance
        ordered |= ~(rises.any(axis=0) & falls.any(axis=0))
        steps = (rises | falls).sum(axis=0) * ordered
        if not steps.any():
            break
        keys.append(int(steps.argmax()))
        tied = ~(rises | falls)[:, keys[-1]]
        rises, falls = rises[tied], falls[tied]
    return keys, ordered


def _excess(x: np.ndarray, z: float) -> float:
    """The correlation of neighbouring ranks, as a multiple of its threshold."""
    u = stats.rankdata(x) - (len(x) + 1) / 2
    # Among a few rare values, one pair of neighbours is a large correlation, but no evidence.
    error = max(1 / np.sqrt(len(x)), np.sqrt(np.sum((u[1:] * u[:-1]) ** 2)) / (u @ u))
    return u[1:] @ u[:-1] / (u @ u) / max(MIN_CORRELATION, min(z * error, 0.95))


def _detrended(X: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """X less a spline in the innermost key, within each run of the outer ones."""
    rest = X.copy()
    starts = 1 + np.flatnonzero((keys[1:, :-1] != keys[:-1, :-1]).any(axis=1))
    for block, t in zip(np.split(rest, starts), np.split(keys[:, -1], starts), strict=True):
        knots = np.unique(np.quantile(t, np.linspace(0, 1, min(30, 1 + len(t) // 10))))
        if len(knots) > 2:
            B = BSpline.design_matrix(t, np.pad(knots, 3, "edge"), 3).toarray()
            block -= B @ np.linalg.lstsq(B, block)[0]
    return rest


def _sorted_excess(x: np.ndarray, keys: np.ndarray, z: float) -> float:
    """Predict each row from one on either side, by interpolating along the innermost key.

    Gives the log ratio of the far rows' error to the near rows', as a multiple of its threshold.
    """
    t, rows = keys[:, -1], np.arange(LAG, len(x) - LAG)
    rows = rows[(keys[rows - LAG, :-1] == keys[rows + LAG, :-1]).all(axis=1)]
    if len(rows) < 20:
        return 0.0

    def errors(k: int) -> np.ndarray:
        span = t[rows + k] - t[rows - k]
        w = np.divide(t[rows] - t[rows - k], span, out=np.full(len(rows), 0.5), where=span != 0)
        miss = x[rows] - (1 - w) * x[rows - k] - w * x[rows + k]
        return abs(miss) / np.sqrt(1 + w**2 + (1 - w) ** 2)

    near, far = errors(1), errors(LAG)
    # A step between groups, or a sparse end of the key, spoils more far predictions than near ones.
    steps = (t[rows - LAG] != t[rows + LAG]) & (len(np.unique(t)) < len(t) / (4 * LAG))
    near, far = (e[~steps].clip(max=np.quantile(far, 0.7)) for e in (near, far))
    if not (near.any() and far.any()):
        return 0.0
    error = np.std(far / far.mean() - near / near.mean()) / np.sqrt(len(near))
    return np.log(far.mean() / near.mean()) / max(np.log(MIN_RATIO), z * error)
