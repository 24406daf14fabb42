"""The tests behind every claim that one method is ahead of another.

A mean over the fits that finished flatters a method that fails on its hard seeds. So no test here
can come out in favour of a method that has a failure.
"""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.special import chdtrc

LEVEL = 0.05
Pair = tuple[int, int]


def ranks(values: np.ndarray) -> np.ndarray:
    """Along the last axis, from 1, with ties at their mean."""
    a, b = values[..., :, None], values[..., None, :]
    return (a > b).sum(axis=-1) + ((a == b).sum(axis=-1) + 1) / 2


def all_pairs(methods: int) -> list[Pair]:
    return list(combinations(range(methods), 2))


def units_needed(tests: int) -> int:
    """The fewest independent units on which one of so many corrected tests could reject.

    On N units, no two-sided signed-rank test gives a p-value under 2¹⁻ᴺ.
    """
    return math.floor(math.log2(max(tests, 1) / LEVEL)) + 2


def friedman(places: np.ndarray) -> float:
    """The p-value that all methods rank alike, from their ranks (units, methods).

    This is written out because SciPy's refuses two methods. The denominator allows for ties.
    """
    k = places.shape[1]
    centred = places - (k + 1) / 2
    if not centred.round(9).any():
        return 1.0
    return float(chdtrc(k - 1, (k - 1) * np.sum(centred.sum(axis=0) ** 2) / np.sum(centred**2)))


def pairwise(losses: np.ndarray, failed: np.ndarray, pairs: Sequence[Pair]) -> np.ndarray:
    """(methods, methods): p-values of Wilcoxon's signed-rank test for ``pairs``, and 1 elsewhere.

    losses, failed: (units, methods). Pairs with no failure have Holm's adjustment. That ties each
    p-value to all the others, so a method could soften its own defeat by failing elsewhere. A pair
    with a failure is therefore not adjusted.
    """
    p, has_failed = np.ones((losses.shape[1],) * 2), np.asarray(failed.any(axis=0))
    if sound := [pair for pair in pairs if not has_failed[[*pair]].any()]:
        gaps = [losses[:, i] - losses[:, j] for i, j in sound]
        raw = [_wilcoxon(min(gap, -gap, key=_positive_ranks)) for gap in gaps]
        p[tuple(np.transpose(sound))] = holm(np.array(raw))
    for pair in (pair for pair in pairs if has_failed[[*pair]].sum() == 1):
        i, j = sorted(pair, key=lambda method: has_failed[method])
        gap, lost = losses[:, i] - losses[:, j], failed[:, j]
        # The units with a failure become the widest defeats, with no ties among them.
        gap[lost] = -2 * np.abs(gap[~lost]).max(initial=1) * np.arange(1, lost.sum() + 1)
        p[i, j] = _wilcoxon(gap)
    return np.minimum(p, p.T)


def leans_below(gaps: np.ndarray) -> bool:
    """Which way the signed-rank test points, for finite gaps (units,)."""
    return _positive_ranks(gaps) < _positive_ranks(-gaps)


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p)
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def _doubled_ranks(gaps: np.ndarray) -> np.ndarray:
    """Of the gaps' sizes, with ties at their mean rank. A gap of 0 is not ranked, and gets 0."""
    sizes = np.abs(gaps).round(9)
    ordered = np.sort(sizes[sizes > 0])
    below, up_to = (np.searchsorted(ordered, sizes, side) for side in ("left", "right"))
    return np.where(sizes > 0, below + up_to + 1, 0)


def _positive_ranks(gaps: np.ndarray) -> int:
    return int(_doubled_ranks(gaps)[gaps > 0].sum())


def _wilcoxon(gaps: np.ndarray) -> float:
    """The exact two-sided p-value if the gaps lean below 0, and otherwise 1.

    SciPy is exact under ties only up to 13 units, by a permutation test that takes a second a
    pair. Twice a rank is a whole number, so the null distribution is a few convolutions.
    """
    tail = np.zeros(_positive_ranks(gaps) + 1)
    tail[0] = 1
    for step in filter(None, _doubled_ranks(gaps).tolist()):
        tail[step:] += tail[:-step]
        tail /= 2
    return min(1.0, 2 * float(tail.sum()))
