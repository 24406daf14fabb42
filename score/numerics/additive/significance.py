"""The test that a smooth term is zero (Wood 2013), in logs, since strong terms' p-values underflow.

Naive twins: simulation in tests/numerics/test_additive.py, and quadrature in
tests/estimators/test_edge_scores.py.
"""

from functools import cache

import numpy as np
from scipy.special import betaln, fdtrc, roots_sh_jacobi


def term_log_p(beta: np.ndarray, V: np.ndarray, r: float, df: float) -> float:
    """The log p-value of a Wald test of rank r, which need not be whole.

    beta (q,): the term's coefficients in an orthonormal basis, so that they stand for its fitted
    values. V (q, q): their Bayesian covariance. df: the residual degrees of freedom.
    """
    r = min(max(r, 1.0), len(beta))
    k, v = int(r), r % 1
    variances, U = np.linalg.eigh(V)
    z = (beta @ U / np.sqrt(np.maximum(variances, 1e-300)))[::-1]
    T = z[:k] @ z[:k]
    if v < 1e-9:
        return float(log_f_tail(np.array([T]), k, df)[0])
    T += v * z[k] ** 2
    # The cross term's sign follows the eigenvectors' arbitrary signs, so average over both.
    cross = np.sqrt(2 * v * (1 - v)) * z[k - 1] * z[k]
    return float(np.logaddexp(*log_tail(np.array([T + cross, T - cross]), r, df)) - np.log(2))


def log_tail(t: np.ndarray, r: float, df: float) -> np.ndarray:
    """log P(χ²_(k-1) + a χ²_1 + b χ²_1 > t χ²_df / df), for k = floor(r).

    With v = r - k, the weights a and b are (1 + v ± √(1 - v²)) / 2. In polar coordinates the left
    side is χ²_(k+1) · W, where W = 1 - B + B (a cos²θ + b sin²θ), B is Beta(1, (k - 1) / 2) and θ
    is uniform. So the tail is a mean of F tails, which keeps its relative accuracy far out.
    """
    k, v = int(r), r % 1
    B, weight, cos_2theta = _quadrature(k)
    W = 1 - B + B * (1 + v + np.sqrt(1 - v * v) * cos_2theta) / 2
    logs = log_f_tail(np.maximum(t, 0)[:, None, None] / W, k + 1, df)
    top = logs.max(axis=(1, 2))
    return top + np.log(np.exp(logs - top[:, None, None]).mean(axis=2) @ weight)


def log_f_tail(t: np.ndarray, k: int, df: float) -> np.ndarray:
    """log P(χ²_k > t χ²_df / df), finite however large t is.

    The tail is the incomplete beta function I_x(a, b), with x = df / (df + t), a = df / 2 and
    b = k / 2. Where it would underflow, two terms of its series in df / t give its log.
    """
    p = fdtrc(k, df, t / k)
    far = p < 1e-280
    if not far.any():
        return np.log(p)
    a, b, odds = df / 2, k / 2, df / np.minimum(t[far], 1e300)
    leading = a * np.log(odds) - (a + b - 1) * np.log1p(odds) - np.log(a) - betaln(a, b)
    logs = np.log(np.where(far, 1, p))
    logs[far] = leading + np.log1p((b - 1) / (a + 1) * odds)
    return logs


@cache
def _quadrature(k: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    B, weight = (np.ones(1), np.ones(1)) if k == 1 else roots_sh_jacobi(6, (k - 1) / 2, 1)
    angles = 32 if k == 1 else 6
    return B[:, None], weight / weight.sum(), np.cos(np.pi * (np.arange(angles) + 0.5) / angles)
