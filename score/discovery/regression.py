"""Regressions among a table's columns, with categories and joint effects, to describe a graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import cast

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from score.core.checks import FEW_VALUES
from score.core.collinearity import standardized
from score.core.graphs import reachable
from score.numerics.additive import AdditiveFit, AdditiveModels
from score.numerics.additive.models import Regression, basis_dimension
from score.numerics.additive.splines import Basis

MIN_ROWS, MAX_ROWS = 20, 3000
MAX_PARENTS = 60
MAX_LEVELS = 200  # of a category that is a cause
SHOWN_LEVELS = 20  # of one that is an effect, or is plotted
# A combination of standardised columns with less variance than this is constant but for rounding.
COLLINEAR_VARIANCE = 1e-4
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
        self.codes, counts = np.unique(codes, return_counts=True)
        self.shares, self.norm = counts / len(codes), np.sqrt(len(codes) / len(counts))
        self.columns, self.penalty = self.at(codes).T, np.ones(len(counts))

    def at(self, codes: np.ndarray) -> np.ndarray:
        return ((codes[:, None] == self.codes) - self.shares) / self.norm


class Regressions:
    """Fits among the columns of a table (n, d), which all vary. NaN marks a gap.

    ``levels`` names the levels of the columns that hold codes. X is at most about MAX_ROWS of the
    rows, and Z is X with the other columns standardised. ``varies`` (d,) marks the columns that
    vary in X, and ``discrete`` (d,) the categories and the columns with few values.

    ``fit`` takes any columns. The other methods need the rows that ``among`` chooses for them.
    """

    def __init__(
        self, table: np.ndarray, levels: Mapping[int, Sequence[str]] | None = None
    ) -> None:
        self._table, self.levels = table, levels or {}
        self.X = table[_sample(table, list(self.levels))]
        counts = np.array([len(np.unique(observed(x))) for x in self.X.T])
        self.varies, self.discrete = counts > 1, counts < FEW_VALUES
        self.discrete[list(self.levels)] = True
        self.Z = self.X.copy()
        for j in {*np.flatnonzero(self.varies).tolist()} - {*self.levels}:
            self.Z[~np.isnan(self.X[:, j]), j] = standardized(observed(self.X[:, j]))
        self.most_parents = min(MAX_PARENTS, len(self.X) // 3)
        self._has_gaps = np.isnan(table).any(axis=0)
        self._many_levels = {
            j for j in self.levels if len(np.unique(observed(table[:, j]))) > MAX_LEVELS
        }
        self._splines = AdditiveModels(self.Z)
        self._fits: dict[tuple[int, tuple[int, ...]], Residuals] = {}

    def among(self, columns: Sequence[int]) -> "Regressions | None":
        """The same fits, on rows where none of ``columns`` has a gap. None if too few are left.

        Of a category with over MAX_LEVELS levels, that many are drawn with their rows. A sample of
        single rows would hold too few of each level to tell its mean from the noise.
        """
        columns = sorted(columns)
        many = [j for j in columns if j in self._many_levels]
        if not (many or self._has_gaps[columns].any()):
            return self
        rows = np.flatnonzero(~np.isnan(self._table[:, columns]).any(axis=1))
        for j in many:
            codes = self._table[rows, j]
            drawn = pd.unique(np.random.default_rng(0).permutation(codes))[:MAX_LEVELS]
            rows = rows[np.isin(codes, drawn)]
        if len(rows) < max(MIN_ROWS, 3 * (len(columns) - 1)):
            return None
        categories = [k for k, j in enumerate(columns) if j in self.levels]
        rows = rows[_sample(self._table[rows[:, None], columns], categories)]
        models = Regressions(self._table[rows], self.levels)
        models.discrete = self.discrete
        return models

    def common_values(self, j: int) -> np.ndarray:
        """The SHOWN_LEVELS values of column j that occur most often, or all of them; sorted."""
        values, counts = np.unique(observed(self.X[:, j]), return_counts=True)
        return np.sort(values[np.argsort(-counts, kind="stable")[:SHOWN_LEVELS]])

    def features(self, j: int) -> np.ndarray:
        """Column j as (n, 1), or a category's indicators as (n, levels)."""
        z = self.Z[:, [j]]
        return (z == np.unique(z)).astype(float) if j in self.levels else z

    def responses(self, j: int) -> np.ndarray:
        """Column j as (1, n), or the indicators of a category's common levels as (levels, n)."""
        z = self.Z[None, :, j]
        return (z == self.common_values(j)[:, None]).astype(float) if j in self.levels else z

    def collinear(self, columns: Sequence[int]) -> dict[int, set[int]]:
        """For each of ``columns``, itself and those that share an exact linear relation with it."""
        groups = {j: {j} for j in columns}
        numbers = np.array([j for j in columns if j not in self.levels], dtype=int)
        Z = self.Z[:, numbers]
        values, vectors = np.linalg.eigh(Z.T @ Z / len(Z))
        relations = vectors[:, values < COLLINEAR_VARIANCE]
        for a, b in numbers[np.argwhere(reachable(abs(relations @ relations.T) > 1e-3))].tolist():
            groups[a].add(b)
        return groups

    def additive(self, y: np.ndarray, parents: Sequence[int]) -> AdditiveFit:
        k = basis_dimension(len(y), len(parents))
        bases = {
            i: Factor(self.Z[:, i]) if i in self.levels else self._splines.basis(i, k)
            for i in parents
        }
        return Regression(y, cast(dict[int, Basis], bases)).fit(list(parents))

    def fit(self, child: int, parents: Sequence[int]) -> Residuals:
        """Regress on any smooth function of the parents, on the rows that ``among`` chooses.

        If those are too few, the parents explain nothing.
        """
        key = child, tuple(sorted(parents))
        if key not in self._fits:
            models = self.among([child, *parents])
            self._fits[key] = models._fit(*key) if models else _centred(observed(self.Z[:, child]))
        return self._fits[key]

    def _fit(self, child: int, parents: Sequence[int]) -> Residuals:
        Y, parents = self.responses(child), [i for i in parents if self.varies[i]]
        if not (parents and self.varies[child]):
            return _centred(Y[0])
        fits, features = [self.additive(y, parents) for y in Y], self._joint_features(parents)
        r, freedom = np.swapaxes([_with_joint_effects(fit, features) for fit in fits], 0, 1)
        total = Y.var(axis=1, ddof=1).sum()
        share = np.sum((r**2).sum(axis=1) / freedom.sum(axis=1)) / total
        additive = sum(fit.rss / fit.df for fit in fits) / total
        return Residuals(r[0] / np.sqrt(freedom[0]), r[0] / freedom[0], max(share, 1e-14), additive)

    def _joint_features(self, parents: Sequence[int]) -> np.ndarray:
        """Φ (n, q): a Matérn kernel's Nyström features, and the products of pairs of parents."""
        blocks = [self.features(i) for i in parents]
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


def _centred(y: np.ndarray) -> Residuals:
    return Residuals(y - y.mean(), y - y.mean(), 1.0, 1.0)


def _sample(X: np.ndarray, categories: list[int]) -> np.ndarray:
    """At most MAX_ROWS random rows, and a few more so that rare values and levels occur."""
    if len(X) <= MAX_ROWS:
        return np.arange(len(X))
    rows = [np.random.default_rng(0).choice(len(X), MAX_ROWS, replace=False)]
    flat = np.flatnonzero(~(np.fmin.reduce(X[rows[0]]) < np.fmax.reduce(X[rows[0]]))).tolist()
    rows += [np.unique(X[:, j], return_index=True)[1][:SHOWN_LEVELS] for j in categories + flat]
    return np.unique(np.concatenate(rows))


def observed(x: np.ndarray) -> np.ndarray:
    """x (n,) without its gaps."""
    return x[~np.isnan(x)]


def evenly_spaced_rows(n: int, most: int) -> np.ndarray:
    """At most ``most`` of n rows, evenly spaced."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(int)
