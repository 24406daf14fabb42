"""Count once the rows that are repeated beyond chance.

Where rows agree in every column by chance, about as many agree in all but one. Copies have no such
near twins. A set of equal rows is called a pattern here.
"""

from collections.abc import Sequence

import numpy as np

from score.core.limits import MIN_ROWS
from score.discovery.preparation.draft import Column, Draft
from score.discovery.preparation.hashing import scrambled

COMMON = 0.05  # of the patterns: a value this frequent is near every other of its column
TWIN_RATIO = 2  # chance may give this many copies for each near twin
DEPENDENCE = 1e4  # the factor by which dependent columns may agree more often than independent ones


def drop_repeats(draft: Draft) -> None:
    if draft.request.skips("repeats"):
        return
    columns = [*draft.columns.values(), *draft.times.values()]
    if any(len(column.distinct) == draft.n for column in columns):
        return
    keys = np.sum([_keys(column.ranks, j) for j, column in enumerate(columns)], axis=0)
    _, first, pattern, counts = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    if not MIN_ROWS <= len(counts) < draft.n:
        return
    kept = counts // np.gcd.reduce(counts)  # a whole table that was pasted several times
    kept[_copied(columns, first, keys[first], kept)] = 1
    if lost := draft.n - kept.sum():
        draft.note(
            "repeats",
            f"{lost:,} of {draft.n:,} rows repeat an earlier one, far more than chance would give, "
            "so they were dropped",
            "counts them all",
        )
        order = np.argsort(pattern, kind="stable")
        copy = np.arange(draft.n) - (np.cumsum(counts) - counts)[pattern[order]]
        draft.keep_rows(np.sort(order[copy < kept[pattern[order]]]))


def _keys(ranks: np.ndarray, j: int) -> np.ndarray:
    return scrambled(ranks + (j << 32))


def _copied(
    columns: Sequence[Column], first: np.ndarray, keys: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """Which patterns repeat beyond chance. Each has its ``first`` row, its key and its count."""
    ranks = {j: column.ranks[first] for j, column in enumerate(columns)}
    agree = {j: np.sum((np.bincount(x) / len(x)) ** 2) for j, x in ranks.items()}
    collisions = min(1.0, DEPENDENCE * counts.sum() ** 2 / 2 * np.prod([*agree.values()]))
    # A column that follows from others, such as their total, would leave no row a near twin.
    for j in sorted(agree, key=agree.__getitem__) if collisions == 1 else ():
        if len(np.unique(fewer := keys - _keys(ranks[j], j))) == len(keys):
            keys = fewer
            del ranks[j]
    near = [
        _has_near_twin(keys - _keys(x, j), x, columns[j].levels is None) for j, x in ranks.items()
    ]
    twins = np.sum(near, axis=1).max()
    # Rows that are mostly gaps agree by chance, whatever the rest of the table is like.
    filled = 2 * np.sum([column.seen[first] for column in columns], axis=0) > len(columns)
    lonely = (counts > 1) & filled & ~np.any(near, axis=0)
    chance = TWIN_RATIO * twins + 4 * np.sqrt(twins + collisions)
    return lonely & (np.sum(counts[lonely] - 1) > chance)


def _has_near_twin(rest: np.ndarray, ranks: np.ndarray, ordered: bool) -> np.ndarray:
    """Whether another pattern has the same ``rest``, and a neighbouring value in this column."""
    order, sizes = np.lexsort([ranks, rest]), np.bincount(ranks)
    a, b = order[:-1], order[1:]
    size = np.maximum(sizes[ranks[a]], sizes[ranks[b]])
    # Values that never tie are neighbours in rank, and yet too far apart to coincide.
    close = (size > 1) & (ranks[b] - ranks[a] == 1 if ordered else True)
    pairs = (rest[a] == rest[b]) & (close | (size > max(1, COMMON * len(ranks))))
    near = np.zeros(len(ranks), bool)
    near[a[pairs]] = near[b[pairs]] = True
    return near
