"""Find many parents at once, where they act only jointly.

With seven parents or more, no few of them explain anything, so growth one at a time sees nothing.
But rows that are close in all of them have similar effects. That is measured by

    z(w) = Σ_{a≠b} y_a y_b K_ab / ‖K‖,    K_ab = exp(-½ Σ_c w_c (x_ac - x_bc)²),

which is smooth in the weights w of all candidates. Its ascent gives a rough set, exchanges of one
member polish that, and the evidence decides.

Naive twin of ``close_pairs``: all the distances, sorted, in tests/estimators/test_score_gp.py.
"""

from copy import copy
from math import comb, log

import numpy as np
from scipy.special import ndtr

from score.core.parallel import thread_map
from score.estimators.score_gp.columns import normal_scores
from score.estimators.score_gp.pairs import dependence, pair_factors
from score.estimators.score_gp.search import NodeModel, Search
from score.numerics.compiling import compiled

SIZES = range(6, 11)
FIRST_SIZE = 8  # also the sum of the weights
ASCENT_STEPS, RATE, MOMENTUM = 10, 0.06, 0.5
FREQUENCY = 1.4
EXCHANGES = 6
PAIRS_PER_ROW = 12
WEIGHT = 1.3  # of each member, in the exchanges
CORRELATION = 0.65  # at most, between the effects of two rows with the same parents
QUIET = 0.06  # nats a row. A node whose parents explain more was within reach of growth
LEAST_ROWS = 300
MOST_CANDIDATES = 100  # past this, the ascent is lost among the others


def add_joint_parents(search: Search, X: np.ndarray, numeric: np.ndarray) -> None:
    """Give whole sets of parents to the nodes of which ``search`` has explained little.

    X (n, d) is standardised. Only the ``numeric`` (d,) columns take part.
    """
    n, A = len(X), search.graph()
    lenient = copy(search)  # the same fits. A set is charged as a whole, and each member by half
    lenient.penalty = search.penalty / 2

    def propose(j: int) -> tuple[float, NodeModel]:
        now, possible = search.models[j], search.possible(A, j)
        candidates = np.flatnonzero(possible & numeric)
        explained = now.evidence - search.evidence.root(j).evidence
        if explained > QUIET * n or not SIZES[0] <= len(candidates) <= MOST_CANDIDATES:
            return 0.0, now
        if not len(found := candidates[propose_set(X[:, candidates], X[:, j])]):
            return 0.0, now
        parents = {*found.tolist(), *np.flatnonzero(search.known.required[:, j]).tolist()}

        def surplus(model: NodeModel) -> float:
            new = len({*model.parents} - {*now.parents})
            # At the default penalty: the nats that it takes to name the set, less 2, as the
            # search is far from trying every set.
            named = (log(comb(int(possible.sum()), new)) - 2) / 5
            whole = search.penalty * max(named, min(new, 3))
            return model.evidence - now.evidence - whole if new else 0.0

        model = search.changed(now, *(parents ^ {*now.parents}))
        if surplus(model) > -1.5 * search.penalty:
            model = lenient.improved(model, possible)
        if search.score(model) > search.score(now):
            model = search.improved(model, possible)
            return search.score(model) - search.score(now) + max(surplus(model), 0), model
        return (surplus(model), model) if len(model.parents) >= SIZES[0] - 1 else (0.0, now)

    nodes = np.flatnonzero(numeric).tolist() if n >= LEAST_ROWS else []
    proposals = thread_map(propose, nodes, search.n_jobs, "joint parents")
    for gain, model in sorted(proposals, key=lambda proposal: -proposal[0]):
        if gain > 0:
            search.adopt(A, model)


def propose_set(X: np.ndarray, y: np.ndarray) -> list[int]:
    """The columns of X (n, c) on which y (n,) most seems to depend jointly, if on any."""
    # Normal scores, or the search would chase a few outliers that happen to be neighbours.
    X, y = np.ascontiguousarray(X, "f4"), normal_scores(y).astype("f4")
    # Bounded coordinates, since one far candidate must not part two rows. The two kinds of them
    # fail on different nodes.
    waves = np.hstack([np.cos(FREQUENCY * X), np.sin(FREQUENCY * X)])
    # A set must be worth about the nats that name it, and z² / 2 is a generous guess at its worth.
    starts, needed = set(), log(comb(X.shape[1], SIZES[0]))
    for F in (3.4 * (ndtr(X) - 0.5), waves):
        if not (start := _ascent(F.astype("f4"), y, X.shape[1], (2 * needed) ** 0.5)):
            break
        starts.add(start)
    value, members = max((_exchanged(X, y, list(start)) for start in starts), default=(0, []))
    return members if value > needed else []


