"""The probability of each interval under Gaussian noise with a small heavy-tailed part.

The heavy part is a Cauchy that expects one row in n, so that no single row can cost or gain much.

Naive twin: numerical integration, in tests/estimators/test_flex_likelihood.py.
"""

from dataclasses import dataclass
from math import atan2, erfc, exp, log, pi, sqrt

import numpy as np

from score.estimators.score_gp.flex.intervals import Intervals
from score.numerics.compiling import compiled

NARROW = 0.1  # An interval of fewer standard deviations counts as density times width.
MAX_STEPS = 8


@dataclass(frozen=True, eq=False)
class Residuals:
    """Intervals seen from a prediction N(mean, spread²). Each array is (m,).

    sigma: the noise's part of the spread.
    log_p: the log probability of the interval.
    centre, size: the expectations of ε and of |ε| within it, in units of the spread.
    information: the share of an exact value's information about the mean that it holds.
    inlier: the probability that it came from the Gaussian part.
    """

    mean: np.ndarray
    sigma: np.ndarray
    spread: np.ndarray
    log_p: np.ndarray
    centre: np.ndarray
    size: np.ndarray
    information: np.ndarray
    inlier: np.ndarray


def residuals(y: Intervals, mean: np.ndarray, sigma: np.ndarray, extra: np.ndarray) -> Residuals:
    """For spread² = (c · sigma)² + extra, with the best common factor c. All are (m,)."""
    out = np.empty((6, len(mean)))
    c = _fit_factor(y.low - mean, y.high - mean, sigma, extra, out)
    return Residuals(mean, c * sigma, *out)


@compiled(error_model="numpy")
def _fit_factor(
    low: np.ndarray, high: np.ndarray, sigma: np.ndarray, extra: np.ndarray, out: np.ndarray
) -> float:
    """Find c by EM, with steps lengthened for what wide intervals hide. Fills ``out`` (6, m)."""
    m, c = len(low), 1.0
    for left in range(MAX_STEPS - 1, -1, -1):
        count = squares = known = 1e-9
        for i in range(m):
            variance = (c * sigma[i]) ** 2
            spread = sqrt(variance + extra[i])
            a, b = low[i] / spread, high[i] / spread
            if b - a < NARROW:
                centre = (a + b) / 2
                size, square, information = abs(centre), centre * centre, 1.0
                p = exp(-square / 2) / sqrt(2 * pi) * (b - a)
                heavy = (b - a) / (pi * (1 + square))
            else:
                sign = 1.0
                if a + b < 0:  # Upper tails are the accurate ones.
                    a, b, sign = -b, -a, -1.0
                p = (erfc(a / sqrt(2)) - erfc(b / sqrt(2))) / 2
                heavy = atan2(b - a, 1 + a * b) / pi
                if a < 20:
                    at_a, at_b = exp(-a * a / 2) / sqrt(2 * pi), exp(-b * b / 2) / sqrt(2 * pi)
                    centre, square = (at_a - at_b) / p, 1 + (a * at_a - b * at_b) / p
                    size = centre if a > 0 else (sqrt(2 / pi) - at_a - at_b) / p
                    information = min(max(1 - square + centre * centre, 1e-6), 1.0)
                else:
                    centre, size, square, information = a, a, a * a, 1.0
                centre *= sign
            total = p + (heavy - p) / (m + 1) + 1e-300
            inlier = p * m / (m + 1) / total
            out[0, i], out[1, i], out[2, i] = spread, log(total), centre
            out[3, i], out[4, i], out[5, i] = size, information, inlier
            share = variance / (spread * spread)
            count += inlier * share
            squares += inlier * share * square
            known += inlier * (share * information) ** 2
        step = min(max(log(squares / count) / 2 * min(count / known, 4.0), -2.0), 2.0)
        if left == 0 or known * step * step < 0.05:
            break
        c *= exp(step)
    return c
