"""NoGAM (Montagna et al. 2023): a leaf's score is a function of its own noise.

Naive twin of both regressions: scikit-learn's ``KernelRidge``, in tests/test_stein.py.
"""

import numpy as np

from score.estimators.score import SCORE
from score.numerics import kernel, lapack
from score.numerics.stein import Stein

FOLDS = 5
GAMMA = 0.1
RIDGE = 0.01


def score_error(X: np.ndarray, eta: float) -> np.ndarray:
    """(d,): the mean squared error of predicting each column's score from its residual."""
    G = Stein(X, eta).G
    errors = np.empty(X.shape[1])
    for j in range(X.shape[1]):
        R = out_of_fold_residuals(np.delete(X, j, axis=1), X[:, j])
        errors[j] = np.mean(out_of_fold_residuals_1d(R, G[:, j]) ** 2)
    return errors


def folds(n: int) -> list[slice]:
    ends = np.linspace(0, n, FOLDS + 1).round().astype(int)
    return [slice(start, end) for start, end in zip(ends, ends[1:], strict=False)]


def out_of_fold_residuals(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Of the kernel ridge regression of y (n,) on X (n, m), with one factor for all folds.

    With V = (K + ridge)⁻¹ = M Mᵀ, the residuals of a held-out fold I are (V_II)⁻¹ (V y)_I.
    """
    M = kernel.squared_distances(X - np.median(X, axis=0))
    kernel.exponentiate(M, GAMMA)
    np.fill_diagonal(M, 1 + RIDGE)
    lapack.factorise(M)
    lapack.half_invert(M)
    residuals = M @ (y @ M)
    for I in folds(len(y)):
        V_II = lapack.gram(M[I, I.start :].copy())
        lapack.factorise(V_II)
        residuals[I] = lapack.solve(V_II, residuals[I])
    return residuals


def out_of_fold_residuals_1d(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The same for one input x (n,), where K = ΦᵀΦ has a low rank to rounding."""
    n = len(x)
    Phi, left = np.empty((0, n)), np.ones(n)
    while left[pivot := left.argmax()] > 1e-12:  # pivoted Cholesky
        row = np.exp(-GAMMA * (x - x[pivot]) ** 2) - Phi[:, pivot] @ Phi
        Phi = np.vstack([Phi, row / np.sqrt(left[pivot])])
        left -= Phi[-1] ** 2
    gram, b = Phi @ Phi.T + RIDGE * np.eye(len(Phi)), Phi @ y
    residuals = np.empty(n)
    for I in folds(n):
        held = Phi[:, I]
        residuals[I] = y[I] - np.linalg.solve(gram - held @ held.T, b - held @ y[I]) @ held
    return residuals


class NoGAM(SCORE):
    """SCORE with a leaf rule that does not assume Gaussian noise. It takes SCORE's parameters.

    Each step regresses every column on the rest, so the ordering costs about d times SCORE's.
    """

    _criterion = staticmethod(score_error)
