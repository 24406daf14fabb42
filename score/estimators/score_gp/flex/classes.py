"""A category as an effect: multinomial logistic regression on its parents.

Naive twin: a direct optimisation, in tests/estimators/test_flex_likelihood.py.
"""

from collections.abc import Sequence

import numpy as np

from score.estimators.score_gp.columns import indicators
from score.estimators.score_gp.flex.features import Columns
from score.estimators.score_gp.flex.interactions import Products
from score.estimators.score_gp.flex.regression import GROWING_ROUNDS
from score.estimators.score_gp.flex.ridge import Design

MAX_SWEEPS = 12
SPLINES = 6  # of a numeric parent


def classify(columns: Columns, node: int, parents: Sequence[int]) -> tuple[float, np.ndarray]:
    """The evidence, and the residuals (m, r) on the m observed rows.

    Newton's method takes one level at a time, against the commonest. The evidence is Laplace's,
    on those blocks of the Hessian.
    """
    rows = columns.effects[node].rows
    Y = indicators(columns.X[rows, node])
    m, counts = len(Y), Y.sum(axis=0)
    Y, counts = Y[:, np.argsort(-counts, kind="stable")], -np.sort(-counts)
    groups = [columns.smooth[c][rows, : None if columns.nominal[c] else SPLINES] for c in parents]
    design = Design(m, groups, 1.0)
    design.a[0] = 10.0
    products = Products([columns.low[c][rows] for c in parents])
    B = np.log(counts / counts[0])[None, :]
    for round_ in range(GROWING_ROUNDS + 1):
        B = np.vstack([B, np.zeros((design.F.shape[1] - len(B), len(counts)))])
        evidence, P = logistic(design, Y, B)
        E = ((Y - P) / np.sqrt(np.maximum(np.mean(P * (1 - P), axis=0), 1e-9)))[:, 1:]
        if round_ == GROWING_ROUNDS or not products.admit(design, E, np.ones(m), 0.1):
            break
    # As in a regression, no model pays for its constants.
    evidence += np.log1p(design.a[0] * counts[1:] * (1 - counts[1:] / m)).sum() / 2
    return evidence, E


def logistic(design: Design, Y: np.ndarray, B: np.ndarray) -> tuple[float, np.ndarray]:
    """Improve B (p, levels) in place. Gives the evidence, and the probabilities (m, levels)."""
    F, last = design.F, -np.inf
    odds = np.exp(np.clip(F @ B, -30, 30))
    for _ in range(MAX_SWEEPS):
        freedom, occam = np.zeros(len(design.a)), 0.0
        for l in range(1, Y.shape[1]):
            p = odds[:, l] / odds.sum(axis=1)
            V, own, cost = design.posterior((F.T * (p * (1 - p))) @ F)
            step = V @ ((Y[:, l] - p) @ F - B[:, l] / design.a[design.group])
            B[:, l] += step / max(1, np.sqrt(np.mean((F @ step) ** 2)) / 2)
            odds[:, l] = np.exp(np.clip(F @ B[:, l], -30, 30))
            freedom, occam = freedom + own, occam + cost
        P, squares = odds / odds.sum(axis=1, keepdims=True), (B**2).sum(axis=1)
        evidence = np.log(P[Y > 0]).sum() - occam - design.charge(squares, freedom)
        if abs(evidence - last) < 0.2:
            break
        last = evidence
        design.adapt(squares, freedom)
    return evidence, P
