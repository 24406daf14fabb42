"""Neighbour selection by the importances of extremely randomised trees (Geurts et al. 2006).

Only importances are needed, so no tree is stored, and every column's split is tried in one
vectorised pass over a node's rows.

Naive twins: ``naive_tree`` and scikit-learn's forest, in tests/estimators/test_grandag.py.
"""

from collections.abc import Iterator

import numpy as np

from score.core.parallel import thread_map
from score.numerics.compiling import compiled
from score.numerics.simd import WIDTH, full, if_at_most, load, padded, store

# Numba recompiles this file only when its text changes, but the compiled code includes simd.py's.
# A test compares this checksum with simd.py, so an edit there forces an edit here.
SIMD_CRC = "154e497e"

THRESHOLD = 0.75
MAX_NEIGHBOURS = 20
MAX_TREES = 500
BATCH = 25
UNIFORMS = 8192


def tree_neighbours(
    X: np.ndarray, trees: int | str, rng: np.random.Generator, n_jobs: int
) -> np.ndarray:
    """Boolean (d, d): [i, j] where i stays a candidate parent of j.

    With ``trees="auto"``, a node's forest stops growing once a batch brings no new candidate.
    """
    d = X.shape[1]
    streams = rng.spawn(d)
    batches = [BATCH] * (MAX_TREES // BATCH) if trees == "auto" else [int(trees)]

    def select(j: int) -> np.ndarray:
        kept = np.zeros(d, bool)
        for shares in importances(np.delete(X, j, axis=1), X[:, j], batches, streams[j]):
            importance, earlier = np.insert(shares, j, 0), kept
            kept = importance >= THRESHOLD * importance.mean()
            kept[np.argsort(-importance)[MAX_NEIGHBOURS:]] = False
            if not (kept & ~earlier).any():
                break
        return kept

    return np.column_stack(thread_map(select, range(d), n_jobs, "neighbours"))


def importances(
    X: np.ndarray, y: np.ndarray, batches: list[int], rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """(m,): each column of X (n, m)'s share of the variance of y that fully grown trees remove.

    It yields the shares after each batch of trees, computed from all the trees so far.
    """
    n, m = X.shape
    wide = padded((X - X.mean(axis=0)) / X.std(axis=0))
    target = ((y - y.mean()) / y.std()).astype(np.float32)
    total = np.zeros(wide.shape[1])
    for trees in batches:
        for _ in range(trees):
            bits = rng.bit_generator.random_raw((UNIFORMS + len(total) + n + 1) // 2)
            _grow(
                wide,
                target,
                m,
                *_random_numbers(bits.view(np.uint32), UNIFORMS + len(total)),
                total,
            )
        yield total[:m] / total.sum()


@compiled()
def _random_numbers(bits: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Turn random bits into ``count`` uniforms, and the remaining bits into offsets.

    The generator's own methods take three times as long.
    """
    uniforms, offsets = np.empty(count, "f4"), np.empty(len(bits) - count, np.int64)
    for k in range(count):
        uniforms[k] = np.float32(np.int32(bits[k] >> 8)) * np.float32(2.0**-24)
    for k in range(len(offsets)):
        offsets[k] = np.int64(bits[count + k]) * UNIFORMS >> 32
    return uniforms, offsets


@compiled(error_model="numpy")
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
    cells, zero, one = X.ravel(), full(0), full(1)
    rows, stack = np.arange(n).astype(np.uint32), np.empty((n, 2), np.uint64)
    cuts, gain = np.empty(width, "f4"), np.empty(width, "f4")
    ranked = gain.view(np.int32)  # floats of one sign compare as their bits do
    stack[0, 0], stack[0, 1] = 0, n
    depth, node = 1, 0
    while depth:
        depth -= 1
        start, end = stack[depth, 0], stack[depth, 1]
        size, offset = np.float32(end - start), np.uint32(offsets[node])
        node += 1
        for i in range(0, width, WIDTH):
            low = high = load(cells, rows[start] * width + i)
            mean = np.float32(0)
            for a in range(start, end):
                x = load(cells, rows[a] * width + i)
                low, high = if_at_most(x, low, x, low), if_at_most(x, high, high, x)
                mean += y[rows[a]]
            mean /= size
            cut = low + load(uniforms, offset + i) * (high - low)
            count = left = zero  # of the rows below the cut: their number, and their sum of y
            for a in range(start, end):
                below = if_at_most(load(cells, rows[a] * width + i), cut, one, zero)
                count, left = count + below, left + below * full(y[rows[a]] - mean)
            pairs = count * (full(size) - count)
            removed = left * left * full(size) / if_at_most(pairs, one, one, pairs)
            store(gain, i, if_at_most(pairs, zero, full(-1), removed))
            store(cuts, i, cut)
        top = np.int32(-1)
        for i in range(width):
            top = max(top, ranked[i])
        if top < 0:  # the rows are alike in every column
            continue
        # Small nodes are full of ties. Start at a random column, so that none is favoured.
        best = int(offset) % m
        while ranked[best] != top:
            best = best + 1 if best + 1 < m else 0
        total[best] += gain[best]
        middle, column, level = start, np.uint64(best), cuts[best]
        for a in range(start, end):
            row = rows[a]
            rows[a], rows[middle] = rows[middle], row
            middle += np.uint64(X[row, column] <= level)
        for first, last in ((start, middle), (middle, end)):
            if last - first > 1:
                stack[depth, 0], stack[depth, 1] = first, last
                depth += 1
