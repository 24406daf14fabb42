"""Put the rows in an order that depends on nothing but what they hold.

Every later sample of the rows, and every numbering of levels, then ignores the file's order too.
"""

from collections.abc import Collection
from functools import reduce

import numpy as np

from score.discovery.preparation.draft import Column
from score.discovery.preparation.hashing import scrambled

_ROUNDS = 3


def canonical_rows(columns: Collection[Column]) -> np.ndarray:
    """A pseudo-random order (n,), the same under any names, units, signs and order of columns.

    Each value has a key, at first from its count and its distance in rank from the median. A row's
    key is the sum of its values' keys. Each round then mixes into a value's key those of its rows
    and of its column, which tells apart the levels of equal size, and the columns of equal shape.
    """
    keys = [_first_keys(column) for column in columns]
    for turn in range(_ROUNDS):
        rows = scrambled(
            reduce(np.add, (key[c.ranks] for key, c in zip(keys, columns, strict=True)))
        )
        for key, column in zip(keys, columns, strict=True) if turn < _ROUNDS - 1 else ():
            np.add.at(key, column.ranks, rows)
            key[:] = scrambled(key)
            key[:] = scrambled(key + key.sum())
    return np.argsort(rows, kind="stable")


def _first_keys(column: Column) -> np.ndarray:
    """(k + 1,) for the k values, and then for a gap."""
    counts = column.counts
    distance = abs(2 * np.cumsum(counts) - counts - counts.sum()) * (column.levels is None)
    return scrambled(np.append(scrambled(counts) + distance.astype(np.uint64), np.uint64(0)))
