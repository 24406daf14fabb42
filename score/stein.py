"""Stein estimates of the score ∇log p and of its Jacobian, at the samples (Rolland et al. 2022)."""

import numpy as np

from score.cholesky import Cholesky, blocks
from score.errors import InputError


def squared_distances(X: np.ndarray) -> list[np.ndarray]:
    """The lower triangle of |x_a - x_b|² for centred X (n, d), as strips of rows [s:e, :e]."""
    norms, ones = np.einsum("ad,ad->a", X, X), np.ones(len(X))
    left, right = np.column_stack([-2 * X, norms, ones]), np.column_stack([X, ones, norms])
    return [left[s:e] @ right[:e].T for s, e in blocks(len(X))]


def median_distance(strips: list[np.ndarray]) -> float:
    """The lower median of all n² distances, the zero diagonal included, from one triangle."""
    n = strips[-1].shape[1]
    parts = []
    for strip in strips:
        s = strip.shape[1] - len(strip)
        parts += [strip[:, :s].ravel(), strip[:, s:][np.tri(len(strip), k=-1, dtype=bool)]]
    pairs = np.concatenate(parts)
    rank = max(0, ((n * n - 1) // 2 - n) // 2)  # n zeros come first, then each pair twice
    pairs.partition(rank)
    median = pairs[rank]
    if median <= 0:  # most rows are tied: measure the distances that there are
        apart = pairs[pairs > 0]
        median = np.median(apart) if apart.size else 1.0
    return float(np.sqrt(median))


class Stein:
    """The estimator on the rows of X (n, d), with ridge ``eta``.

    G (n, d) is the score. H (n, d) is the diagonal of its Jacobian, the Hessian of log p.
    Expanding (x_a - x_b)² turns every sum over b into a column of K·[1, X, X²].
    """

    def __init__(self, X: np.ndarray, eta: float) -> None:
        n, d = X.shape
        X = X - np.median(X, axis=0)  # beside a mean that an outlier has moved, digits cancel
        strips = squared_distances(X)
        s = median_distance(strips)
        X /= s
        powers = np.column_stack([np.ones(n), X, X**2])
        K, moments = np.empty((n, n)), np.empty_like(powers)
        for strip, (a, b) in zip(strips, blocks(n), strict=True):
            np.clip(strip, 0, 200 * s**2, out=strip)  # rounding below; slow denormals above
            strip *= -0.5 / s**2
            np.exp(strip, out=strip)
            np.fill_diagonal(strip[:, a:], 0)  # b = a adds only rounding to the expanded sums
            K[a:b, :b] = strip
            moments[a:b] = strip @ powers[:b]
            moments[:a] += strip[:, :a].T @ powers[a:b]
        del strips
        # The paper's kernel is K / s, and the factor cancels everywhere but in the ridge.
        self.ridge = eta * s
        np.fill_diagonal(K, 1 + self.ridge)
        try:
            self.factor = Cholesky(K)
        except np.linalg.LinAlgError:
            raise InputError(
                f"the kernel is singular with eta = {eta:g}; standardise the data or raise eta"
            ) from None
        K1, KX, KX2 = moments[:, :1], moments[:, 1 : d + 1], moments[:, d + 1 :]
        g = (KX - X * K1) / s
        h = (X**2 * K1 - 2 * X * KX + KX2 - K1 - 1) / s**2
        self.G, second = np.hsplit(self.factor.solve(np.hstack([g, h])), 2)
        self.H = second - self.G**2
        self.X, self.s, self.K1, self.KX = X, s, K1 + 1, KX + X

    def hessian_row(self, l: int) -> np.ndarray:
        """(n, d): the derivative of the score's l-th entry in each variable."""
        X, x = self.X, self.X[:, [l]]
        h = x * X * self.K1 - x * self.KX - X * self.KX[:, [l]]
        h[:, [l]] -= self.K1
        # The sum K·(x X) needs no product: (K + ridge)⁻¹ K = I - ridge (K + ridge)⁻¹.
        second = x * X + self.factor.solve(h - self.ridge * x * X)
        return second / self.s**2 - self.G[:, [l]] * self.G
