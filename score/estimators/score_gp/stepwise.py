"""The cheap score of an order: each node's stepwise regression on its predecessors' features.

Naive twins: least squares, and the score of each whole order, in
tests/estimators/test_score_gp.py.
"""

from typing import NamedTuple

import numpy as np

from score.numerics.compiling import compiled, subroutine

MOST_COLUMNS = 60
TRIED, KEPT = 1, 2


class Gram(NamedTuple):
    """G (p, p) of all features on n rows. Node j owns those from starts[j] to starts[j + 1].

    owner (p,): each feature's node.
    effects (d,): how many of a node's first features stand for it as an effect.
    allowed (d, d): the edges that may be used.
    entry: the nats that a parent costs, besides its features.
    """

    G: np.ndarray
    n: int
    starts: np.ndarray
    owner: np.ndarray
    effects: np.ndarray
    allowed: np.ndarray
    entry: float


def passes(
    gram: Gram, v: int, others: np.ndarray, rank: np.ndarray, now: np.ndarray, had: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The regressions that change as v moves past ``others`` (m,), which are in order.

    rank, now (d,) and had (d, d): each node's place, score and roles before the move.
    Gives the scores (3, m + 1) and roles (3, m + 1, d) of: v just before each of the others, and
    after all; each of the others without v ahead of it; and each with v ahead.
    """
    m, d = len(others), len(rank)
    scores, roles = np.zeros((3, m + 1)), np.zeros((3, m + 1, d), np.int8)
    _pass(gram, v, others, rank, now, had, scores, roles, np.ones(d, bool), np.empty(d, bool))
    return scores, roles


@compiled()
def _pass(
    gram: Gram,
    v: int,
    others: np.ndarray,
    rank: np.ndarray,
    now: np.ndarray,
    had: np.ndarray,
    scores: np.ndarray,
    roles: np.ndarray,
    mine: np.ndarray,
    ahead: np.ndarray,
) -> None:
    """``mine`` and ``ahead`` (d,) mark the nodes before v, and before the node that it passes."""
    m, d = len(others), len(rank)
    scores[0, m] = regress(gram, v, mine, roles[0, m])
    for t in range(m - 1, -1, -1):
        u = others[t]
        scores[0, t], scores[1, t], scores[2, t] = scores[0, t + 1], now[u], now[u]
        for i in range(d):
            roles[0, t, i] = roles[0, t + 1, i]
            roles[1, t, i] = roles[2, t, i] = had[u, i]
            ahead[i] = rank[i] < rank[u]
        mine[u], ahead[v] = False, not ahead[v]
        if roles[0, t, u]:
            scores[0, t] = regress(gram, v, mine, roles[0, t])
        if ahead[v] or had[u, v]:
            scores[1 + ahead[v], t] = regress(gram, u, ahead, roles[1 + ahead[v], t])


@compiled()
def regress(gram: Gram, j: int, ahead: np.ndarray, roles: np.ndarray) -> float:
    """The penalised log-likelihood of j on features of the nodes that ``ahead`` (d,) marks.

    A feature costs log(n) / 2, as in BIC. Marks nodes in ``roles`` (d,) as TRIED or KEPT. Taking
    away a node that was not even tried would change nothing.
    """
    columns, p = np.empty(len(gram.G), np.uint32), 0
    for i in range(len(ahead)):
        roles[i] = 0
        if ahead[i] and gram.allowed[i, j]:
            for column in range(gram.starts[i], gram.starts[i + 1]):
                columns[p] = column
                p += 1
    total = 0.0
    for y in range(gram.starts[j], gram.starts[j] + gram.effects[j]):
        chosen, rss = forward(gram, y, columns[:p])
        value, kept = backward(gram, chosen, rss)
        total += value
        for m in range(len(kept)):
            i = gram.owner[chosen[m]]
            roles[i] = max(roles[i], KEPT if kept[m] else TRIED)
    return total


@subroutine()
def forward(gram: Gram, y: int, columns: np.ndarray) -> tuple[np.ndarray, float]:
    """Add ``columns`` (p,) while they pay, by pivoted Cholesky. Gives them, then y; and the rss."""
    G, n, p, cost = gram.G, gram.n, len(columns), np.log(gram.n) / 2
    chosen, L = np.empty(MOST_COLUMNS + 1, np.int64), np.empty((MOST_COLUMNS, p))
    b, left, price, rss, k = np.empty(p), np.empty(p), np.empty(p), 1.0, 0
    for i in range(p):
        b[i], left[i], price[i] = G[y, columns[i]], 1.0, cost + gram.entry
    while k < min(MOST_COLUMNS, n // 4) and rss > 1e-10:
        best, top = -1, 0.0
        for i in range(p):
            explained, room = n / 2 * b[i] * b[i], left[i] * rss
            if explained > (top + price[i]) * room and left[i] > 1e-9:
                best, top = i, explained / room - price[i]
        if best < 0:
            break
        row, scale, new = L[k], 1 / np.sqrt(left[best]), columns[best]
        for i in range(p):
            row[i] = G[new, columns[i]]
            if gram.owner[columns[i]] == gram.owner[new]:
                price[i] = cost
        for m in range(k):
            weight = L[m, best]
            for i in range(p):
                row[i] -= weight * L[m, i]
        z = b[best] * scale
        for i in range(p):
            row[i] *= scale
            b[i] -= z * row[i]
            left[i] -= row[i] * row[i]
        rss, chosen[k] = max(rss - z * z, 1e-12), new
        k += 1
    chosen[k] = y
    return chosen[: k + 1], rss


@subroutine()
def backward(gram: Gram, chosen: np.ndarray, rss: float) -> tuple[float, np.ndarray]:
    """Drop the columns from ``forward`` that no longer pay. Gives the score, and 1 where kept."""
    k, n, cost = len(chosen) - 1, gram.n, np.log(gram.n) / 2
    A, kept = np.empty((k + 1, k + 1)), np.empty(k, np.int64)
    for a in range(k + 1):
        for b in range(k + 1):
            A[a, b] = gram.G[chosen[a], chosen[b]]
    used, paid = np.empty(len(gram.effects), np.int64), 0.0
    for m in range(k):
        kept[m], used[gram.owner[chosen[m]]] = 1, 0
    for m in range(k):
        _sweep(A, m)
        paid += cost if used[gram.owner[chosen[m]]] else cost + gram.entry
        used[gram.owner[chosen[m]]] += 1
    while True:
        best, top, refund = -1, 0.0, 0.0
        for m in range(k):
            price = cost if used[gram.owner[chosen[m]]] > 1 else cost + gram.entry
            if kept[m]:
                gain = price - n / 2 * np.log1p(-A[m, k] * A[m, k] / (A[m, m] * rss))
                if gain > top:
                    best, top, refund = m, gain, price
        if best < 0:
            return -n / 2 * np.log(rss) - paid, kept
        rss -= A[best, k] * A[best, k] / A[best, best]
        _sweep(A, best)
        kept[best], paid = 0, paid - refund
        used[gram.owner[chosen[best]]] -= 1


@subroutine()
def _sweep(A: np.ndarray, m: int) -> None:
    """Take column m into the regression that the symmetric A holds, or out of it.

    For a column that is in, A[m, -1] is its coefficient, and -A[m, m] the coefficient's variance.
    """
    pivot = A[m, m]
    for a in range(len(A)):
        if a != m:
            weight = A[a, m] / pivot
            for b in range(len(A)):
                A[a, b] -= weight * A[m, b]
            A[a, m] = weight
    for b in range(len(A)):
        A[m, b] /= pivot
    A[m, m] = -1 / pivot
