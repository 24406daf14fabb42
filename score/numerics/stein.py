"""Stein estimates of the score ∇log p and of its Jacobian, at the samples (Rolland et al. 2022).

Naive twin: ``literal`` in tests/numerics/test_stein.py.
"""

import numpy as np

from score.core.errors import InputError
from score.numerics import kernel, lapack


class Stein:
    """The estimator on the rows of X (n, d), with ridge ``eta``.

    G (n, d) is the score. H (n, d) is the diagonal of its Jacobian, the Hessian of log p.
    Expanding (x_a - x_b)² turns every sum over b into a column of K·[1, X, X²].
    """

    def __init__(self, X: np.ndarray, eta: float) -> None:
        n, d = X.shape
        # Centre on the median. An outlier moves the mean, and the expansion would then lose digits.
        X = X - np.median(X, axis=0)
        K = kernel.squared_distances(X)
        s = kernel.median_distance(K)
        kernel.exponentiate(K, 0.5 / s**2)
        np.fill_diagonal(K, 0)  # b = a adds only rounding to the expanded sums
        X /= s
        moments = lapack.multiply(K, np.column_stack([np.ones(n), X, X**2]))
        # The paper's kernel is K / s, and the factor cancels everywhere but in the ridge.
        self.ridge = eta * s
        np.fill_diagonal(K, 1 + self.ridge)
        try:
            lapack.factorise(K)
        except np.linalg.LinAlgError:
            raise InputError(
                f"the kernel is singular with eta = {eta:g}; standardise the data or raise eta"
            ) from None
        K1, KX, KX2 = moments[:, :1], moments[:, 1 : d + 1], moments[:, d + 1 :]
        g = (KX - X * K1) / s
        h = (X**2 * K1 - 2 * X * KX + KX2 - K1 - 1) / s**2
        self.G, second = np.hsplit(lapack.solve(K, np.hstack([g, h])), 2)
        self.H = second - self.G**2
        self.X, self.s, self.factor, self.K1, self.KX = X, s, K, K1 + 1, KX + X

    def hessian_row(self, l: int) -> np.ndarray:
        """(n, d): the derivative of the score's l-th entry in each variable."""
        X, x = self.X, self.X[:, [l]]
        h = x * X * self.K1 - x * self.KX - X * self.KX[:, [l]]
        h[:, [l]] -= self.K1
        # The sum K·(x X) needs no product: (K + ridge)⁻¹ K = I - ridge (K + ridge)⁻¹.
        second = x * X + lapack.solve(self.factor, h - self.ridge * x * X)
        return second / self.s**2 - self.G[:, [l]] * self.G
