"""Additive models of one column on others: the engine of all pruning, and of CAM.

In place of a naive twin, the tests use mgcv's frozen p-values, in
tests/estimators/test_reference_cases.py.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from threading import Lock

import numpy as np

from score.core.errors import InputError
from score.numerics.additive import gcv
from score.numerics.additive.significance import term_log_p
from score.numerics.additive.splines import MAX_DIMENSION, Basis, ThinPlate


def basis_dimension(n: int, m: int) -> int:
    """CAM's rule for m terms on n rows, down to straight lines where curves would interpolate."""
    if m > n - 3:
        raise InputError(
            f"{n} rows are too few to test {m} candidate parents at once; set neighbours=true"
        )
    return 2 if 8 * m > 3 * n else min(MAX_DIMENSION, max(3, -(-n // (3 * m))))


@dataclass(frozen=True, eq=False)
class AdditiveFit:
    """y = mean + Σ_k f_k(x_k) + residual. S is the penalty, and V = (G + S)⁻¹."""

    y: np.ndarray
    bases: list[Basis]
    S: np.ndarray
    V: np.ndarray
    beta: np.ndarray
    rss: float
    df: float

    @cached_property
    def blocks(self) -> list[slice]:
        ends = np.cumsum([0, *(len(basis.penalty) for basis in self.bases)])
        return [slice(start, end) for start, end in zip(ends, ends[1:], strict=False)]

    @property
    def residuals(self) -> np.ndarray:
        terms = zip(self.blocks, self.bases, strict=True)
        return self.y - sum(self.beta[block] @ basis.columns for block, basis in terms)

    @property
    def edf(self) -> np.ndarray:
        """Each term's share of tr(F), where F = I - V S."""
        F = 1 - self.V.diagonal() * self.S
        return np.array([F[block].sum() for block in self.blocks])

    @property
    def p_values(self) -> np.ndarray:
        return np.exp(self.log_p_values)

    @property
    def log_p_values(self) -> np.ndarray:
        rank = 1 - self.S * (self.V**2 @ self.S)  # the diagonal of 2F - F²
        scale = self.rss / self.df
        return np.array(
            [
                term_log_p(self.beta[t], scale * self.V[t, t], rank[t].sum(), self.df)
                for t in self.blocks
            ]
        )

    @property
    def effects(self) -> np.ndarray:
        """What dropping each term would add to the penalised RSS, as a share of the RSS."""
        rises = [self.beta[t] @ np.linalg.solve(self.V[t, t], self.beta[t]) for t in self.blocks]
        return np.array(rises) / self.rss

    def curve(self, k: int, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The k-th term at the points x, and its standard errors."""
        B, t = self.bases[k].at(x), self.blocks[k]
        return B @ self.beta[t], np.sqrt(((B @ self.V[t, t]) * B).sum(axis=1) * self.rss / self.df)


class AdditiveModels:
    """Fits among the columns of X (n, d). Each column's basis is built once, and shared."""

    def __init__(self, X: np.ndarray) -> None:
        self.X = np.asfortranarray(X, dtype=float)
        self._splines: dict[int, ThinPlate] = {}
        self._bases: dict[tuple[int, int], Basis] = {}
        self._lock = Lock()

    def basis(self, column: int, k: int) -> Basis:
        with self._lock:
            if (column, k) not in self._bases:
                if column not in self._splines:
                    self._splines[column] = ThinPlate(self.X[:, column])
                self._bases[column, k] = self._splines[column].basis(k)
            return self._bases[column, k]

    def regression(self, child: int, candidates: Iterable[int], terms: int) -> "Regression":
        """What all models of ``child`` on ``terms`` of the candidates have in common."""
        k = basis_dimension(len(self.X), terms)
        return Regression(self.X[:, child], {int(i): self.basis(i, k) for i in candidates})

    def fit(self, child: int, parents: Iterable[int]) -> AdditiveFit:
        parents = list(parents)
        if parents:
            return self.regression(child, parents, len(parents)).fit(parents)
        y, nothing = self.X[:, child] - self.X[:, child].mean(), np.empty(0)
        return AdditiveFit(y, [], nothing, np.empty((0, 0)), nothing, y @ y, len(y) - 1)


class Regression:
    """One response and its candidate terms. A fit needs only blocks of their Gram matrix."""

    def __init__(self, y: np.ndarray, bases: dict[int, Basis]) -> None:
        self.y, self.bases = y - y.mean(), bases
        Z = np.vstack([basis.columns for basis in bases.values()])
        self.G, self.b, self.yy = Z @ Z.T, Z @ self.y, self.y @ self.y
        self.s = np.concatenate([basis.penalty for basis in bases.values()])
        ends = np.cumsum([len(basis.penalty) for basis in bases.values()])
        self.rows = dict(zip(bases, np.split(np.arange(len(Z)), ends[:-1]), strict=True))

    def fit(self, parents: list[int]) -> AdditiveFit:
        blocks = [self.rows[i] for i in parents]
        rows = np.concatenate(blocks)
        term = np.repeat(np.arange(len(parents)), [len(block) for block in blocks])
        rho = np.array([self.bases[i].start for i in parents])
        G = self.G.take(rows, axis=0).take(rows, axis=1)
        solution = gcv.minimise(G, self.b[rows], self.yy, len(self.y), self.s[rows], term, rho)
        return AdditiveFit(self.y, [self.bases[i] for i in parents], *solution)
