"""One form for all tables that differ only in units, signs, codes, or the order of their parts.

The search breaks ties by position, and draws its subsamples by position. On this form, its answer
cannot depend on any of those things.
"""

import numpy as np

from score.estimators.score_gp.columns import standardised

DIGITS = 9  # of a statistic, so that rounding errors decide nothing


def canonical(X: np.ndarray, categorical: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """X (n, d) in its canonical form, and where each column (d,) came from.

    ``categorical`` (d,) marks the columns of level codes. NaN marks a missing cell. The rows come
    out shuffled, so the first m are a random sample.
    """
    X, Z = X.copy(), np.zeros(X.shape)
    seen = ~np.isnan(X)
    for j, rows in enumerate(seen.T):
        _, level, count = np.unique(X[rows, j], return_inverse=True, return_counts=True)
        Z[rows, j] = standardised(1.0 * count[level] if categorical[j] else X[rows, j])
    # Each row gets a weight that none of those changes can alter.
    weight = np.sqrt((Z**2).sum(axis=1) + (~seen).sum(axis=1) + 1)
    keys = np.empty((X.shape[1], 2))
    for j, (z, rows) in enumerate(zip(Z.T, seen.T, strict=True)):
        if categorical[j]:
            level = np.unique(X[rows, j], return_inverse=True)[1]
            totals = np.bincount(level, weight[rows]).round(DIGITS - 3)
            X[rows, j] = np.argsort(np.argsort(-totals, kind="stable"))[level]
        elif np.mean(z * np.abs(z) * weight).round(DIGITS) < 0:
            X[:, j] = -X[:, j]
        keys[j] = np.mean(np.abs(z) * weight), np.mean(z**2 * weight)
    came_from = np.lexsort(keys.round(DIGITS).T[::-1])
    X = X[:, came_from]
    return X[np.lexsort(X.T)[np.random.default_rng(0).permutation(len(X))]], came_from
