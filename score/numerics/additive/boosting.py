"""CAM's neighbour selection: componentwise L2 boosting with P-splines.

Naive twin: explicit (n, n) smoothers, in tests/numerics/test_additive.py.
"""

import numpy as np
from scipy.linalg import eigh
from scipy.special import expit

from score.core import memory
from score.core.parallel import thread_map

STEPS = 100
RATE = 0.1
INNER_KNOTS = 20
SIZE = INNER_KNOTS + 4
DEGREES_OF_FREEDOM = 4
MAX_NEIGHBOURS = 10
TARGETS_AT_ONCE = 50


def b_splines(x: np.ndarray) -> np.ndarray:
    """(n, SIZE): the cubic B-splines on equally spaced knots over the range of x."""
    position = (x - x.min()) / np.ptp(x) * (INNER_KNOTS + 1)
    first = np.minimum(position.astype(int), INNER_KNOTS)
    t = position - first
    B = np.zeros((len(x), SIZE))
    pieces = (1 - t) ** 3, 4 + 3 * t * t * (t - 2), 4 - 3 * (1 - t) ** 2 * (1 + t), t**3
    for shift, piece in enumerate(pieces):
        B[np.arange(len(x)), first + shift] = piece / 6
    return B


def learner(x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The smoother S on x, as U (SIZE, n) and w (SIZE,) with S = Uᵀ diag(w) U.

    U is scaled so that UᵀU = 2S - S²: smoothing r lowers its sum of squares by |U r|².
    """
    B = b_splines(x)
    D = np.diff(np.eye(SIZE), 2, axis=0)
    gram = B.T @ B
    e, V = eigh(gram, gram + D.T @ D)
    seen = e > 1e-10  # an interval with no data gives a zero eigenvalue
    e = e.clip(1e-10, 1 - 1e-15)
    log_odds = np.where(seen, np.log(e / (1 - e)), -np.inf)
    low, high = -30.0, 30.0
    for _ in range(40):  # bisect on log lambda for tr(2S - S²)
        f = expit(log_odds - (middle := (low + high) / 2))
        low, high = (middle, high) if f @ (2 - f) > DEGREES_OF_FREEDOM else (low, middle)
    return (V * np.sqrt(f * (2 - f) / e)).T @ B.T, 1 / (2 - f)


def pick_counts(X: np.ndarray, allowed: np.ndarray, n_jobs: int = 1) -> np.ndarray:
    """(d, d): how often boosting column j picks column i, among those with allowed[i, j]."""
    n, d = X.shape
    memory.require(8.0 * n * d * (SIZE + 2), "neighbour selection", "use fewer rows or columns")
    U, w = np.empty((d, SIZE, n)), np.empty((d, SIZE))
    for i in range(d):
        U[i], w[i] = learner(X[:, i])

    def boost(targets: np.ndarray) -> np.ndarray:
        R = np.ascontiguousarray((X[:, targets] - X[:, targets].mean(axis=0)).T)
        counts = np.zeros((len(targets), d), int)
        for _ in range(STEPS):
            c = (R @ U.reshape(-1, n).T).reshape(len(targets), d, SIZE)
            gain = np.where(allowed.T[targets], np.einsum("tik,tik->ti", c, c), -1)
            for t, i in enumerate(gain.argmax(axis=1)):
                R[t] -= (RATE * w[i] * c[t, i]) @ U[i]
                counts[t, i] += 1
        return counts

    groups = np.array_split(np.arange(d), -(-d // TARGETS_AT_ONCE))
    return np.vstack(thread_map(boost, groups, n_jobs, "neighbours")).T * allowed


def boosting_neighbours(X: np.ndarray, allowed: np.ndarray, n_jobs: int = 1) -> np.ndarray:
    """Boolean (d, d): [i, j] where i stays a candidate parent of j."""
    counts = pick_counts(X, allowed, n_jobs)
    eleventh = np.sort(counts, axis=0)[-MAX_NEIGHBOURS - 1] if len(counts) > MAX_NEIGHBOURS else 0
    return counts > np.maximum(eleventh, 2)