def _ascent(F: np.ndarray, y: np.ndarray, c: int, least: float) -> tuple[int, ...]:
    """The candidates with the largest weights; or none, if z is under ``least`` halfway.

    F (n, q c) holds q coordinates for each.
    """
    q, total = F.shape[1] // c, min(FIRST_SIZE, c - 1)
    w, velocity = np.full(c, total / c), np.zeros(c)
    for step in range(ASCENT_STEPS):
        z, gradient = dependence(F, y, np.tile(w, q))
        if step == ASCENT_STEPS // 2 and z < least:
            return ()
        gradient = gradient.reshape(q, c).sum(axis=0)
        gradient -= gradient[w > 0].mean()
        free = ((w > 0) | (gradient > 0)) & ((w < 1) | (gradient < 0))
        velocity = MOMENTUM * velocity + gradient / np.sqrt(gradient**2 @ free / c + 1e-20)
        w = _with_sum(w + RATE * velocity, total)
    return tuple(sorted(np.argsort(-w, kind="stable")[:FIRST_SIZE].tolist()))


def _with_sum(w: np.ndarray, total: float) -> np.ndarray:
    """The nearest weights in [0, 1] that sum to ``total``."""
    shifts = np.sort(np.append(w, w - 1))[::-1]
    sums = np.clip(w - shifts[:, None], 0, 1).sum(axis=1)
    return np.clip(w - np.interp(total, sums, shifts), 0, 1)


def _exchanged(X: np.ndarray, y: np.ndarray, members: list[int]) -> tuple[float, list[int]]:
    """Drop, add or swap one member at a time, never going back, and give the best value and set.

    A set is judged by the second-order log-likelihood ratio of a correlation ρK between rows. K
    is nearly diagonal, so the closest pairs of rows judge all the moves in two matrix products.
    """
    n, c = X.shape
    U = np.column_stack([X * WEIGHT**0.5, np.zeros(n, X.dtype)])  # the last column adds none
    seen, best, top = {frozenset(members)}, members, -np.inf
    for _ in range(EXCHANGES):
        k = len(members)
        a, b = close_pairs(np.ascontiguousarray(X[:, members].T), PAIRS_PER_ROW * n)
        factor = pair_factors(U, a, b)
        without = np.ascontiguousarray(factor[:, [*members, c]].T)  # the last row drops no member
        without = without.prod(axis=0) / without
        without[without < 1e-4] = 0  # their squares would be slow denormals
        T = (without * (y[a] * y[b])) @ factor
        Q = (without**2 * ((y[a] ** 2 + y[b] ** 2) / 2)) @ np.square(factor, out=factor)
        rho = np.clip(T / np.maximum(Q, 1e-9), 0, CORRELATION)
        size = k - (np.arange(k + 1) < k)[:, None] + (np.arange(c + 1) < c)
        L = np.where(np.isin(size, SIZES), rho * T - rho**2 * Q / 2 - 1.5 * size, -np.inf)
        L[:, members] = -np.inf
        for i, new in zip(*np.unravel_index(np.argsort(-L, axis=None), L.shape), strict=True):
            moved = [m for m in [*members[:i], *members[i + 1 :], int(new)] if m < c]
            if L[i, new] > top:
                best, top = moved, L[i, new]
            if L[i, new] == -np.inf:
                return top, best
            if frozenset(moved) not in seen:
                break
        members = moved
        seen.add(frozenset(members))
    return top, best


def close_pairs(U: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """About ``count`` pairs of rows, closest in U (k, n) but for their worst coordinate."""
    D = _distances_but_one(U)
    sample = D[:: max(1, len(D) // 20_000) | 1]
    pairs = np.flatnonzero(np.quantile(sample, min(1, count / len(D))) >= D)[: 4 * count]
    a = ((1 + np.sqrt(1 + 8 * pairs)) / 2).astype(int)
    return a, pairs - a * (a - 1) // 2


@compiled(fastmath=True)
def _distances_but_one(U: np.ndarray) -> np.ndarray:
    """For the pairs b < a in turn: the squared distance, less its largest term."""
    k, n = U.shape
    D, largest = np.zeros(n * (n - 1) // 2, np.float32), np.empty(n, np.float32)
    for a in range(n):
        row = D[a * (a - 1) // 2 :]
        largest[:] = 0
        for c in range(k):
            u, own = U[c], U[c, a]
            for b in range(a):
                term = (u[b] - own) ** 2
                row[b] += min(term, largest[b])
                largest[b] = max(term, largest[b])
    return D
