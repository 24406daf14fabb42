"""DAS's screen (Montagna et al. 2023): candidate parents from the rows of the Hessian of log p.

At a leaf l, the entry (l, j) is zero unless j is a parent: Lemma 1(ii) of Rolland et al. 2022.
Naive twin: ``literal_screen`` in tests/estimators/test_das.py.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import stdtr

from score.core.parallel import thread_map
from score.numerics.stein import Stein

MAX_PARENTS = 20
ALWAYS_KEPT = 5
LEVEL = 0.01


def median_screen(
    blocks: list[np.ndarray], order: np.ndarray, allowed: np.ndarray, eta: float, n_jobs: int = 1
) -> np.ndarray:
    """Boolean (d, d), by the authors' rule: one Hessian of all columns, ranked by its medians."""
    # The Cholesky factors of many blocks would not fit in memory, so they are redone for each leaf.
    shared = [Stein(blocks[0], eta)] if len(blocks) == 1 else []

    def parents(columns: np.ndarray) -> np.ndarray:
        l = columns[-1]
        columns = columns[allowed[columns, l] | (columns == l)]  # rank only the allowed parents
        steins = shared or (Stein(X, eta) for X in blocks)
        H = np.vstack([stein.hessian_row(l)[:, columns] for stein in steins])
        top = np.argsort(-abs(np.median(H, axis=0)))[: MAX_PARENTS + 1]
        passes = exceeds_last(abs(H[:, top]))
        passes[:ALWAYS_KEPT] = True
        return columns[top[passes]]

    return _each_leaf(parents, order, n_jobs) & allowed


def mean_screen(
    blocks: list[np.ndarray], order: np.ndarray, allowed: np.ndarray, eta: float, n_jobs: int = 1
) -> np.ndarray:
    """Boolean (d, d): a new Hessian for each leaf, ranked by mean size, with every rank tested."""

    def parents(columns: np.ndarray) -> np.ndarray:
        l = len(columns) - 1
        if l == 1:  # nothing to compare with: leave the one candidate to the additive model
            return columns[:1]
        size = abs(np.vstack([Stein(X[:, columns], eta).hessian_row(l)[:, :l] for X in blocks]))
        top = np.argsort(-size.mean(axis=0))[: MAX_PARENTS + 1]
        return columns[top[exceeds_last(size[:, top])]]

    return _each_leaf(parents, order, n_jobs) & allowed


SCREENS = {"median": median_screen, "mean": mean_screen}


def exceeds_last(size: np.ndarray) -> np.ndarray:
    """Boolean (m,): the columns of size (n, m) above the last, by a one-sided Welch test."""
    n = len(size)
    mean, error = size.mean(axis=0), size.var(axis=0, ddof=1) / n
    joint = error + error[-1]
    t = (mean - mean[-1]) / np.sqrt(joint)
    df = (n - 1) * joint**2 / (error**2 + error[-1] ** 2)
    return stdtr(df, -t) < LEVEL


def _each_leaf(
    parents: Callable[[np.ndarray], np.ndarray], order: np.ndarray, n_jobs: int
) -> np.ndarray:
    """``parents`` is given the columns that remain, in order, so that the leaf is the last."""
    candidates = np.zeros((len(order), len(order)), bool)
    remaining = [order[:end] for end in range(2, len(order) + 1)]
    for l, found in enumerate(thread_map(parents, remaining, n_jobs, "Hessian rows"), 1):
        candidates[found, order[l]] = True
    return candidates
