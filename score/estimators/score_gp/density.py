"""The shape of the noise: a penalised log-spline density on the range of the sample.

    log p(e) = a e + b e² + Σ_k c_k hat_k(e) - log Z,    for min ≤ e ≤ max.

The knots are quantiles, and the bends between them are penalised. So Gaussian, uniform and
exponential noise need no knot, and skewed, heavy or lumpy noise pays for those that it uses.

Naive twin: numerical integration of the density, in tests/estimators/test_learned_noise.py.
"""

import numpy as np
from scipy.special import ndtr

from score.numerics.compiling import compiled

NODES, NODE_WEIGHTS = np.polynomial.legendre.leggauss(5)
FREEDOM_COST = 1.5  # nats for each degree of freedom in the bends
RANGE_COST = 3.0  # cutting off the tails gains two nats whatever the density
MAX_KNOTS = 48
MAX_ITERATIONS = 30


def shape_gain(e: np.ndarray) -> float:
    """By how many nats a learned density of e (n,) beats the Gaussian, after its costs; or 0."""
    n = len(e)
    e = np.sort((e - e.mean()) / max(e.std(), 1e-150))
    knots = knots_of(e)
    if len(knots) < 3:
        return 0.0
    log_likelihood, freedom, _ = log_spline(e, knots)
    gain = log_likelihood + n * np.log(2 * np.pi * np.e) / 2 - FREEDOM_COST * freedom - RANGE_COST
    return max(gain, 0.0)


def knots_of(e: np.ndarray) -> np.ndarray:
    """Quantiles of the sorted e (n,) from its least to its greatest, denser in both tails."""
    t = np.linspace(-1, 1, min(MAX_KNOTS, round(len(e) ** 0.45) + 1))
    levels = 0.9 * ndtr(2.5 * t) + 0.05 * (t + 1)
    knots = e[np.rint((levels - levels[0]) / (levels[-1] - levels[0]) * (len(e) - 1)).astype(int)]
    return knots[np.append(True, np.diff(knots) > 1e-9)]


@compiled()
def log_spline(e: np.ndarray, knots: np.ndarray) -> tuple[float, float, np.ndarray]:
    """The log-likelihood of sorted e (n,), the bends' degrees of freedom, and the coefficients.

    Those are the values at the K knots, then b. Newton's method fits them, with Z by quadrature,
    while MacKay's rule sets the penalty's weight.
    """
    n, K = len(e), len(knots)
    h = knots[1:] - knots[:-1]
    total, k = np.zeros(K + 1), 0
    for value in e:
        while k < K - 2 and value > knots[k + 1]:
            k += 1
        share = (value - knots[k]) / h[k]
        total[k] += 1 - share
        total[k + 1] += share
        total[K] += value * value
    B, weight = np.zeros(((K - 1) * len(NODES), K + 1)), np.empty((K - 1) * len(NODES))
    for row in range(len(B)):
        k, share = row // len(NODES), (NODES[row % len(NODES)] + 1) / 2
        B[row, k], B[row, k + 1], B[row, K] = 1 - share, share, (knots[k] + share * h[k]) ** 2
        weight[row] = h[k] * NODE_WEIGHTS[row % len(NODES)] / 2
    D = np.zeros((K - 2, K + 1))  # a bend: the change of slope, over about the shorter side
    for k in range(K - 2):
        before = 2 * h[k + 1] / (h[k] + h[k + 1])
        D[k, k], D[k, k + 1], D[k, k + 2] = before, -2.0, 2 - before
    S = D.T @ D

    # Start from the histogram. Without the constraint Z = 1, the maximum meets it anyway.
    c = np.zeros(K + 1)
    c[:K] = np.log(total[:K] / (n * (weight @ B)[:K]))
    strength, freedom, last = 10.0, 0.0, -np.inf
    for _ in range(MAX_ITERATIONS):
        mass = n * weight * np.exp(B @ c)
        H = (B.T * mass) @ B + strength * S
        V = np.linalg.inv(H + 1e-8 * np.eye(K + 1))
        step = V @ (total - mass @ B - strength * (S @ c))
        c += step / max(1.0, np.abs(B @ step).max() / 3)
        freedom = K - 2 - strength * np.sum(V * S)
        strength = min(max(freedom / (c @ S @ c + 1e-12), 0.02), 1e6)
        now = total @ c - n * np.log(weight @ np.exp(B @ c))
        if abs(now - FREEDOM_COST * freedom - last) < 0.03:
            break
        last = now - FREEDOM_COST * freedom
    return now, freedom, c
