"""A table's columns as effects, which are intervals, and as causes, which are features."""

from collections.abc import Callable

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import ndtri
from scipy.stats import rankdata

from score.core.checks import FEW_VALUES
from score.core.columns import MAX_LEVELS
from score.estimators.score_gp.columns import standardised
from score.estimators.score_gp.flex.intervals import as_measured, as_ranked, pulled_in
from score.numerics.additive import AdditiveModels

MOST_QUADRATIC = 8  # parents
MOST_INDICATORS = 60
LEAST_CENSORED = 0.05  # the share of rows at a column's end that makes it a floor or a ceiling
_LEVELS = (np.arange(400) + 0.5) / 400
_POLYNOMIALS = legvander(2 * _LEVELS - 1, 4)[:, [2, 1, 4, 3]]
_BY_RANK = np.linalg.qr(np.column_stack([ndtri(_LEVELS), _POLYNOMIALS]))[0]
_BY_RANK *= np.array([1, 0.5, 0.3, 0.2, 0.15]) * np.sqrt(len(_LEVELS))


class Columns:
    """The columns of X (n, d), where ``categorical`` (d,) marks level codes and NaN a gap.

    effects (2 d): each column's intervals as measured, and then each one's as ranked.
    points (n, 2 d): their points, with 0 in the gaps.
    gaps (n, d): the missing cells. inexact (n, d): those, and the cells at a floor or a ceiling.
    levels (d,): the number of distinct values. continuous (d,): those with many, and no censoring.
    nominal (d,): the categories of three levels or more. grouping (d,): those with very many.
    smooth, low, bounded: for each column, (n, q) features for a mean, for products, and for a
    scale. They are centred, 0 in the gaps, and as large as their prior standard deviations.
    """

    def __init__(self, X: np.ndarray, categorical: np.ndarray) -> None:
        # A column that has no value in a subsample counts as constant.
        self.X = X = np.where(np.isnan(X).all(axis=0), 0, X)
        self.gaps = np.isnan(X)
        self.n, self.d = X.shape
        self.effects = [form(x) for form in (as_measured, as_ranked) for x in X.T]
        self.points = np.zeros((self.n, 2 * self.d), order="F")
        for point, effect in zip(self.points.T, self.effects, strict=True):
            point[effect.rows] = effect.y
        self.levels = np.array([len(np.unique(effect.low)) for effect in self.effects[: self.d]])
        self.nominal = categorical & (self.levels > 2)
        self.grouping = self.nominal & (self.levels > MAX_LEVELS)
        continuous = ~self.nominal & (self.levels > FEW_VALUES)
        ends = [end(X, axis=0) == X for end in (np.nanmin, np.nanmax)]
        shares = np.mean(ends, axis=1, keepdims=True)
        self.continuous = continuous & (shares <= LEAST_CENSORED).all(axis=(0, 1))
        censored = np.any(ends & (shares > LEAST_CENSORED), axis=0)
        self.inexact = self.gaps | censored & continuous
        self.smooth: list[np.ndarray] = []
        self.low: list[np.ndarray] = []
        self.bounded: list[np.ndarray] = []
        for x, nominal, levels in zip(X.T, self.nominal, self.levels, strict=True):
            if nominal or levels <= 2:
                smooth = low = bounded = _filled(_indicators if nominal else _line, x)
            else:
                smooth, bounded = _filled(_splines, x), _filled(rank_features, x)
                low = standardised(smooth[:, :2]) * [1, 0.5]
            self.smooth.append(smooth)
            self.low.append(low)
            self.bounded.append(bounded)

    def inputs(self) -> np.ndarray:
        """(n, d) with no gaps: each number's line, and each category's codes, with -1 for a gap."""
        lines = np.hstack([F[:, :1] for F in self.smooth])
        return np.where(self.nominal, np.nan_to_num(self.X, nan=-1), lines)


def rank_features(x: np.ndarray) -> np.ndarray:
    """(n, 5) centred, bounded functions of x's rank: its normal score, and four polynomials."""
    order = np.argsort(x)  # Searching in order is several times quicker.
    ranked = x[order]
    cuts = ranked[(np.arange(1, len(_LEVELS)) * len(x)) // len(_LEVELS)]
    place = np.empty(len(x), int)
    place[order] = (np.searchsorted(cuts, ranked) + np.searchsorted(cuts, ranked, "right")) // 2
    F = _BY_RANK.T.take(place, axis=1).T  # Stored by columns, so that sums over rows are quick.
    return F - F.mean(axis=0)


def quadratic(X: np.ndarray) -> np.ndarray:
    """All products of two columns of X (n, k), once whitened.

    Among correlated parents it is often a small difference that matters, which no pair shows.
    """
    values, vectors = np.linalg.eigh(X.T @ X / len(X))
    Z = np.clip(vectors / np.sqrt(np.maximum(values, 1e-6)) @ vectors.T @ X.T, -5, 5)
    return standardised(np.vstack([z * Z[i:] for i, z in enumerate(Z)]).T)


def _filled(features: Callable[[np.ndarray], np.ndarray], x: np.ndarray) -> np.ndarray:
    seen = ~np.isnan(x)
    observed = features(x[seen])
    F = np.zeros((len(x), observed.shape[1]), order="F")
    F[seen] = observed
    return F


def _line(x: np.ndarray) -> np.ndarray:
    return standardised(x)[:, None]


def _indicators(codes: np.ndarray) -> np.ndarray:
    """The centred indicators of the commonest levels."""
    levels, count = np.unique(codes, return_counts=True)
    F = codes[:, None] == levels[np.argsort(-count, kind="stable")[:MOST_INDICATORS]]
    return F - F.mean(axis=0)


def _splines(x: np.ndarray) -> np.ndarray:
    """x, then splines of a blend of x and its rank, which resolve both a skewed bulk and a tail."""
    x = standardised(pulled_in(x))
    basis = AdditiveModels((x + standardised(rankdata(x)))[:, None]).basis(0, 10)
    F = basis.columns.T * np.sqrt(len(x) / np.maximum(basis.penalty, 1))
    F -= np.outer(x, x @ F) / len(x)
    return np.column_stack([x, F[:, 1:], F[:, 0]])
