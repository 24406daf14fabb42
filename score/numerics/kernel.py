"""The Gaussian kernel matrix, built in place in the upper triangle of one (n, n) array.

Naive twins: NumPy's ``exp`` and ``quantile``, and ``literal``, in tests/numerics/test_stein.py.
"""

from math import factorial

import numpy as np

from score.numerics.compiling import compiled
from score.numerics.lapack import gram

SAMPLE = 4000
SERIES = tuple(1 / factorial(k) for k in range(13, -1, -1))


def squared_distances(X: np.ndarray) -> np.ndarray:
    """|x_a - x_b|² for centred X (n, d). Entries below the diagonal are not set."""
    D = gram(X)
    _expand_squares(D, D.diagonal().copy())
    return D


@compiled()
def _expand_squares(D: np.ndarray, norms: np.ndarray) -> None:
    for a in range(len(D)):
        row, others = D[a, a:], norms[a:]
        for b in range(len(row)):
            row[b] = norms[a] + others[b] - 2 * row[b]


def median_distance(D: np.ndarray) -> float:
    """The lower median of all n² distances, the zero diagonal included, from their squares D."""
    n = len(D)
    rank = max(0, ((n * n - 1) // 2 - n) // 2)  # n zeros come first, then each pair twice
    # A sample brackets the median, so that few pairs need sorting. The result is exact.
    a, b = np.sort(np.random.default_rng(0).integers(n, size=(2, SAMPLE)), axis=0)
    low, high = np.sort(D[a, b])[[int(0.47 * SAMPLE), int(0.53 * SAMPLE)]]
    below, pairs = _between(D, low, high)
    if not below <= rank < below + len(pairs):
        below, pairs = _between(D, -np.inf, np.inf)
    median = np.partition(pairs, rank - below)[rank - below]
    if median <= 0:  # most rows are tied, so take the median of the nonzero distances
        _, apart = _between(D, np.finfo(float).tiny, np.inf)
        median = np.median(apart) if apart.size else 1.0
    return float(np.sqrt(median))


@compiled()
def _between(D: np.ndarray, low: float, high: float) -> tuple[int, np.ndarray]:
    """Above the diagonal: the number of entries under low, and the entries from low to high."""
    n = len(D)
    found, count, below = np.empty(n * (n - 1) // 2 + 1), np.uint64(0), 0
    for a in range(n):
        row = D[a, a + 1 :]
        for b in range(len(row)):
            found[count] = value = row[b]  # no branch: it would be mispredicted
            count += np.uint64((low <= value) & (value <= high))
            below += value < low
    return below, found[:count]


@compiled()
def exponentiate(D: np.ndarray, gamma: float) -> None:
    """D ← exp(-gamma D), to 1e-14. Without AVX-512, NumPy's float64 exp is not vectorised."""
    for a in range(len(D)):
        row = D[a, a:]
        for b in range(len(row)):
            x = -min(max(gamma * row[b], 0.0), 100.0)  # the cap avoids slow denormals
            k = np.rint(x * (1 / np.log(2)))
            r, exp_r = x - k * np.log(2), 0.0
            for term in SERIES:
                exp_r = exp_r * r + term
            row[b] = exp_r * np.int64((np.int32(k) + 1023) << 52).view(np.float64)  # times 2^k
