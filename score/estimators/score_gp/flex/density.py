"""The shape of the noise: a penalised log-spline density, fitted to intervals by EM.

    log p(u) = a u + b u² + Σ_k c_k hat_k(u) - log Z,    where u = 4 asinh(ε / 4).

The knots are quantiles, and the bends between them are penalised. So uniform and exponential noise
need no knot, and skewed, heavy or lumpy noise pays for those that it uses. The density is constant
within small bins, and ends with the sample's range. What lies beyond either end has a free
probability, which only half-lines can use.

Naive twin: a sum over bins for each interval, in tests/estimators/test_flex_likelihood.py.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from score.estimators.score_gp.flex.intervals import END
from score.numerics import lapack
from score.numerics.compiling import compiled

FREEDOM_COST = 1.5  # nats for each degree of freedom in the bends
RANGE_COST = 3.0  # Cutting off the tails gains two nats, whatever the density.
BINS = 5  # between two knots
MAX_KNOTS = 48
MAX_ITERATIONS = 30


@dataclass(frozen=True, eq=False)
class Shape:
    """A fitted density: the ``mass`` (M + 2,) below, between and above the ``edges`` (M + 1,).

    a, b (m,): where each interval starts and ends, counted in those M + 2 bins.
    log_p (m,): its log probability. cost: of the density, in nats.
    """

    edges: np.ndarray
    mass: np.ndarray
    a: np.ndarray
    b: np.ndarray
    log_p: np.ndarray
    cost: float

    def normal_scores(self) -> np.ndarray:
        """(m,): each interval's mean, once the noise is warped to a standard Gaussian."""
        below, bins = np.append(0, self.mass.cumsum()).clip(0, 1), np.arange(len(self.mass) + 1)
        low, high = (np.interp(end, bins, below) for end in (self.a, self.b))
        wide = high - low > 1e-3
        scores = ndtri(((low + high) / 2).clip(1e-9, 1 - 1e-9))
        at_low, at_high = (np.exp(-(ndtri(end[wide]) ** 2) / 2) for end in (low, high))
        scores[wide] = (at_low - at_high) / (np.sqrt(2 * np.pi) * (high - low)[wide])
        return scores


def learn_shape(low: np.ndarray, high: np.ndarray) -> Shape | None:
    """For the intervals (m,) of standardised noise. None if they are too few to show a shape."""
    below, above = low < -END / 1e3, high > END / 1e3
    low, high = 4 * np.arcsinh(low / 4), 4 * np.arcsinh(high / 4)
    first, last = np.where(below, high, low), np.where(above, low, high)
    knots = _knots((first + last) / 2, np.where(below | above, 1.0, high - low))
    if len(knots) < 3:
        return None
    knots[0], knots[-1] = first.min(), last.max()
    K = len(knots)
    edges = np.interp(np.arange((K - 1) * BINS + 1) / BINS, np.arange(K), knots)
    # Positions count bins, and the first and last bins stand for all that lies beyond the range.
    a, b = (np.interp(u, edges, np.arange(1.0, len(edges) + 1)) for u in (low, high))
    a[below], b[above] = 0, len(edges) + 1
    B, S = _basis(knots, edges)
    width = np.diff(edges)

    mass = np.diff(ndtr(edges), prepend=0, append=1) + 1e-4 / len(edges)
    counts, p = np.empty(len(mass)), np.empty(len(a))
    _expected_counts(a, b, mass, counts, p)
    # Start from the histogram. Without the constraint Z = 1, the maximum meets it anyway.
    c = np.append(np.log((counts[1:-1] @ B + 1e-3)[:K] / (width @ B)[:K]), 0)
    strength, last_value = 10.0, -np.inf
    for _ in range(MAX_ITERATIONS):
        fitted = width * np.exp(B @ c)
        V = (B.T * fitted) @ B + strength * S + 1e-7 * np.eye(K + 1)
        lapack.factorise(V)
        lapack.invert(V)
        step = V @ ((counts[1:-1] - fitted) @ B - strength * (S @ c))
        c += step / max(1.0, np.abs(B @ step).max() / 3)
        freedom = K - 2 - strength * np.vdot(V, S)
        strength = min(max(freedom / (c @ S @ c + 1e-12), 0.02), 1e6)
        mass = np.concatenate([counts[:1], width * np.exp(B @ c), counts[-1:]])
        mass /= mass.sum()
        cost = FREEDOM_COST * freedom + RANGE_COST + np.log1p(counts[[0, -1]]).sum() / 2
        value = _expected_counts(a, b, mass, counts, p) - cost
        if abs(value - last_value) < 0.15:
            break
        last_value = value
    return Shape(edges, mass, a, b, np.log(p), cost)


