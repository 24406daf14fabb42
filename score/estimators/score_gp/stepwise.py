"""The cheap score of an order: each node's stepwise regression on its predecessors' features.

Naive twins: least squares, and the score of each whole order, in tests/test_score_gp.py.
"""

from typing import NamedTuple

import numpy as np

from score.numerics.compiling import compiled

MOST_COLUMNS = 60
TRIED, KEPT = 1, 2


class Gram(NamedTuple):
    """G (p, p) of all features on n rows. Node j owns those from starts[j] to starts[j + 1].

    effects (d,): how many of a node's first features stand for it as an effect.
    allowed (d, d): the edges that may be used.
    entry: the nats that a parent costs, besides its features.
    """

    G: np.ndarray
    n: int
    starts: np.ndarray
    effects: np.ndarray
    allowed: np.ndarray
    entry: float


@compiled()
def regress(gram: Gram, j: int, ahead: np.ndarray, roles: np.ndarray) -> float:
    """The score of j on the nodes that ``ahead`` (d,) marks. Sets ``roles`` (d,) to TRIED or KEPT.

    Taking away a node that was not even tried would change nothing.
    """
    columns, owner, p = np.empty(len(gram.G), np.uint32), np.empty(len(gram.G), np.int64), 0
    for i in range(len(ahead)):
        if ahead[i] and gram.allowed[i, j]:
            for column in range(gram.starts[i], gram.starts[i + 1]):
                columns[p], owner[p] = column, i
                p += 1
    roles[:], total = 0, 0.0
    for y in range(gram.starts[j], gram.starts[j] + gram.effects[j]):
        value, chosen, kept = stepwise(gram.G, y, columns[:p], owner, gram.n, gram.entry)
        total += value
        for m in range(len(chosen)):
            roles[owner[chosen[m]]] = max(roles[owner[chosen[m]]], KEPT if kept[m] else TRIED)
    return total


@compiled()
def passes(
    gram: Gram, v: int, others: np.ndarray, rank: np.ndarray, now: np.ndarray, had: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The regressions that change as v moves past ``others`` (m,), which are in order.

    rank, now (d,) and had (d, d): each node's place, score and roles before the move.
    Gives the scores (3, m + 1) and roles (3, m + 1, d) of: v just before each of the others, and
    after all; each of the others without v ahead of it; and each with v ahead.
    """
    m = len(others)
    scores, roles = np.zeros((3, m + 1)), np.zeros((3, m + 1, len(rank)), np.int8)
    mine = np.zeros(len(rank), np.bool_)
    mine[others] = True
    scores[0, m] = regress(gram, v, mine, roles[0, m])
    for t in range(m - 1, -1, -1):
        u = others[t]
        mine[u] = False
        scores[0, t], roles[0, t] = scores[0, t + 1], roles[0, t + 1]
        if roles[0, t, u]:
            scores[0, t] = regress(gram, v, mine, roles[0, t])
        scores[1:, t], roles[1, t], roles[2, t] = now[u], had[u], had[u]
        if had[u, v] or rank[u] < rank[v]:
            ahead = rank < rank[u]
            ahead[v] = not ahead[v]
            scores[1 + ahead[v], t] = regress(gram, u, ahead, roles[1 + ahead[v], t])
    return scores, roles


@compiled()
def stepwise(
    G: np.ndarray, y: int, columns: np.ndarray, owner: np.ndarray, n: int, entry: float
) -> tuple[float, np.ndarray, np.ndarray]:
    """Regress column y of the Gram matrix G on some of its ``columns`` (p,), each with an owner.

    Gives the penalised log-likelihood, the places in ``columns`` that were ever chosen, and which
    of those were kept. A column costs log(n) / 2 as in BIC, and an owner's first ``entry`` more.
    """
    p, cost = len(columns), np.log(n) / 2
    chosen, price = np.empty(MOST_COLUMNS, np.int64), np.full(p, cost + entry)
    L, b, left, rss = np.empty((MOST_COLUMNS, p)), G[y][columns], np.ones(p), 1.0
    k = 0
    while k < min(MOST_COLUMNS, n // 4) and rss > 1e-10:  # forward, by pivoted Cholesky
        best, top = -1, 0.0
        for i in range(p):
            explained, room = n / 2 * b[i] ** 2, left[i] * rss
            if explained > (top + price[i]) * room and left[i] > 1e-9:
                best, top = i, explained / room - price[i]
        if best < 0:
            break
        row, scale = L[k], 1 / np.sqrt(left[best])
        whole = G[columns[best]]
        for i in range(p):
            row[i] = whole[columns[i]]
            price[i] = cost if owner[i] == owner[best] else price[i]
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
        k += 1

    chosen, kept = chosen[:k], np.ones(k, np.bool_)
    if k == 0:
        return 0.0, chosen, kept
    gram, used = np.empty((k, k)), np.bincount(owner[chosen])
    for m in range(k):
        gram[m] = G[columns[chosen[m]]][columns[chosen]]
    V = np.linalg.inv(gram)
    beta = V @ G[y][columns[chosen]]
    while True:  # backward, by downdating the inverse
        best, top = -1, 0.0
        for m in range(k):
            if not kept[m]:
                continue
            loss = n / 2 * np.log1p(beta[m] ** 2 / (V[m, m] * rss))
            gain = (cost if used[owner[chosen[m]]] > 1 else cost + entry) - loss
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
    return -n / 2 * np.log(rss) - cost * kept.sum() - entry * (used > 0).sum(), chosen, kept
