"""One-dimensional thin-plate regression splines (Wood 2003), in time linear in n.

Naive twins: the whole cubic matrix and its eigendecomposition, in
tests/numerics/test_additive.py.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse.linalg import LinearOperator, eigsh

MAX_DIMENSION = 10
MAX_KNOTS = 2000
DENSE_KNOTS = 60  # up to here a full eigendecomposition is the quicker


def cubic_sums(x: np.ndarray, knots: np.ndarray, delta: np.ndarray) -> np.ndarray:
    """Σ_b |x_a - knots_b|³ delta_b for x (n,), sorted knots (u,) and delta (u, k); gives (n, k).

    On either side of x the cube is a polynomial, so running sums replace the (n, u) matrix.
    """
    left = np.searchsorted(knots, x)
    total = np.zeros((len(x), delta.shape[1]))
    sums = np.zeros((len(knots) + 1, delta.shape[1]))
    for binomial in (1, -3, 3, -1):  # Horner's rule in x
        np.cumsum(delta, axis=0, out=sums[1:])
        total *= x[:, None]
        total += (binomial * (2 * sums - sums[-1]))[left]
        delta = delta * knots[:, None]
    return total


def leading_eigenpairs(knots: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """The k eigenvalues of |knots_a - knots_b|³ largest in size, and their vectors (u, k)."""
    u = len(knots)
    if u <= DENSE_KNOTS:
        values, vectors = np.linalg.eigh(np.abs(knots[:, None] - knots) ** 3)
    else:
        powers = np.stack([np.ones(u), knots, knots**2, knots**3])
        binomials = powers[::-1] * np.array([[1], [-3], [3], [-1]])

        def product(v: np.ndarray) -> np.ndarray:  # cubic_sums at the knots themselves
            sums = np.cumsum(powers * v, axis=1)
            return np.einsum("pa,pa->a", binomials, 2 * sums - sums[:, -1:])

        start = np.random.default_rng(0).standard_normal(u)
        values, vectors = eigsh(LinearOperator((u, u), product, dtype=float), k, v0=start, tol=1e-9)
    largest = np.argsort(-np.abs(values))[:k]
    return values[largest], vectors[:, largest]


@dataclass(frozen=True, eq=False)
class Basis:
    """A centred spline basis with orthonormal ``columns`` (q, n) and a diagonal ``penalty`` (q,).

    The first column is x itself, and has no penalty.
    """

    columns: np.ndarray
    penalty: np.ndarray
    spline: "ThinPlate"
    mean: np.ndarray
    transform: np.ndarray

    @cached_property
    def start(self) -> float:
        """The log smoothing parameter that leaves the penalised columns 28% of their freedom.

        GCV has several local minima. mgcv starts near this value, so we usually find its minimum.
        """
        if len(self.penalty) == 1:
            return 0.0
        rho = np.linspace(-20, 1, 43)
        freedom = (1 / (1 + np.exp(rho)[:, None] * self.penalty[1:])).mean(axis=1)
        return float(np.interp(-0.28, -freedom, rho))

    def at(self, x: np.ndarray) -> np.ndarray:
        """The basis functions at new points x (t,); gives (t, q)."""
        return (self.spline.raw(x)[:, : len(self.mean)] - self.mean) @ self.transform


class ThinPlate:
    """The splines of one variable. Bases of every dimension share one eigendecomposition."""

    def __init__(self, x: np.ndarray) -> None:
        self.x, self.centre, self.scale = x, x.mean(), x.std() or 1.0
        knots = np.unique((x - self.centre) / self.scale)
        if len(knots) > MAX_KNOTS:
            knots = knots[np.linspace(0, len(knots) - 1, MAX_KNOTS).round().astype(int)]
        self.knots = knots
        D, U = leading_eigenpairs(knots, min(MAX_DIMENSION, len(knots)))
        real = np.abs(D) > 1e-13 * np.abs(D[0])  # smaller eigenvalues are rounding error
        self.D, self.U = D[real], U[:, real]

    def raw(self, x: np.ndarray) -> np.ndarray:
        """x, then each eigenfunction at x, scaled to equal its eigenvector at the knots."""
        z = (np.asarray(x, dtype=float) - self.centre) / self.scale
        return np.column_stack([z, cubic_sums(z, self.knots, self.U / self.D)])

    def basis(self, k: int) -> Basis:
        """The basis of dimension k: k - 1 columns once centred, or fewer if x has few values."""
        k = min(k, len(self.D))
        raw = self.raw(self.x)[:, : k + 1]
        mean = raw.mean(axis=0)
        raw -= mean
        linear = np.eye(k + 1, 1) / (np.linalg.norm(raw[:, 0]) or 1.0)
        transform, penalty = linear, np.zeros(1)
        if k > 2:
            D, U = self.D[:k], self.U[:, :k]
            # delta = U Z c must be orthogonal to {1, x}. Its roughness is cᵀ Zᵀ D Z c.
            T = U.T @ np.column_stack([np.ones(len(U)), self.knots])
            Z = np.linalg.qr(T, mode="complete")[0][:, 2:]
            roughness, V = np.linalg.eigh(Z.T @ (D[:, None] * Z))
            real = roughness > 1e-14 * abs(D[0])
            wiggly = np.zeros((k + 1, real.sum()))
            wiggly[1:] = D[:, None] * Z @ V[:, real] / np.sqrt(roughness[real])
            wiggly -= linear @ ((raw @ linear).T @ (raw @ wiggly))
            # The penalty is now the identity, so the SVD leaves it diagonal.
            _, sigma, Vt = np.linalg.svd(np.linalg.qr(raw @ wiggly, mode="r"))
            real = sigma > 1e-7 * sigma.max(initial=0)
            transform = np.hstack([linear, wiggly @ Vt[real].T / sigma[real]])
            penalty = np.append(0, (sigma[:1] / sigma[real]) ** 2)
        return Basis(transform.T @ raw.T, penalty, self, mean, transform)
