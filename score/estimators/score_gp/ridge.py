"""Bayesian ridge regression on groups of features, where the data set each group's variance."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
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


@dataclass(frozen=True, eq=False)
class Ridge:
    """y ~ N(F β, σ² / w), with β ~ N(0, σ² a).

    evidence: log p(y) over that of n standard Gaussians, less the groups' costs.
    V (p, p): the covariance of β, in σ².
    """

    beta: np.ndarray
    V: np.ndarray
    evidence: float


def ridge(design: Design, y: np.ndarray, w: np.ndarray, updates: int) -> Ridge:
    """Fit y (n,) with the weights w (n,), after ``updates`` of the design's variances."""
    n, weighted = len(y), design.F * np.sqrt(w)[:, None]
    G, b, yy = weighted.T @ weighted, (w * y) @ design.F, w @ y**2
    for left in range(updates, -1, -1):
        V, freedom, occam = design.posterior(G)
        beta = V @ b
        sigma2 = max(yy - beta @ b, 1e-10 * yy) / n
        if left:
            design.adapt(beta**2 / sigma2, freedom)
    # Every model of a node has the constant, so none pays for it.
    costs = design.charge(np.zeros_like(beta), freedom) - np.log1p(design.a[0] * n) / 2
    return Ridge(beta, V, (np.log(w).sum() - n * np.log(sigma2)) / 2 - occam - costs)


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
