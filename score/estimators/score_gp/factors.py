"""C = I + K + Φ Φᵀ, factorised whole, or through few features where the kernel K has a low rank.

Both give C⁻¹ = Sᵀ S for some S (m, n), and log |C|.

Naive twins: the dense formulas in tests/estimators/test_score_gp.py.
"""

from math import factorial

import numpy as np

from score.estimators.score_gp import pairs
from score.numerics import lapack

LEFT_OUT = 0.2  # the trace of K that features may miss. The log-likelihood moves by far less


class Whole:
    """By Cholesky's method: C = L Lᵀ and S = L⁻¹."""

    def __init__(self, C: np.ndarray) -> None:
        lapack.factorise(C)
        self.factor, self.m = C, len(C)
        self.log_determinant = 2 * np.log(C.diagonal(), dtype=float).sum()

    def whiten(self, Y: np.ndarray) -> np.ndarray:
        """S Y for Y (n, q)."""
        return lapack.half_solve(self.factor, Y)

    def back(self, V: np.ndarray) -> np.ndarray:
        """Sᵀ V for V (m, q)."""
        return lapack.half_solve(self.factor, V, transposed=True)

    def inverse_diagonal(self) -> np.ndarray:
        M = np.triu(self.factor).astype(float)
        lapack.half_invert(M)
        return np.einsum("ab,ab->a", M, M)


class LowRank:
    """For C = I + BᵀB with B (r, n). S y stacks a ridge regression's residuals and coefficients."""

    def __init__(self, B: np.ndarray) -> None:
        self.B, self.m, self.V = B, sum(B.shape), lapack.gram(B)
        self.V[np.diag_indices(len(B))] += 1
        lapack.factorise(self.V)
        self.log_determinant = 2 * np.log(self.V.diagonal()).sum()

    def whiten(self, Y: np.ndarray) -> np.ndarray:
        beta = lapack.solve(self.V, self.B @ Y)
        return np.vstack([Y - self.B.T @ beta, beta])

    def back(self, V: np.ndarray) -> np.ndarray:
        E, beta = np.split(V, [self.B.shape[1]])
        return E - self.B.T @ lapack.solve(self.V, self.B @ E - beta)

    def inverse_diagonal(self) -> np.ndarray:
        return 1 - (lapack.half_solve(self.V, self.B) ** 2).sum(axis=0)


def factorised(U: np.ndarray, log_g: float, Phi: np.ndarray) -> Whole | LowRank:
    """For the kernel's scaled coordinates U (k, n), and the additive features Φ (n, p)."""
    most = len(Phi) // 4 - Phi.shape[1]  # past this, the whole matrix is the quicker
    if 1.3 * _likely_rank(U, log_g) < most:
        B = pairs.pivoted_factor(U, log_g, LEFT_OUT, most)
        if len(B) < most:
            return LowRank(np.vstack([B, Phi.T], dtype=float))
    return Whole(pairs.covariance(U, log_g, Phi))


def _likely_rank(U: np.ndarray, log_g: float) -> float:
    """How many of K's eigenvalues would matter, were the coordinates independent Gaussians.

    Each coordinate's fall geometrically, so those
    of the product that stay above a given size fill a simplex.
    """
    v = np.maximum(U.var(axis=1, dtype=float), 1e-9)
    fall = np.log((1 + 2 * v + np.sqrt(1 + 4 * v)) / (2 * v))
    depth = max(log_g + np.log(U.shape[1] / LEFT_OUT), 1)
    fall = fall[fall < depth]
    return np.prod((depth + fall.sum() / 2) / fall) / factorial(len(fall))
