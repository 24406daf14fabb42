"""Find pairs that a forbidden arrow has left with no edge, although they are dependent.

A method that orders the variables first may put the forbidden cause first. It then tests neither
arrow: one is forbidden, and the other goes against its order.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from score.core.errors import DataWarning, listing
from score.core.graphs import reachable
from score.core.prior import Constraints

# A pair is dependent if the other variable explains MIN_SHARE of the child's residual variance. It
# must also explain more than a spline would by chance, which is CHANCE_FIT times that variance.
MIN_SHARE = 0.03
CHANCE_FIT = 25.0

#: Gives the residual variance of a column after a regression on some others.
Unexplained = Callable[[int, tuple[int, ...]], float]


class MissingEdgeWarning(DataWarning):
    """``discover`` makes this check for every method, and filters this class to avoid a repeat."""


def missing_edge_warnings(
    X: np.ndarray,
    A: np.ndarray,
    known: Constraints,
    names: Sequence[str],
    unexplained: Unexplained | None = None,
) -> list[str]:
    """A list of at most one warning, for the graph A (d, d) over the columns of X (n, d)."""
    A, n = np.asarray(A) != 0, len(X)
    varies = (X[0] != X).any(axis=0)
    # Where tiers rule an arrow out, the method has had the other one to test.
    blocked = ~(known.allowed | known.before.T | A | A.T | np.eye(len(A), dtype=bool))
    blocked &= varies[:, None] & varies
    if not blocked.any():
        return []
    unexplained, leads = unexplained or _additive(X), reachable(A)
    shares: dict[tuple[int, int], float] = {}
    for i, j in np.argwhere(blocked).tolist():
        # Given its parents, a variable is independent of all but its descendants.
        other, child = (j, i) if leads[j, i] else (i, j)
        parents = tuple(np.flatnonzero(A[:, child]).tolist())
        if (j, i) not in shares and len(parents) < n // 3:
            share = 1 - unexplained(child, (*parents, other)) / unexplained(child, parents)
            if share > max(MIN_SHARE, CHANCE_FIT / (n + CHANCE_FIT)):
                shares[i, j] = share
    if not shares:
        return []
    pairs = sorted(shares, key=shares.__getitem__, reverse=True)
    arrows = listing(f"{names[i]!r} → {names[j]!r}" for i, j in pairs)
    remedy = "a common cause may be missing, or the prior may be wrong"
    for i, j in [(i, j) for i, j in pairs if known.allowed[j, i]][:1]:
        remedy = (
            "forbidding an arrow does not make the method try the other direction; to do that, "
            f"put {names[j]!r} in an earlier tier than {names[i]!r} (--tier), or require the edge"
        )
    return [f"dependent, but left with no edge where {arrows} is forbidden: {remedy}"]


def _additive(X: np.ndarray) -> Unexplained:
    # Imported here, so that importing the base class does not load Numba.
    from score.numerics.additive import AdditiveModels

    models = AdditiveModels(X)

    @cache
    def unexplained(child: int, parents: tuple[int, ...]) -> float:
        fit = models.fit(child, parents)
        return fit.rss / fit.df

    return unexplained
