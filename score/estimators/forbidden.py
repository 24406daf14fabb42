"""Find pairs that a forbidden arrow has left with no edge, although they are dependent.

A method that orders the variables first may put the forbidden cause first. It then tests neither
arrow: one is forbidden, and the other goes against its order.
"""

from collections.abc import Callable, Sequence

import numpy as np

from score.core.errors import DataWarning, listing
from score.core.graphs import reachable
from score.core.prior import Constraints

# A pair is dependent if the other variable explains MIN_SHARE of the child's residual variance. It
# must also explain more than a spline would by chance, which is CHANCE_FIT times that variance.
MIN_SHARE = 0.03
CHANCE_FIT = 25.0

MAX_ROWS = 3000

#: Given a child, its parents and one more column: the share of the child's residual variance that
#: this column explains, and the number of rows on which that was measured.
Added = Callable[[int, tuple[int, ...], int], tuple[float, int]]


class MissingEdgeWarning(DataWarning):
    """``discover`` makes this check for every method, and filters this class to avoid a repeat."""


def missing_edge_warnings(
    X: np.ndarray,
    A: np.ndarray,
    known: Constraints,
    names: Sequence[str],
    added: Added | None = None,
    confounded: np.ndarray | None = None,
) -> list[str]:
    """A list of at most one warning, for the graph A (d, d) over the columns of X (n, d).

    X may hold NaN. The pairs of ``confounded`` (d, d) are known to be dependent, and are skipped.
    """
    A, varies = np.asarray(A) != 0, np.nanmin(X, axis=0) < np.nanmax(X, axis=0)
    # Where tiers rule an arrow out, the method has had the other one to test.
    blocked = ~(known.allowed | known.before.T | A | A.T | np.eye(len(A), dtype=bool))
    blocked &= varies[:, None] & varies
    if confounded is not None:
        blocked &= np.asarray(confounded) == 0
    if not blocked.any():
        return []
    added, leads = added or _additive(X), reachable(A)
    shares: dict[tuple[int, int], float] = {}
    for i, j in np.argwhere(blocked).tolist():
        # Given its parents, a variable is independent of all but its descendants.
        other, child = (j, i) if leads[j, i] else (i, j)
        parents = tuple(np.flatnonzero(A[:, child]).tolist())
        if (j, i) not in shares:
            share, n = added(child, parents, other)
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


def _additive(X: np.ndarray) -> Added:
    # Imported here, so that importing the base class does not load Numba.
    from score.numerics.additive import AdditiveModels

    X = X[np.sort(np.random.default_rng(0).permutation(len(X))[:MAX_ROWS])]

    def added(child: int, parents: tuple[int, ...], other: int) -> tuple[float, int]:
        Z = X[:, [child, *parents, other]]
        Z = Z[~np.isnan(Z).any(axis=1)]
        if len(parents) >= len(Z) // 3 or not np.ptp(Z, axis=0).all():
            return 0.0, len(Z)
        models = AdditiveModels(Z)
        before, after = (models.fit(0, range(1, len(parents) + k)) for k in (1, 2))
        return 1 - (after.rss / after.df) / (before.rss / before.df), len(Z)

    return added
