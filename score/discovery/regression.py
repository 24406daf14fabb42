"""Regressions among a table's columns, with categories and joint effects, to describe a graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import cast

import numpy as np
from scipy.spatial.distance import cdist

from score.core.checks import FEW_VALUES
from score.core.collinearity import standardized
from score.numerics.additive import AdditiveFit, AdditiveModels
from score.numerics.additive.models import Regression, basis_dimension
from score.numerics.additive.splines import Basis

MAX_ROWS = 3000
MAX_PARENTS = 60
_LANDMARKS = (30, 80)  # for one parent, and for more
_MAX_PRODUCTS = 120
_RIDGES = np.logspace(-4, 5, 28)


@dataclass(frozen=True, eq=False)
class Residuals:
    """A regression's residuals. A category is regressed as the indicators of its levels.

    values (n,): scaled so that every row has the same variance. held_out (n,): each from a fit
    without its row. Both are of the first level, for a category.
    share: of the variance, unbiased. additive_share: the same with no joint effects.
    """

    values: np.ndarray
    held_out: np.ndarray
    share: float
    additive_share: float


class Factor:
    """A category's term, in place of a spline's basis: a shrunken mean for each level."""

    start = -3.0

    def __init__(self, codes: np.ndarray) -> None:
        self.shares = np.bincount(codes.astype(int)) / len(codes)
        self.norm = np.sqrt(len(codes) / len(self.shares))
        self.columns, self.penalty = self.at(codes).T, np.ones(len(self.shares))

    def at(self, codes: np.ndarray) -> np.ndarray:
        return ((codes[:, None] == np.arange(len(self.shares))) - self.shares) / self.norm


class Regressions:
    """Fits among the columns of X (n, d), which all vary, on at most about MAX_ROWS of its rows.

    ``levels`` names the levels of the columns that hold codes. Z is X with the others standardised.
    ``discrete`` (d,) marks the categories, and the columns with few values.
    """

    def __init__(self, X: np.ndarray, levels: Mapping[int, Sequence[str]] | None = None) -> None:
        self.levels = levels or {}
        self.X = X if len(X) <= MAX_ROWS else X[_sample(X, list(self.levels))]
        self.Z = standardized(self.X)
        self.Z[:, list(self.levels)] = self.X[:, list(self.levels)]
        self.discrete = np.array([len(np.unique(z)) < FEW_VALUES for z in self.Z.T])
        self.discrete[list(self.levels)] = True
        self.most_parents = min(MAX_PARENTS, len(self.X) // 3)
        self._splines = AdditiveModels(self.Z)
        self._factors = {j: Factor(self.Z[:, j]) for j in self.levels}
        self._fits: dict[tuple[int, tuple[int, ...]], Residuals] = {}

    def responses(self, j: int) -> np.ndarray:
        """Column j as (1, n), or a category's indicators as (levels, n)."""
        if j not in self.levels:
            return self.Z[None, :, j]
        return (self.Z[:, j] == np.arange(len(self.levels[j]))[:, None]).astype(float)

    def additive(self, y: np.ndarray, parents: Sequence[int]) -> AdditiveFit:
        k = basis_dimension(len(y), len(parents))
        bases = {i: self._factors.get(i) or self._splines.basis(i, k) for i in parents}
        return Regression(y, cast(dict[int, Basis], bases)).fit(list(parents))

    def fit(self, child: int, parents: Sequence[int]) -> Residuals:
        """Regress on any smooth function of the parents."""
        key = child, tuple(sorted(parents))
        if key not in self._fits:
            self._fits[key] = self._fit(self.responses(child), key[1])
        return self._fits[key]

    def _fit(self, Y: np.ndarray, parents: Sequence[int]) -> Residuals:
        if not parents:
            return Residuals(Y[0] - Y[0].mean(), Y[0] - Y[0].mean(), 1.0, 1.0)
        fits, features = [self.additive(y, parents) for y in Y], self._joint_features(parents)
        r, freedom = np.swapaxes([_with_joint_effects(fit, features) for fit in fits], 0, 1)
        total = Y.var(axis=1, ddof=1).sum()
        share = np.sum((r**2).sum(axis=1) / freedom.sum(axis=1)) / total
        additive = sum(fit.rss / fit.df for fit in fits) / total
        return Residuals(r[0] / np.sqrt(freedom[0]), r[0] / freedom[0], max(share, 1e-14), additive)

    def _joint_features(self, parents: Sequence[int]) -> np.ndarray:
        """Φ (n, q): a Matérn kernel's Nyström features, and the products of pairs of parents."""
        blocks = [self.responses(i).T for i in parents]
        points = np.hstack(blocks)
        landmarks = points[
            evenly_spaced_rows(len(points), min(_LANDMARKS[len(parents) > 1], len(points) // 3))
        ]

        def kernel(rows: np.ndarray) -> np.ndarray:
            distance = cdist(rows, landmarks) / np.sqrt(len(parents))
            return (1 + distance + distance**2 / 3) * np.exp(-distance)

        values, vectors = np.linalg.eigh(kernel(landmarks))
        real = values > 1e-10 * values[-1]
        features = [kernel(points) @ (vectors[:, real] / np.sqrt(values[real]))]
        pairs = list(combinations(blocks, 2))
        if sum(a.shape[1] * b.shape[1] for a, b in pairs) <= _MAX_PRODUCTS:
            for a, b in pairs:
                products = (a[:, :, None] * b[:, None, :]).reshape(len(a), -1)
                features.append(products / (3 * len(parents)))
        Phi = np.hstack(features)
        return Phi - Phi.mean(axis=0)


def _with_joint_effects(fit: AdditiveFit, Phi: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Residuals (n,) and 1 - leverage (n,) once a ridge on Φ is added to the additive model.

    With that model's smoother H held, the ridge's coefficients are (Φᵀ(I - H)Φ + λ)⁻¹ Φᵀ(I - H)y,
    so one eigendecomposition serves every λ. GCV chooses it.
    """
    n, B = len(Phi), np.vstack([basis.columns for basis in fit.bases])
    r, VB = fit.residuals, fit.V @ B
    rest = Phi - VB.T @ (B @ Phi)
    e, U = np.linalg.eigh(Phi.T @ rest)
    W, weights = rest @ U, 1 / (e.clip(0) + _RIDGES[:, None])  # (n, q), and (ridges, q)
    tried = r - (weights * (r @ Phi @ U)) @ W.T
    freedom = 1 - 1 / n - (B * VB).sum(axis=0) - weights @ (W**2).T
    # Counting each degree of freedom 1.4 times stops GCV's occasional overfit.
    spare = (n - 1.4 * (n - freedom.sum(axis=1))).clip(1e-9)
    best = np.argmin((tried**2).sum(axis=1) / spare**2)
    return tried[best], freedom[best].clip(1e-3)


def _sample(X: np.ndarray, categories: list[int]) -> np.ndarray:
    """Random rows, and a few more so that every column varies and every level occurs."""
    rows = [np.random.default_rng(0).choice(len(X), MAX_ROWS, replace=False)]
    flat = np.flatnonzero((X[rows[0]] == X[rows[0][0]]).all(axis=0)).tolist()
    rows += [np.unique(X[:, j], return_index=True)[1][:20] for j in categories + flat]
    return np.unique(np.concatenate(rows))


def evenly_spaced_rows(n: int, most: int) -> np.ndarray:
    """At most ``most`` of n rows, evenly spaced."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(int)
