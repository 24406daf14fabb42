"""How much of the causal order a data set gives away to a simple sorting rule.

Both measures are the share of directed paths along which a statistic rises, a tie counting half
(Reisach et al. 2021, 2023). A pair of nodes counts once for each length of path that joins it.
At 0.5 the statistic says nothing of the order. A graph with no edges gives None.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from score.core.graphs import check_adjacency

_TIE = 1e-9  # relative; standardised variances differ by rounding alone


def varsortability(X: ArrayLike, A: ArrayLike) -> float | None:
    """Sortability of samples (n, d) by marginal variance, against the true graph (d, d)."""
    return _sortability(np.asarray(X, dtype=float).var(axis=0), A)


def r2_sortability(X: ArrayLike, A: ArrayLike) -> float | None:
    """Sortability by the R² of each column's linear regression on all the others."""
    values = np.asarray(X, dtype=float)
    varying = np.ptp(values, axis=0) > 0
    r2 = np.zeros(values.shape[1])
    if varying.sum() > 1:
        eigenvalues, vectors = np.linalg.eigh(np.corrcoef(values[:, varying], rowvar=False))
        # The floor sends an exactly predictable column to R² = 1, where an inverse would fail.
        precision = vectors**2 @ (1 / np.maximum(eigenvalues, 1e-14))
        r2[varying] = 1 - 1 / precision
    return _sortability(r2, A)


def _sortability(statistic: np.ndarray, A: ArrayLike) -> float | None:
    edges = sparse.csr_array(check_adjacency(A, len(statistic), "the true graph").astype(bool))
    paths, rising, total = edges, 0.0, 0
    for _ in range(len(statistic) - 1):
        if not paths.nnz:
            break
        start, end = (statistic[nodes] for nodes in paths.nonzero())
        rising += np.where(np.isclose(start, end, rtol=_TIE, atol=0), 0.5, end > start).sum()
        total += len(start)
        paths = paths @ edges
    return float(rising / total) if total else None
