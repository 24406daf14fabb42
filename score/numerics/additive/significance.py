"""The test that a smooth term is zero (Wood 2013)."""

from functools import cache

import numpy as np
from scipy.special import fdtrc, roots_sh_jacobi


def term_p_value(beta: np.ndarray, V: np.ndarray, r: float, df: float) -> float:
    """A Wald test of rank r, which need not be whole.

    beta (q,): the term's coefficients in an orthonormal basis, so that they stand for its fitted
    values. V (q, q): their Bayesian covariance. df: the residual degrees of freedom.
    """
    r = min(max(r, 1.0), len(beta))
    k, v = int(r), r % 1
    variances, U = np.linalg.eigh(V)
    z = (beta @ U / np.sqrt(np.maximum(variances, 1e-300)))[::-1]
    T = z[:k] @ z[:k]
    if v < 1e-9:
        return float(fdtrc(k, df, T / k))
    T += v * z[k] ** 2
    # The cross term's sign follows the eigenvectors' arbitrary signs, so average over both.
    cross = np.sqrt(2 * v * (1 - v)) * z[k - 1] * z[k]
    return float(tail(np.array([T + cross, T - cross]), r, df).mean())


def tail(t: np.ndarray, r: float, df: float) -> np.ndarray:
    """P(χ²_(k-1) + a χ²_1 + b χ²_1 > t χ²_df / df), for k = floor(r).

    With v = r - k, the weights a and b are (1 + v ± √(1 - v²)) / 2. In polar coordinates the left
    side is χ²_(k+1) · W, where W = 1 - B + B (a cos²θ + b sin²θ), B is Beta(1, (k - 1) / 2) and θ
    is uniform. So the tail is a mean of F tails, which keeps its relative accuracy far out.
    """
    k, v = int(r), r % 1
    B, weight, cos_2theta = _quadrature(k)
    W = 1 - B + B * (1 + v + np.sqrt(1 - v * v) * cos_2theta) / 2
    return fdtrc(k + 1, df, np.maximum(t, 0)[:, None, None] / ((k + 1) * W)).mean(axis=2) @ weight


@cache
def _quadrature(k: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    B, weight = (np.ones(1), np.ones(1)) if k == 1 else roots_sh_jacobi(6, (k - 1) / 2, 1)
    angles = 32 if k == 1 else 6
    return B[:, None], weight / weight.sum(), np.cos(np.pi * (np.arange(angles) + 0.5) / angles)
