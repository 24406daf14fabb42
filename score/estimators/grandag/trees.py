"""Neighbour selection by the importances of extremely randomised trees (Geurts et al. 2006).

Only importances are needed, so no tree is stored, and every column's split is tried in one
vectorised pass over a node's rows.
"""

import numpy as np

from score.core.parallel import thread_map
from score.numerics.compiling import compiled

THRESHOLD = 0.75
MOST_NEIGHBOURS = 20
LANES = 32  # rows are padded to a multiple of this, so that no loop has a scalar remainder
UNIFORMS = 8192


def tree_neighbours(X: np.ndarray, trees: int, rng: np.random.Generator, n_jobs: int) -> np.ndarray:
    """Boolean (d, d): [i, j] where i stays a candidate parent of j."""
    d = X.shape[1]
    streams = rng.spawn(d)

    def select(j: int) -> np.ndarray:
        importance = np.insert(
            importances(np.delete(X, j, axis=1), X[:, j], trees, streams[j]), j, 0
        )
        keep = importance >= THRESHOLD * importance.mean()
        keep[np.argsort(-importance)[MOST_NEIGHBOURS:]] = False
        keep[j] = False
        return keep

    return np.column_stack(thread_map(select, range(d), n_jobs, "neighbours"))


def importances(X: np.ndarray, y: np.ndarray, trees: int, rng: np.random.Generator) -> np.ndarray:
    """(m,): each column of X (n, m)'s share of the variance of y that fully grown trees remove."""
    n, m = X.shape
    padded = np.zeros((n, -(-m // LANES) * LANES), np.float32)
    padded[:, :m] = (X - X.mean(axis=0)) / X.std(axis=0)
    target = ((y - y.mean()) / y.std()).astype(np.float32)
    total = np.zeros(padded.shape[1])
    for _ in range(trees):
        uniforms = rng.random(UNIFORMS + len(total), np.float32)
        _grow(padded, target, m, uniforms, rng.integers(0, UNIFORMS, (n,)), total)
    return total[:m] / total.sum()


@compiled(fastmath=True, error_model="numpy")
def _grow(
    X: np.ndarray,
    y: np.ndarray,
    m: int,
    uniforms: np.ndarray,
    offsets: np.ndarray,
    total: np.ndarray,
) -> None:
    """Grow one tree, and add each split's gain to ``total``.

    The k-th node reads its random numbers from uniforms[offsets[k]:].
    """
    n, width = X.shape
    zero, one = np.float32(0), np.float32(1)
    rows, stack = np.arange(n).astype(np.uint32), np.empty((n, 2), np.int64)
    low, high, cut = np.empty(width, "f4"), np.empty(width, "f4"), np.empty(width, "f4")
    count, left, gain = np.empty(width, "f4"), np.empty(width, "f4"), np.empty(width, "f4")
    ranked = gain.view(np.int32)  # floats of one sign compare as their bits do
    stack[0, 0], stack[0, 1] = 0, n
    depth, node = 1, 0
    while depth:
        depth -= 1
        start, end = stack[depth, 0], stack[depth, 1]
        size, mean, offset = np.float32(end - start), zero, np.uint32(offsets[node % n])
        node += 1
        for i in range(width):
            low[i] = high[i] = X[rows[start], i]
        for a in range(start, end):
            row = rows[a]
            mean += y[row]
            for i in range(width):
                low[i], high[i] = min(low[i], X[row, i]), max(high[i], X[row, i])
        mean /= size
        for i in range(width):
            cut[i] = low[i] + uniforms[offset + np.uint32(i)] * (high[i] - low[i])
            count[i] = left[i] = zero
        for a in range(start, end):
            row = rows[a]
            centred = y[row] - mean
            for i in range(width):
                below = one if X[row, i] <= cut[i] else zero
                count[i] += below
                left[i] += below * centred
        top = np.int32(-1)
        for i in range(width):
            pairs = count[i] * (size - count[i])
            gain[i] = left[i] * left[i] * size / max(pairs, one) if pairs > zero else -one
        for i in range(width):
            top = max(top, ranked[i])
        if top < 0:  # the rows are alike in every column
            continue
        # Small nodes are full of ties. Start at a random column, so that none is favoured.
        best = int(offset) % m
        while ranked[best] != top:
            best = best + 1 if best + 1 < m else 0
        total[best] += gain[best]
        middle = start
        for a in range(start, end):
            row = rows[a]
            rows[a], rows[middle] = rows[middle], row
            middle += X[row, best] <= cut[best]
        for first, last in ((start, middle), (middle, end)):
            if last - first > 1:
                stack[depth, 0], stack[depth, 1] = first, last
                depth += 1
