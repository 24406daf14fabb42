"""Ways to break the assumptions of an additive noise model, after Montagna et al. 2023."""

from collections import defaultdict
from dataclasses import dataclass, fields
from numbers import Real

import numpy as np

from score.core.errors import InputError
from score.core.options import check_count
from score.simulation.mechanisms import Mechanism, cheap_gaussian_process

# These bounds are beyond any real use, but prevent overflow. The other options' bound is 1.
_UPPER_BOUNDS = {"measurement_error": 1e6, "heteroscedastic": 10, "levels": 1e9}

#: For an edge (j, k), the nodes i whose edge i → k cancels the path i → j → k.
Cancellations = dict[tuple[int, int], list[int]]


@dataclass(frozen=True)
class Violations:
    """The checked options of ``simulate`` that break an assumption. Each is off at 0.

    They get their random streams in this order, so add a new option at the end.
    """

    hidden: float = 0
    measurement_error: float = 0
    heteroscedastic: float = 0
    post_nonlinear: float = 0
    unfaithful: float = 0
    autocorrelation: float = 0
    linear_share: float = 0
    levels: int = 0

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            most = _UPPER_BOUNDS.get(name, 1)
            number = isinstance(value, Real) and not isinstance(value, bool)
            if not (number and 0 <= value <= most):
                raise InputError(f"{name} must be a number from 0 to {most:,.0f}, not {value!r}")
        if self.autocorrelation == 1:
            raise InputError("autocorrelation must be below 1, or the columns are random walks")
        if self.levels:
            check_count("levels", self.levels, least=2)


NAMES = [field.name for field in fields(Violations)]


def hidden_parents(d: int, rho: float, rng: np.random.Generator) -> np.ndarray:
    """Boolean (d, d): [h, j] where hidden root h is a parent of observed node j."""
    B = np.zeros((d, d), bool)
    for j in range(d if rho else 0):
        shared, root = rng.random(j) < rho, rng.integers(d, size=j)  # for the pairs (i, j), i < j
        B[root[shared], j] = B[root[shared], np.flatnonzero(shared)] = True
    return B


def confounded_pairs(B: np.ndarray) -> np.ndarray:
    """Symmetric (d, d), with 1 where two nodes share a parent among the hidden roots B (h, d)."""
    pairs = np.zeros((B.shape[1],) * 2, int)
    for children in B:
        pairs[np.ix_(children, children)] = 1
    np.fill_diagonal(pairs, 0)
    return pairs


def confounding(H: np.ndarray, mechanism: Mechanism, rng: np.random.Generator) -> np.ndarray:
    """The effect (n,) of hidden parents H (n, m), of variance about 1.

    It is a sum, because a joint function of many roots is as good as independent of each of them.
    """
    terms = [z_score(mechanism(h[:, None], rng)) for h in H.T]
    return np.sum(terms, axis=0) / np.sqrt(len(terms))


def noise_scale(P: np.ndarray, h: float, rng: np.random.Generator) -> np.ndarray:
    """exp(h·g(P)) (n,), for a random smooth g of the parents P (n, m) with |g| < 2."""
    # Dividing by √m makes g vary as slowly with many parents as with one.
    g = z_score(cheap_gaussian_process(z_score(P) / np.sqrt(P.shape[1]), rng))
    return np.exp(h * 2 * np.tanh(g / 2))


def warp(x: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A random increasing function of x, with slopes in [1/9, 9], that keeps mean and variance."""
    a, b, c = rng.uniform([2, 1, -1.5], [4, 2, 1.5])
    z = z_score(x)
    return x.mean() + x.std() * z_score(z + a * np.tanh(b * (z - c)))


def cancellations(A: np.ndarray, p: float, rng: np.random.Generator) -> Cancellations:
    """Choose among the triangles i → j → k, i → k of an upper triangular A.

    One is passed over if an earlier choice has altered i → j, or cancels with j → k. It could then
    cancel only by leaving i → k with no effect, or by giving k a parent that A lacks.
    """
    chosen: Cancellations = defaultdict(list)
    cancelling: set[tuple[int, int]] = set()
    for k in range(len(A) if p else 0):
        parents = np.flatnonzero(A[:, k])
        for j in parents[::-1].tolist():
            for i in parents[A[parents, j] == 1].tolist():
                free = (i, j) not in chosen and cancelling.isdisjoint([(i, j), (j, k)])
                if rng.random() < p and free:
                    chosen[j, k].append(i)
                    cancelling.add((i, k))
    return dict(chosen)


def linear_nodes(A: np.ndarray, share: float, rng: np.random.Generator) -> np.ndarray:
    """That share of the nodes that have parents, to the nearest whole number."""
    children = rng.permutation(np.flatnonzero(A.any(axis=0)))
    return children[: int(share * len(children) + 0.5)]


def autoregressive(x: np.ndarray, a: float) -> np.ndarray:
    """y[t] = x[t] + a·y[t - 1]."""
    from scipy.signal import lfilter  # slow to import

    return lfilter([1], [1, -a], x)


def add_measurement_error(X: np.ndarray, gamma: float, rng: np.random.Generator) -> np.ndarray:
    """X (n, d) plus Gaussian noise with gamma times each column's variance."""
    return X + np.sqrt(gamma) * X.std(axis=0) * rng.standard_normal(X.shape)


def discretize(X: np.ndarray, k: int) -> np.ndarray:
    """Each column at the nearest of k equally spaced values, from its least to its greatest."""
    low, step = X.min(axis=0), np.ptp(X, axis=0) / (k - 1)
    return low + step * np.round((X - low) / step)


def z_score(X: np.ndarray) -> np.ndarray:
    """A vector, or each column, at mean 0 and variance 1."""
    return (X - X.mean(axis=0)) / X.std(axis=0)
