"""Candidate parents from the Hessian's rows: Lemma 1(ii) of Rolland et al., as developed in DAS."""

import numpy as np
from scipy.special import stdtr

from score.core.parallel import thread_map
from score.numerics.stein import Stein

MOST_PARENTS = 20
LEVEL = 0.01


def stein_candidates(
    blocks: list[np.ndarray], order: np.ndarray, allowed: np.ndarray, eta: float, n_jobs: int = 1
) -> np.ndarray:
    """Boolean (d, d). At a leaf l, the Hessian's entry (l, j) is zero unless j is a parent."""

    def parents(position: int) -> np.ndarray:
        columns = order[: position + 1]
        rows = np.vstack([Stein(X[:, columns], eta).hessian_row(position) for X in blocks])
        return columns[_above_reference(np.abs(rows))]

    candidates = np.zeros_like(allowed)
    positions = range(1, len(order))
    for position, found in enumerate(thread_map(parents, positions, n_jobs, "Hessian rows"), 1):
        candidates[found, order[position]] = True
    return candidates & allowed


def _above_reference(size: np.ndarray) -> np.ndarray:
    """Columns of size (n, m) whose mean exceeds the reference's, by a one-sided Welch test.

    The last column is the leaf's own, and no candidate.
    """
    n = len(size)
    mean, error = size[:, :-1].mean(axis=0), size[:, :-1].var(axis=0, ddof=1) / n
    *top, reference = np.argsort(-mean)[: MOST_PARENTS + 1]
    if not top:  # nothing to compare with: leave the one candidate to the additive model
        return np.array([reference])
    joint = error[top] + error[reference]
    t = (mean[top] - mean[reference]) / np.sqrt(joint)
    df = (n - 1) * joint**2 / (error[top] ** 2 + error[reference] ** 2)
    return np.array(top)[stdtr(df, -t) < LEVEL]
