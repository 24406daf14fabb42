"""A table's columns as the learned-noise score sees them: as effects, and as parents."""

import hashlib
from collections.abc import Collection

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import ndtri
from scipy.stats import rankdata

from score.numerics.additive import AdditiveModels

FEW_VALUES = 10
MOST_QUADRATIC = 8  # parents
_LEVELS = (np.arange(400) + 0.5) / 400
_POLYNOMIALS = legvander(2 * _LEVELS - 1, 4)[:, [2, 1, 4, 3]]
_BY_RANK = np.linalg.qr(np.column_stack([ndtri(_LEVELS), _POLYNOMIALS]))[0]
_BY_RANK *= np.array([1, 0.5, 0.3, 0.2, 0.15]) * np.sqrt(len(_LEVELS))


def standardised(X: np.ndarray) -> np.ndarray:
    """Columns at mean 0 and variance 1. A constant one becomes 0."""
    centred = np.where(np.ptp(X, axis=0) > 0, X - X.mean(axis=0), 0)
    return centred / np.maximum(centred.std(axis=0), 1e-300)


def normal_scores(x: np.ndarray) -> np.ndarray:
    """The increasing function of x (n,) that makes it a standard Gaussian."""
    return standardised(ndtri((rankdata(x) - 0.5) / len(x)))


def indicators(codes: np.ndarray) -> np.ndarray:
    """(n, levels) of 0 and 1."""
    return (codes[:, None] == np.unique(codes)).astype(float)


def canonical(X: np.ndarray, categorical: Collection[int]) -> tuple[np.ndarray, np.ndarray]:
    """X (n, d) free of units, signs, codes and column order; and where each column came from.

    Ties in a search, and the lots that spread tied values, then cannot depend on any of those.
    """
    Z, keys = standardised(X), []
    for j, z in enumerate(Z.T):
        _, first, rank = np.unique(z, return_index=True, return_inverse=True)
        if j in categorical:
            Z[:, j] = rank = np.argsort(np.argsort(first))[rank]
        elif rank[np.flatnonzero(rank != rank[0])[0]] < rank[0]:
            Z[:, j], rank = -z, rank.max() - rank
        keys.append(hashlib.sha256(rank.astype("<i8").tobytes()).digest())
    # Columns with the same ranks are told apart by their shapes.
    came_from = np.array(sorted(range(len(keys)), key=lambda j: (keys[j], np.sum(Z[:, j] ** 3))))
    return Z[:, came_from], came_from


def spread(x: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """x (n,) with each tied value spread evenly over a cell, and each row's cell width (n,).

    A learned density would be rewarded without bound for ties. A rounded value's cell is its
    resolution. A heap, such as the zeros of a mostly zero column, is given room in proportion.
    """
    values, level, count = np.unique(x, return_inverse=True, return_counts=True)
    if len(values) == 1:
        return rng.random(len(x)), np.ones(len(x))
    gaps = np.diff(values)
    left, right = np.append(gaps[0], gaps), np.append(gaps, gaps[-1])
    resolution = np.minimum((left + right) / 2, 2 * np.minimum(left, right))
    heap = np.where(count > 1, count / len(x) * np.abs(x - x.mean()).mean(), 0)
    room = np.maximum(heap - resolution, 0)
    place = np.empty(len(x))
    place[np.lexsort([rng.random(len(x)), level])] = np.arange(len(x))
    within = (place - (np.cumsum(count) - count)[level] + 0.5) / count[level] - 0.5
    width = (resolution + room)[level]
    return (values + np.cumsum(room) - room / 2)[level] + within * width, width


def rank_features(x: np.ndarray) -> np.ndarray:
    """(n, 5) centred, bounded functions of x's rank: its normal score, and four polynomials."""
    ranked = np.sort(x)
    cuts = ranked[(np.arange(1, len(_LEVELS)) * len(x)) // len(_LEVELS)]
    order = np.argsort(x)  # searching in order is several times quicker
    place = np.empty(len(x), int)
    place[order] = (np.searchsorted(cuts, ranked) + np.searchsorted(cuts, ranked, "right")) // 2
    F = _BY_RANK.T.take(place, axis=1).T  # by columns, which makes sums over the rows quick
    return F - F.mean(axis=0)


def quadratic(X: np.ndarray) -> np.ndarray:
    """All products of two columns of X (n, k), once whitened.

    Among correlated parents it is often a small difference that matters, which no pair shows.
    """
    values, vectors = np.linalg.eigh(X.T @ X / len(X))
    Z = np.clip(vectors / np.sqrt(np.maximum(values, 1e-6)) @ vectors.T @ X.T, -5, 5)
    return standardised(np.vstack([z * Z[i:] for i, z in enumerate(Z)]).T)


class Columns:
    """The columns of X (n, d). Each list has an entry a column.

    y (n, 2 d): as effects, with ties spread, and standardised; then the normal scores of those.
    classes: (n, levels) indicators for a category or a column of few values, else None.
    cells (d,): for those, Σ log width of the cells in y, which turns probabilities into densities.
    discrete (d,): categories and two-valued columns, which are only ever modelled as classes.
    heaped (d,): columns of many values, one of which fills over half of the rows.
    smooth, low, bounded: (n, q) features for a mean, for products, and for a scale. Their sizes
    are their prior standard deviations.
    """

    def __init__(self, X: np.ndarray, categorical: Collection[int]) -> None:
        self.n, self.d = _, d = X.shape
        self.y, self.cells = np.empty((self.n, 2 * d), order="F"), np.zeros(d)
        self.discrete, self.heaped = np.zeros((2, d), bool)
        self.classes: list[np.ndarray | None] = []
        self.smooth: list[np.ndarray] = []
        self.low: list[np.ndarray] = []
        self.bounded: list[np.ndarray] = []
        for j, x in enumerate(standardised(X).T):
            y, width = spread(x, np.random.default_rng(j))
            self.y[:, j], self.cells[j] = standardised(y), np.log(width / y.std()).sum()
            self.y[:, d + j] = normal_scores(y)
            distinct = len(counts := np.unique(x, return_counts=True)[1])
            # A column can be constant in a subsample. It is then noise, and has no features.
            self.discrete[j] = distinct == 2 or (j in categorical and distinct > 1)
            classes = indicators(x) if self.discrete[j] or 1 < distinct <= FEW_VALUES else None
            self.classes.append(classes)
            self.heaped[j] = classes is None and distinct > 1 and 2 * counts.max() > self.n
            if classes is not None and self.discrete[j]:
                smooth = low = bounded = x[:, None] if distinct == 2 else classes - classes.mean(0)
            else:
                smooth, bounded = _splines(x), rank_features(x)
                low = standardised(smooth[:, :2]) * [1, 0.5]
            self.smooth.append(smooth)
            self.low.append(low)
            self.bounded.append(bounded)


def _splines(x: np.ndarray) -> np.ndarray:
    """x, then splines of a blend of x and its rank, which resolve both a skewed bulk and a tail."""
    blend = x + standardised(rankdata(x))
    basis = AdditiveModels(blend[:, None]).basis(0, 10)
    F = basis.columns.T * np.sqrt(len(x) / np.maximum(basis.penalty, 1))
    F -= np.outer(x, x @ F) / len(x)
    return np.asfortranarray(np.column_stack([x, F[:, 1:], F[:, 0]]))
