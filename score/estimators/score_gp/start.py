"""A start for the search: improve an order under a cheap additive score.

Single reversals cannot repair a node that is far out of place in a dense graph. So each node in
turn is tried at every position, as in BOSS (Andrews et al. 2023). An order is scored by regressing
each node on a few spline columns of its predecessors, chosen stepwise from one Gram matrix.
Among many variables, a node sees only its neighbours.

Naive twin of a move: the score of each whole order, in tests/estimators/test_score_gp.py.
"""

from collections.abc import Callable, Collection, Iterable

import numpy as np

from score.core.graphs import causal_order
from score.core.parallel import thread_map
from score.core.prior import Constraints
from score.estimators.ordering import r2_order
from score.estimators.score_gp.columns import indicators, standardised
from score.estimators.score_gp.search import MANY_VARIABLES, crowding
from score.estimators.score_gp.stepwise import KEPT, Gram, passes, regress
from score.numerics.additive import AdditiveModels
from score.numerics.additive.splines import MAX_DIMENSION

MAX_SWEEPS = 10
RANDOM_STARTS = 6
JUDGED_STARTS = 2
NEIGHBOURS = 20  # of each node, among many variables

#: The score of a node on the parents that the stepwise regression chose. Threads share it.
Judge = Callable[[int, tuple[int, ...]], float]


def starting_graph(
    X: np.ndarray,
    order: np.ndarray,
    known: Constraints,
    categorical: Collection[int] = (),
    judge: Judge | None = None,
    n_jobs: int = 1,
) -> tuple[np.ndarray, np.ndarray]:
    """A boolean (d, d) DAG and its order: the best found from ``order`` and a few other starts.

    With a ``judge``, the best of those orders are then improved under its score.
    """
    d, splines = X.shape[1], AdditiveModels(X)
    features = [
        np.linalg.qr(standardised(indicators(X[:, c])[:, 1:]))[0].T
        if c in categorical and np.ptp(X[:, c])
        else splines.basis(c, MAX_DIMENSION).columns
        for c in range(d)
    ]
    search, rng = OrderSearch(features, known, categorical), np.random.default_rng(0)
    by_r2 = r2_order(X) if np.ptp(X, axis=0).all() else order
    starts = [order, by_r2, *(rng.permutation(d) for _ in range(RANDOM_STARTS))]
    found = thread_map(search.improved, starts, n_jobs, "order search")
    if judge is not None:
        search.judge = judge
        found = sorted(found, key=lambda order: -round(search.score(order), 3))
        found = thread_map(search.improved, found[:JUDGED_STARTS], n_jobs, "noise")
    order = max(found, key=lambda order: round(search.score(order), 3))
    return (search.along(order)[1] == KEPT).T | known.required, order


class OrderSearch:
    """features[c] (q, n): orthonormal centred functions of column c, the first of them linear."""

    def __init__(
        self, features: list[np.ndarray], known: Constraints, categorical: Collection[int] = ()
    ) -> None:
        self.d, self.before, Z = len(features), known.before, np.vstack(features)
        G, starts = Z @ Z.T, np.cumsum([0, *(len(F) for F in features)])
        # As an effect, a number is its linear column, and a category is all of its own.
        effects = np.where([j in categorical for j in range(self.d)], np.diff(starts), 1)
        allowed = known.allowed.copy()
        if self.d > MANY_VARIABLES:
            allowed &= _neighbours(G, starts, effects, allowed)
        n, self.linked = Z.shape[1], allowed | allowed.T
        owner = np.repeat(np.arange(self.d), np.diff(starts))
        self.gram = Gram(G, n, starts, owner, effects, allowed, np.log(n) / 2 + crowding(self.d))
        self.judge: Judge | None = None

    def along(self, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each node's stepwise score (d,) on its predecessors, and their roles (d, d) in it."""
        rank, roles = np.argsort(order), np.empty((self.d, self.d), np.int8)
        scores = [regress(self.gram, j, rank < rank[j], roles[j]) for j in range(self.d)]
        return np.array(scores), roles

    def score(self, order: np.ndarray) -> float:
        scores, roles = self.along(order)
        return scores.sum() if self.judge is None else self._judged(range(self.d), roles).sum()

    def improved(self, order: np.ndarray) -> np.ndarray:
        """Move each node to its best position, until none moves."""
        order = causal_order(self.before, prefer=order)
        now, had = self.along(order)
        for _ in range(MAX_SWEEPS):
            before = order
            for v in before.tolist():
                order = self._moved(v, order, now, had)
            if np.array_equal(order, before):
                break
        return order

    def _moved(self, v: int, order: np.ndarray, now: np.ndarray, had: np.ndarray) -> np.ndarray:
        """``order`` with v at its best position. ``now`` and ``had``, from ``along``, follow it."""
        rank, rest = np.empty_like(order), order[order != v]
        rank[order] = np.arange(self.d)
        others = rest[linked := self.linked[v, rest]]
        scores, roles = passes(self.gram, v, others, rank, now, had)
        own, shifts = scores[0], scores[1, :-1] - scores[2, :-1]
        if self.judge is not None:
            own = self._judged([v] * len(own), roles[0])
            changed = np.flatnonzero(((roles[1] == KEPT) != (roles[2] == KEPT)).any(axis=1))
            without, with_v = (self._judged(others[changed], R[changed]) for R in roles[1:])
            shifts = np.bincount(changed, without - with_v, len(others))
        passed = np.append(0, linked.cumsum())  # how many of the others precede each position
        totals = (own + np.append(0, shifts.cumsum()))[passed]
        totals[rank[v]] += 0.01  # stay, unless a move is better
        first = np.flatnonzero(self.before[rest, v]).max(initial=-1) + 1
        last = np.flatnonzero(self.before[v, rest]).min(initial=self.d - 1)
        # Many positions tie. Take the earliest, whatever the rounding.
        position = first + int(totals[first : last + 1].round(6).argmax())
        if position == rank[v]:
            return order
        each = np.arange(len(others))
        fits = np.append(1 + (each >= passed[position]), 0), np.append(each, passed[position])
        now[[*others, v]], had[[*others, v]] = scores[fits], roles[fits]
        return np.insert(rest, position, v)

    def _judged(self, nodes: Iterable[int], roles: np.ndarray) -> np.ndarray:
        assert self.judge is not None
        parents = (tuple(kept.nonzero()[0].tolist()) for kept in roles == KEPT)
        return np.array([self.judge(int(j), P) for j, P in zip(nodes, parents, strict=True)])


def _neighbours(
    G: np.ndarray, starts: np.ndarray, effects: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    """Boolean (d, d): the pairs of which one is among those that best explain the other alone."""
    squares = [(G[s : s + q] ** 2).mean(axis=0) for s, q in zip(starts, effects, strict=False)]
    R2 = np.add.reduceat(squares, starts[:-1], axis=1) * allowed.T
    near = np.zeros_like(allowed)
    np.put_along_axis(near, np.argsort(-R2, axis=1, kind="stable")[:, :NEIGHBOURS], True, axis=1)
    return near | near.T
