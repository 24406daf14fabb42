"""The noise of one node, σ(parents) · ε, learned from the residuals of any model of its mean."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from score.estimators.score_gp.columns import (
    MOST_QUADRATIC,
    Columns,
    quadratic,
    rank_features,
    standardised,
)
from score.estimators.score_gp.density import shape_gain
from score.estimators.score_gp.ridge import Design, passes

# Between near copies both directions fit almost alike, and small misfits would decide. Counting the
# shape at a little under its worth settles those for the direction with the plainer densities.
TRUST = 0.9
ROBUST = 6.0  # a residual counts as at most this many mean sizes
STEPS = 8
WIDEST = 4.0  # log σ stays within this of its mean


@dataclass(frozen=True, eq=False)
class Scale:
    """σ (n,) up to a factor, and what its features cost in nats."""

    sigma: np.ndarray
    cost: float


def scale_features(
    columns: Columns, parents: Sequence[int]
) -> Callable[[np.ndarray], list[np.ndarray]]:
    """The groups for a fitted mean (n,): each parent's own, their products, and the mean's.

    Noise often grows with the mean.
    """
    groups = [columns.bounded[c] for c in parents]
    if 1 < len(parents) <= MOST_QUADRATIC:
        groups.append(quadratic(np.hstack([F[:, :1] for F in groups])) / 2)

    def at(mean: np.ndarray) -> list[np.ndarray]:
        return [*groups, rank_features(mean)] if len(parents) > 1 and mean.var() > 0.1 else groups

    return at


def learn_scale(r: np.ndarray, groups: Sequence[np.ndarray]) -> Scale | None:
    """Regress |r| (n,) on the groups that pass a score test, with a log link; None if none does.

    Sizes lose little to squares under Gaussian noise, and withstand heavy tails.
    """
    if not groups:
        return None
    size = np.abs(r) / max(np.abs(r).mean(), 1e-150)
    u = np.minimum(size, ROBUST)
    design, waiting, eta = Design(len(r), [], 0), list(groups), np.zeros(len(r))
    for step in range(STEPS):  # Fisher scoring: with a log link, the weights are constant
        if step in (0, STEPS // 2):  # a strong group can hide a weak one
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
        u = np.minimum(size * np.exp(-eta), ROBUST)
        if step < STEPS - 1:
            design.adapt(beta**2, freedom)
    constant = np.log1p(design.a[0] * len(r) / dispersion) / 2  # a constant σ has that factor too
    return Scale(np.exp(eta - eta.mean()), occam - constant + design.charge(beta**2, freedom))


def gaussian(r: np.ndarray, sigma: np.ndarray) -> float:
    """The log-likelihood of r (n,) under N(0, c σ²) with the best c, over n standard Gaussians'."""
    return -len(r) * np.log(max(np.mean((r / sigma) ** 2), 1e-12)) / 2 - np.log(sigma).sum()


def noise_gain(r: np.ndarray, scale: Scale | None, shape: bool = True) -> float:
    """The nats by which learned noise beats Gaussian noise of constant variance on r (n,).

    It is the better of a constant scale and ``scale``, each with a learned shape.
    """
    plain = shape_gain(r) if shape else 0.0
    if scale is not None:
        by_scale = gaussian(r, scale.sigma) - gaussian(r, np.ones(len(r))) - scale.cost
        by_shape = shape_gain(r / scale.sigma) if shape else 0.0
        # Chosen at their full worth, or a σ that happens to be large at an outlier would win.
        if by_scale + by_shape > plain:
            return by_scale + TRUST * by_shape
    return TRUST * plain