def _knots(u: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Quantiles of the intervals' centres u (m,), denser in both tails.

    None are closer than their intervals can resolve. Otherwise any slight shift of tied values
    would bring more knots, and so buy an edge.
    """
    t = np.linspace(-1, 1, min(MAX_KNOTS, round(len(u) ** 0.45) + 1))
    levels = 0.9 * ndtr(2.5 * t) + 0.05 * (t + 1)
    places = np.rint((levels - levels[0]) / (levels[-1] - levels[0]) * (len(u) - 1)).astype(int)
    first, *others = np.argsort(u)[places].tolist()
    kept = [first]
    for i in others:
        if u[i] - u[kept[-1]] > min(width[i], width[kept[-1]]) / 2 + 1e-6:
            kept.append(i)
    return u[kept]


def _basis(knots: np.ndarray, edges: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The hats and u² at the bins' centres (M, K + 1), and the penalty (K + 1, K + 1)."""
    K, bins = len(knots), np.arange(len(edges) - 1)
    B, share = np.zeros((len(bins), K + 1)), (bins % BINS + 0.5) / BINS
    B[bins, bins // BINS], B[bins, bins // BINS + 1] = 1 - share, share
    B[:, K] = (edges[1:] + edges[:-1]) ** 2 / 4
    # A bend is the change of slope, times about the shorter of its two sides.
    D, k, h = np.zeros((K - 2, K + 1)), np.arange(K - 2), np.diff(knots)
    before = 2 * h[1:] / (h[:-1] + h[1:])
    D[k, k], D[k, k + 1], D[k, k + 2] = before, -2.0, 2 - before
    return B, D.T @ D


@compiled(error_model="numpy")
def _expected_counts(
    a: np.ndarray, b: np.ndarray, mass: np.ndarray, counts: np.ndarray, p: np.ndarray
) -> float:
    """The log-likelihood of the intervals from a to b (m,), which are positions among the bins.

    Fills their probabilities p (m,), and the expected ``counts`` of the bins.
    """
    M, total, product = len(mass), 0.0, 1.0
    below, steps = np.zeros(M + 1), np.zeros(M + 1)
    for k in range(M):
        below[k + 1], counts[k] = below[k] + mass[k], 0.0
    for i in range(len(a)):
        first, last = min(int(a[i]), M - 1), min(int(b[i]), M - 1)
        if first == last:
            p[i] = (b[i] - a[i]) * mass[first] + 1e-30
            counts[first] += 1
        else:
            head, tail = (first + 1 - a[i]) * mass[first], (b[i] - last) * mass[last]
            p[i] = head + tail + (below[last] - below[first + 1]) + 1e-30
            counts[first] += head / p[i]
            counts[last] += tail / p[i]
            if last > first + 1:
                steps[first + 1] += 1 / p[i]
                steps[last] -= 1 / p[i]
        product *= p[i]
        if product < 1e-200:  # One logarithm serves many rows.
            total, product = total + np.log(product), 1.0
    covering = 0.0
    for k in range(M):
        covering += steps[k]
        counts[k] += max(covering, 0.0) * mass[k]
    return total + np.log(product)
