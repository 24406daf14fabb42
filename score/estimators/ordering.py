"""Causal orders, most of them found by removing one leaf at a time."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from score.core import memory
from score.core.parallel import blas_threads, thread_map
from score.core.progress import track
from score.numerics.stein import Stein

EXACT_ROWS = 5000
BLOCK_ROWS = 1000
#: Maps one block of rows (n, d) to a value for each column (d,), which is smallest at a leaf.
Criterion = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True)
class SteinBlocks:
    """Decide whether the Stein estimator takes all rows at once, or one block at a time."""

    eta: float
    stein: str

    def split(self, X: np.ndarray) -> tuple[list[np.ndarray], str]:
        """The blocks, and a note that names the estimator."""
        n, d = X.shape
        if self.stein == "exact" or (self.stein == "auto" and n <= EXACT_ROWS):
            size = 12.0 * n * n + 120.0 * n * d
            memory.require(size, f"the exact Stein estimator on {n:,} rows", "set stein=blocks")
            return [X], "exact Stein estimator"
        blocks = row_blocks(X, BLOCK_ROWS)
        return blocks, f"block Stein estimator ({len(blocks)} × {len(blocks[0])} rows)"


def row_blocks(X: np.ndarray, size: int) -> list[np.ndarray]:
    """Split the rows at random into equal blocks of at most ``size``.

    Consecutive rows would be a biased sample, because files are often sorted. The seed is fixed.
    """
    if len(X) <= size:
        return [X]
    rows = np.random.default_rng(0).permutation(len(X))
    return [X[block] for block in np.array_split(rows, -(-len(X) // size))]


def hessian_variance(X: np.ndarray, eta: float) -> np.ndarray:
    """SCORE's criterion: the Hessian's diagonal is constant at a leaf, and only there."""
    return Stein(X, eta).H.var(axis=0, ddof=1)


def r2_order(X: np.ndarray) -> np.ndarray:
    """Columns by increasing R² on all the others, which sorts as 1 / (1 - R²) does."""
    return np.argsort(np.linalg.pinv(np.corrcoef(X.T), rcond=0, hermitian=True).diagonal())


def leaf_order(
    blocks: list[np.ndarray], criterion: Criterion, before: np.ndarray, n_jobs: int = 1
) -> np.ndarray:
    """The order, roots first. The criterion is averaged over the blocks of rows.

    before (d, d): i cannot be a leaf while a j with before[i, j] remains.
    """
    remaining, leaves = list(range(len(before))), []
    # With one block, only BLAS can use the threads. With more, each thread takes whole blocks.
    with blas_threads(n_jobs if len(blocks) == 1 else 1):
        for _ in track(range(len(before) - 1), "ordering"):
            free = np.flatnonzero(~before[np.ix_(remaining, remaining)].any(axis=1))
            leaf = free[0]
            if len(free) > 1:
                values = thread_map(lambda X: criterion(X[:, remaining]), blocks, n_jobs)
                leaf = free[np.mean(values, axis=0)[free].argmin()]
            leaves.append(remaining.pop(leaf))
    return np.array(remaining + leaves[::-1])
