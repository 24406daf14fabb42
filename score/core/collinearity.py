"""Find columns that the others reproduce."""

from collections.abc import Iterator

import numpy as np

from score.core.errors import LEAVE_OUT, InputError, listing
from score.core.limits import MIN_ROWS

# The share of a column's standard deviation that other columns leave unexplained. The first
# bound still catches a copy that was saved with six digits.
COLLINEAR = 1e-5
NEARLY_COLLINEAR = 1e-3


def standardized(values: np.ndarray) -> np.ndarray:
    """Columns that vary, at mean 0 and variance 1, with no overflow at any magnitude.

    A gap stays NaN.
    """
    Z = np.ldexp(values, -np.frexp(np.nanmax(abs(values), axis=0))[1])
    Z -= np.nanmean(Z, axis=0)
    Z /= np.nanstd(Z, axis=0)
    return Z


def check_collinearity(values: np.ndarray, names: list[str], varying: np.ndarray) -> list[str]:
    """Refuse an exact dependence among the ``varying`` columns, and describe a near one.

    Only rows with no gap in those columns count.
    """
    if (gaps := np.isnan(values[:, varying]).any(axis=1)).any():
        values = values[~gaps]
        if len(values) < MIN_ROWS:
            return []
        # In a few of its rows, a column of few values can match another by chance.
        varying = varying & [len(np.unique(x)) > 2 or len(x) > 5 * MIN_ROWS for x in values.T]
    columns = np.flatnonzero(varying & (values != values[0]).any(axis=0))
    if len(columns) < 2:
        return []
    near: list[str] = []
    for share, j, others in _dependences(standardized(values[:, columns])):
        name, rest = names[columns[j]], listing(repr(names[i]) for i in columns[others])
        if share < COLLINEAR:
            relation = "a copy, perhaps rescaled," if len(others) == 1 else "a linear combination"
            raise InputError(
                f"{name!r} is {relation} of {rest}: the columns are exactly collinear; "
                f"leave one of them out {LEAVE_OUT}"
            )
        near = near or [
            f"{name!r} is almost collinear with {rest}; if one was computed from the others, "
            "leave it out"
        ]
    return near


def _dependences(Z: np.ndarray) -> Iterator[tuple[float, int, np.ndarray]]:
    """The closest pair, then the closest combination: (share unexplained, column, the others)."""
    n, d = Z.shape
    C = Z.T @ Z / n
    j, i = divmod(int(abs(np.tril(C, -1)).argmax()), d)
    share = np.sqrt(max(0, 1 - C[j, i] ** 2))
    if i != j and share < NEARLY_COLLINEAR:
        yield share, j, np.array([i])
    if n < d + 5:  # with no rows to spare, the others reproduce any column
        return
    try:
        R = np.linalg.cholesky(C + 1e-14 * np.eye(d)).T
    except np.linalg.LinAlgError:
        R = np.asarray(np.linalg.qr(Z / np.sqrt(n), mode="r"))
    shares = abs(R.diagonal()) * np.sqrt(n / (n - np.arange(d)))
    j = int(np.maximum(shares, COLLINEAR / 2).argmin())  # the first, among exact ones
    if shares[j] < NEARLY_COLLINEAR:
        weights = abs(np.linalg.solve(R[:j, :j], R[:j, j]))
        yield shares[j], j, np.flatnonzero(weights > 1e-3 * weights.max())
