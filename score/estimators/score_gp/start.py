"""A start for the search: improve an order under a cheap additive score.

Single reversals cannot repair a node that is far out of place in a dense graph. So each node in
turn is tried at every position, as in BOSS (Andrews et al. 2023). An order is scored by regressing
each node on a few spline columns of its predecessors, chosen stepwise from one Gram matrix.
"""

from collections.abc import Callable, Collection

import numpy as np

from score.core.graphs import causal_order, complete_dag
from score.core.prior import Constraints
from score.core.progress import track
from score.estimators.ordering import r2_order
from score.estimators.score_gp.columns import indicators, standardised
from score.numerics.additive import AdditiveModels
from score.numerics.additive.splines import MAX_DIMENSION
from score.numerics.compiling import compiled

MOST_COLUMNS = 60
MAX_SWEEPS = 10
RANDOM_STARTS = 6
JUDGED_STARTS = 2
MOST_VARIABLES = 100  # a sweep makes 3 d² regressions

#: The score of a node on the parents that the stepwise regression chose.
Judge = Callable[[int, tuple[int, ...]], float]


def starting_graph(
    X: np.ndarray,
    order: np.ndarray,
    known: Constraints,
    categorical: Collection[int] = (),
    judge: Judge | None = None,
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
    search = OrderSearch(features, known, categorical)
    if d <= MOST_VARIABLES:
        rng = np.random.default_rng(0)
        by_r2 = r2_order(X) if np.ptp(X, axis=0).all() else order
        starts = [order, by_r2, *(rng.permutation(d) for _ in range(RANDOM_STARTS))]
        found = [search.improved(start) for start in track(starts, "order search")]
        if judge is not None:
            search.judge = judge
            found = sorted(found, key=lambda order: -round(search.score(order), 3))
            found = [search.improved(start) for start in track(found[:JUDGED_STARTS], "noise")]
        order = max(found, key=lambda order: round(search.score(order), 3))
    return search.graph(order), order


class OrderSearch:
    """features[c] (q, n): orthonormal centred functions of column c, the first of them linear."""

    def __init__(
        self, features: list[np.ndarray], known: Constraints, categorical: Collection[int] = ()
    ) -> None:
        self.d, self.n, self.known = len(features), features[0].shape[1], known
        Z = np.vstack(features)
        self.G, self.owner = Z @ Z.T, np.repeat(np.arange(self.d), [len(F) for F in features])
        # As an effect, a number is its linear column, and a category is all of its own.
        self.own_columns = [
            np.flatnonzero(self.owner == j)[: None if j in categorical else 1]
            for j in range(self.d)
        ]
        self.judge: Judge | None = None
        self.cache: dict[tuple[int, bytes], tuple[float, np.ndarray]] = {}

    def fit(self, j: int, predecessors: np.ndarray) -> tuple[float, np.ndarray]:
        usable = predecessors & self.known.allowed[:, j]
        if (key := (j, usable.tobytes())) not in self.cache:
            fits = [stepwise(self.G, y, self.owner, usable, self.n) for y in self.own_columns[j]]
            value, columns = fits[0]
            if len(fits) > 1:
                value, columns = sum(f[0] for f in fits), np.concatenate([f[1] for f in fits])
            if self.judge is not None:
                value = self.judge(j, tuple(sorted({*self.owner[columns].tolist()})))
            self.cache[key] = value, columns
        return self.cache[key]

    def score(self, order: np.ndarray) -> float:
        return sum(self.fit(j, ahead)[0] for j, ahead in enumerate(complete_dag(order).T))

    def graph(self, order: np.ndarray) -> np.ndarray:
        """Boolean (d, d): the parents that the score chooses along ``order``."""
        A = self.known.required.copy()
        for j, ahead in enumerate(complete_dag(order).T):
            A[self.owner[self.fit(j, ahead)[1]], j] = True
        return A

    def improved(self, order: np.ndarray) -> np.ndarray:
        """Move each node to its best position, until none moves."""
        nodes = causal_order(self.known.before, prefer=order).tolist()
        for _ in range(MAX_SWEEPS):
            before = nodes.copy()
            for v in before:
                current = nodes.index(v)
                nodes.remove(v)
                nodes.insert(self._best_position(v, nodes, current), v)
            if nodes == before:
                break
        self.cache.clear()
        return np.array(nodes)

    def _best_position(self, v: int, others: list[int], current: int) -> int:
        scores, shift = np.empty(self.d), 0.0
        ahead, only_v = np.zeros(self.d, bool), np.arange(self.d) == v
        for position, u in enumerate(others):
            scores[position] = self.fit(v, ahead)[0] + shift
            shift += self.fit(u, ahead)[0] - self.fit(u, ahead | only_v)[0]  # v moves past u
            ahead[u] = True
        scores[-1] = self.fit(v, ahead)[0] + shift
        scores[current] += 0.01  # stay, unless a move is better
        first = np.flatnonzero(self.known.before[others, v]).max(initial=-1) + 1
        last = np.flatnonzero(self.known.before[v, others]).min(initial=self.d - 1)
        # Many positions tie. Take the earliest, whatever the rounding.
        return first + int(scores[first : last + 1].round(6).argmax())


@compiled()
def stepwise(
    G: np.ndarray, y: int, owner: np.ndarray, usable: np.ndarray, n: int
) -> tuple[float, np.ndarray]:
    """Regress column y of the Gram matrix G (p, p) on columns whose owners are usable.

    Gives the penalised log-likelihood and the columns kept. A column costs log(n) / 2 as in BIC,
    and an owner's first column costs double.
    """
    p, cost = len(G), np.log(n) / 2
    chosen, used = np.empty(MOST_COLUMNS, np.int64), np.zeros(len(usable), np.int64)
    L, b, left, rss = np.empty((MOST_COLUMNS, p)), G[y].copy(), np.ones(p), 1.0
    k = 0
    while k < min(MOST_COLUMNS, n // 4) and rss > 1e-10:  # forward, by pivoted Cholesky
        best, top = -1, 0.0
        for i in range(p):
            if usable[owner[i]] and left[i] > 1e-9:
                gain = n / 2 * b[i] ** 2 / (left[i] * rss) - (cost if used[owner[i]] else 2 * cost)
                if gain > top:
                    best, top = i, gain
        if best < 0:
            break
        row, scale = L[k], 1 / np.sqrt(left[best])
        row[:] = G[best]
        for m in range(k):
            weight = L[m, best]
            for i in range(p):
                row[i] -= weight * L[m, i]
        z = b[best] * scale
        for i in range(p):
            row[i] *= scale
            b[i] -= z * row[i]
            left[i] -= row[i] ** 2
        rss, chosen[k] = max(rss - z * z, 1e-12), best
        used[owner[best]] += 1
        k += 1
    if k == 0:
        return 0.0, chosen[:0]

    chosen, kept = chosen[:k].copy(), np.ones(k, np.bool_)
    gram = np.empty((k, k))
    for m in range(k):
        gram[m] = G[chosen[m]][chosen]
    V = np.linalg.inv(gram)
    beta = V @ G[y][chosen]
    while True:  # backward, by downdating the inverse
        best, top = -1, 0.0
        for m in range(k):
            if not kept[m]:
                continue
            loss = n / 2 * np.log1p(beta[m] ** 2 / (V[m, m] * rss))
            gain = (cost if used[owner[chosen[m]]] > 1 else 2 * cost) - loss
            if gain > top:
                best, top = m, gain
        if best < 0:
            break
        column = V[best] / V[best, best]
        rss += beta[best] ** 2 / V[best, best]
        beta -= beta[best] * column
        V -= np.outer(V[best].copy(), column)
        kept[best] = False
        used[owner[chosen[best]]] -= 1
    return -n / 2 * np.log(rss) - cost * (kept.sum() + (used > 0).sum()), chosen[kept]
