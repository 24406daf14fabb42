"""A node's mean as splines of its parents and their products, in time linear in the rows.

Expectation propagation (Minka 2001) fits it to intervals: each row in turn stands as a Gaussian
observation z with a weight w, which for a narrow interval are its value and 1 / σ².

In place of a naive twin, the tests use the likelihood of the true model, in
tests/estimators/test_flex_likelihood.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from score.estimators.score_gp.columns import standardised
from score.estimators.score_gp.flex.features import Columns
from score.estimators.score_gp.flex.interactions import Curvature, Products
from score.estimators.score_gp.flex.noise import Noise, best_noise, scales
from score.estimators.score_gp.flex.ridge import Design, Intercepts, ridge
from score.estimators.score_gp.flex.scale import scale_features

GROWING_ROUNDS = 2  # in which features may be added
MAX_ROUNDS = 6
TOLERANCE = 0.1


@dataclass(frozen=True, eq=False)
class Regression:
    """A fit of ``Columns.effects[target]`` on the m rows where it was observed.

    optimism: by how many nats the noise's value exceeds the evidence.
    mean (m,): the fit, whose held-out twin is in the noise's residuals.
    """

    target: int
    noise: Noise
    optimism: float
    mean: np.ndarray

    @property
    def evidence(self) -> float:
        return self.noise.value - self.optimism


def regress(
    columns: Columns,
    target: int,
    parents: Sequence[int],
    extra: Sequence[np.ndarray] = (),
    scaled: bool = True,
    shaped: bool = True,
    rounds: int = MAX_ROUNDS,
) -> Regression:
    """``columns.effects[target]`` on its parents, and on ``extra`` features (n, q) of them.

    The mean, its interactions and the scale are fitted in turn. The noise is judged on held-out
    predictions, so that a closer fit of the mean cannot pass for a smaller scale.
    """
    y = columns.effects[target]
    rows, m = y.rows, len(y.y)
    groupings = [c for c in parents if columns.grouping[c]]
    finest = max(groupings, key=columns.levels.__getitem__, default=None)
    intercepts = None if finest is None else Intercepts(columns.X[rows, finest])
    lines = [columns.smooth[c][rows, :1] for c in parents if not columns.nominal[c]]
    curves = [
        columns.smooth[c][rows, int(not columns.nominal[c]) :] for c in parents if c != finest
    ]
    design = Design(m, [*lines, *(F for F in curves if F.size), *(F[rows] for F in extra)], 0.1)
    products = Products([columns.low[c][rows] for c in parents])
    curvature = Curvature(lines)
    gaps = [gap for c in parents if (gap := columns.gaps[rows, c]).any()]

    # The first fit is by least squares. Its σ² stays the unit of the weights and of the priors.
    z, w = y.y, np.ones(m)
    fit = ridge(design, z, w, 5, None, intercepts)
    sigma = np.full(m, np.sqrt(fit.sigma2 + y.hidden_variance))
    scale_groups = scale_features(columns, parents if scaled else (), rows)
    for round_ in range(rounds):
        unknown = fit.variance + _unseen_variance(design.F, fit.beta, gaps)
        choices = scales(y, fit.held_out, sigma, unknown, scale_groups(fit.mean))
        r = choices[-1].residuals
        precision = np.maximum(r.inlier, 1e-6) * r.information / r.spread**2
        last, w = w, fit.sigma2 * precision / np.maximum(1 - precision * fit.variance, 1e-9)
        z, sigma, grew = r.mean + r.spread * r.centre / r.information, r.sigma, False
        if round_ < min(GROWING_ROUNDS, rounds - 1):
            E, weight = standardised(r.inlier * r.centre)[:, None], 1 / r.spread
            grew = products.admit(design, E, weight, 0.01)
            grew |= curvature.admit(design, E, weight, 0.01, fit.mean)
        change = np.abs(w - last).sum() / w.sum()
        if round_ == rounds - 1 or not (grew or change > (TOLERANCE if round_ else 0.02)):
            break
        fit = ridge(design, z, w, 3, fit.sigma2, intercepts)
    return Regression(target, best_noise(y, choices, shaped), fit.optimism, fit.mean)


def _unseen_variance(F: np.ndarray, beta: np.ndarray, gaps: Sequence[np.ndarray]) -> np.ndarray:
    """(m,): the variance of the terms that a row's missing parents would have added.

    A gap has no term and no scale of its own. So a parent's gaps cannot predict anything.
    """
    variance = np.zeros(len(F))
    for gap in gaps:
        own = np.ptp(F[gap], axis=0) == 0  # A parent's features are constant where it is missing.
        variance[gap] += np.var(F[:, own] @ beta[own]) / max(1 - gap.mean(), 1e-9)
    return variance
