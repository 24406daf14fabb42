"""Bayesian ridge regression on groups of features, where the data set each group's variance.

Naive twin: the equivalent Gaussian process, in tests/estimators/test_flex_likelihood.py.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.sparse import csr_array
from scipy.special import chdtri

from score.numerics import lapack

VARIANCE_COST = 1.0  # nats for a group's variance, if the group is used
LEVEL = 0.002  # of the score test that lets an optional group in


class Design:
    """Features F (n, p): a constant, then groups. ``a`` holds each group's prior variance."""

    def __init__(self, n: int, groups: Sequence[np.ndarray], a: float) -> None:
        self.F, self.group = np.ones((n, 1)), np.zeros(1, int)
        self.a, self.costs = np.array([1e4]), np.zeros(1)
        self.add(groups, a, 0.0)

    def add(self, groups: Sequence[np.ndarray], a: float, cost: float) -> None:
        """``cost``: nats for having picked each of these groups among others."""
        sizes = [F.shape[1] for F in groups]
        self.F = np.vstack([F.T for F in (self.F, *groups)]).T  # by columns, as the groups are
        self.group = np.append(self.group, len(self.a) + np.repeat(np.arange(len(sizes)), sizes))
        self.group = self.group.astype(int)
        self.a = np.append(self.a, np.full(len(sizes), a))
        self.costs = np.append(self.costs, np.full(len(sizes), VARIANCE_COST + cost))

    def posterior(self, G: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """For the information G (p, p): the covariance, each group's freedom, ½ log |I + A G|."""
        prior = self.a[self.group]
        V = G + np.diag(1 / prior + 1e-13 * G.diagonal())
        lapack.factorise(V)
        occam = np.log(V.diagonal()).sum() + np.log(prior).sum() / 2
        lapack.invert(V)
        return V, np.bincount(self.group, np.maximum(1 - V.diagonal() / prior, 0)), occam

    def adapt(self, squares: np.ndarray, freedom: np.ndarray) -> None:
        """MacKay's update of the variances, from the squared coefficients (p,)."""
        a = np.bincount(self.group, squares) / np.maximum(freedom, 1e-9)
        self.a[1:] = np.clip(a[1:], 1e-7, 1e7)

    def charge(self, squares: np.ndarray, freedom: np.ndarray) -> float:
        """The prior's cost of the coefficients, and of the groups that are used."""
        return (squares / self.a[self.group]).sum() / 2 + self.costs @ np.minimum(freedom, 1)


class Intercepts:
    """A random intercept for each level of a grouping, with prior variance ``a``.

    They are integrated out by sums within the levels, so any number of them takes linear time.
    A row whose code (m,) is NaN has none.
    """

    def __init__(self, codes: np.ndarray) -> None:
        seen = np.flatnonzero(~np.isnan(codes))
        level = np.unique(codes[seen], return_inverse=True)[1]
        shape = level.max(initial=0) + 1, len(codes)
        self.Z, self.a = csr_array((np.ones(len(seen)), (level, seen)), shape), 0.3


@dataclass(frozen=True, eq=False)
class Ridge:
    """z ~ N(F β, σ² / w), with β ~ N(0, σ² a).

    mean (m,): the fit. held_out, variance (m,): each row's prediction from the other rows.
    optimism: by how many nats the held-out log-likelihood exceeds the evidence.
    """

    beta: np.ndarray
    sigma2: float
    mean: np.ndarray
    held_out: np.ndarray
    variance: np.ndarray
    optimism: float


def ridge(
    design: Design,
    z: np.ndarray,
    w: np.ndarray,
    updates: int,
    sigma2: float | None = None,
    intercepts: Intercepts | None = None,
) -> Ridge:
    """Fit z (m,) with weights w (m,), after ``updates`` of the prior variances.

    If ``sigma2`` is None it is estimated.
    """
    m, T = len(z), np.vstack([design.F.T, z]).T
    weighted = T * np.sqrt(w)[:, None]
    whole = G = weighted.T @ weighted
    if intercepts:
        totals, sums = intercepts.Z @ w, intercepts.Z @ (T * w[:, None])
    for left in range(updates, -1, -1):
        if intercepts:
            shrink = 1 / (totals + 1 / intercepts.a)
            G = whole - (sums.T * shrink) @ sums
        V, freedom, occam = design.posterior(G[:-1, :-1])
        beta = V @ G[-1, :-1]
        rss = max(G[-1, -1] - beta @ G[-1, :-1], 1e-10 * G[-1, -1], 1e-12)
        s2 = sigma2 or rss / m
        if left:
            design.adapt(beta**2 / s2, freedom)
        if intercepts:
            u = shrink * (sums[:, -1] - sums[:, :-1] @ beta)
        if left and intercepts:
            intercepts.a = np.clip(u @ u / s2 / (shrink @ totals), 1e-7, 1e7)
    F, mean, v = design.F, design.F @ beta, np.zeros(m)
    if intercepts:
        F = F - intercepts.Z.T @ (shrink[:, None] * sums[:, :-1])
        mean, v = mean + intercepts.Z.T @ u, intercepts.Z.T @ shrink
        occam += np.log1p(intercepts.a * totals).sum() / 2 + VARIANCE_COST
    e, v = z - mean, v + np.einsum("ap,ap->a", F @ V, F)
    rest = np.maximum(1 - w * v, 1e-9)  # One less the leverage.
    held_out = np.log(rest).sum() / 2 - (w * e * e / rest).sum() / (2 * s2)
    # Every model of a node has the constant, so none pays for it.
    costs = design.charge(np.zeros_like(beta), freedom) - np.log1p(design.a[0] * w.sum()) / 2
    optimism = held_out + rss / (2 * s2) + occam + costs
    return Ridge(beta, s2, mean, z - e / rest, s2 * v / rest, optimism)


def explained(F: np.ndarray, E: np.ndarray) -> np.ndarray:
    """(q,): the chi-square of each feature in F (n, q) on the standardised residuals E (n, r).

    Summed over nearly orthogonal features, it is a score test. It only decides what gets fitted.
    """
    return ((F.T @ E) ** 2).sum(axis=1) / np.maximum(np.einsum("aq,aq->q", F, F), 1e-9)


def passes(F: np.ndarray, E: np.ndarray) -> bool:
    """Whether the features F (n, q) explain more of E (n, r) than chance would."""
    return explained(F, E).sum() > critical(F.shape[1] * E.shape[1])


@cache
def critical(df: int) -> float:
    return chdtri(df, LEVEL)
