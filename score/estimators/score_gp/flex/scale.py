"""The scale of the noise as a function of the parents, learned from the residuals' sizes.

Naive twin: an unpenalised fit, in tests/estimators/test_flex_likelihood.py.
"""

from collections.abc import Callable, Sequence
from itertools import compress

import numpy as np

from score.estimators.score_gp.columns import standardised
from score.estimators.score_gp.flex.features import (
    MOST_QUADRATIC,
    Columns,
    quadratic,
    rank_features,
)
from score.estimators.score_gp.flex.ridge import Design, passes

LARGEST_SIZE = 6.0  # A residual counts as at most this many mean sizes.
STEPS = 6
WIDEST = 4.0  # log σ stays within this of its mean.


def scale_features(
    columns: Columns, parents: Sequence[int], rows: np.ndarray | slice
) -> Callable[[np.ndarray], list[np.ndarray]]:
    """The groups (m, q) for a fitted mean (m,): each parent's own, their products, and the mean's.

    The last is there because noise often grows with the signal.
    """
    groups = [columns.bounded[c][rows] for c in parents]
    if 1 < len(parents) <= MOST_QUADRATIC:
        groups.append(quadratic(np.hstack([F[:, :1] for F in groups])) / 2)

    def at(mean: np.ndarray) -> list[np.ndarray]:
        return [*groups, rank_features(mean)] if len(parents) > 1 and mean.var() > 0.1 else groups

    return at


def learn_scale(size: np.ndarray, groups: Sequence[np.ndarray]) -> tuple[np.ndarray, float] | None:
    """The expected ``size`` (m,) of a residual, and its cost in nats. None if it seems constant.

    It is a regression with a log link, on the groups that pass a score test. Sizes lose little to
    squares under Gaussian noise, and withstand heavy tails.
    """
    if not groups:
        return None
    m, unit = len(size), max(size.mean(), 1e-150)
    u = np.minimum(size / unit, LARGEST_SIZE)
    design, waiting, eta = Design(m, [], 0), list(groups), np.zeros(m)
    for step in range(STEPS):  # This is Fisher scoring, whose weights a log link makes constant.
        if step in (0, STEPS // 2):  # A strong group can hide a weak one.
            standard = standardised(u)[:, None]
            passed = [passes(F, standard) for F in waiting]
            if step == 0 and not any(passed):
                return None
            if any(passed):
                design.add(list(compress(waiting, passed)), 0.03, np.log(len(groups)))
                waiting = [F for F, taken in zip(waiting, passed, strict=True) if not taken]
                G = design.F.T @ design.F
        dispersion = max(u.var(), 0.1)
        V, freedom, occam = design.posterior(G / dispersion)
        beta = V @ ((eta + u - 1) @ design.F) / dispersion
        eta = np.clip(design.F @ beta, beta[0] - WIDEST, beta[0] + WIDEST)
        u = np.minimum(size / unit * np.exp(-eta), LARGEST_SIZE)
        if step < STEPS - 1:
            design.adapt(beta**2, freedom)
    constant = np.log1p(design.a[0] * m / dispersion) / 2  # A constant σ has that factor too.
    return unit * np.exp(eta), occam - constant + design.charge(beta**2, freedom)
