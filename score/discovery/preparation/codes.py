"""Take codes such as -999 as missing values.

A code stands apart from its column, where a floor or a ceiling has values right up to it.
"""

import re

import numpy as np

from score.core.checks import FEW_VALUES
from score.discovery.preparation.draft import Column, Draft
from score.discovery.preparation.heaps import MIN_HEAP, is_related, lone_spike, make_gaps

MOST_CODES = 5  # at each end of a column
# The stretch from a code to the nearest rows is this many times as long as the next stretch that
# holds as many rows. At a floor, the two are about equal.
APART = 3.0
_CUSTOMARY = re.compile(
    r"-?(9+|9{2,}\.9+|9+[5-8]|9{3,}0*|6{3,}|7{2,}|8{2,})|-(32768|2147483648)|32767|65535|2147483647"
)


def mark_codes(draft: Draft) -> None:
    """A customary code needs only to stand apart. Any other must also be unrelated to the rest."""
    customary, suspects = {}, {}
    for name, column in draft.numbers("codes").items():
        found = [*_at_end(column, 1), *_at_end(column, -1)]
        rest = np.setdiff1d(column.distinct, found)
        if len(rest) < 2:
            continue
        if (place := lone_spike(column)) is not None:
            value = column.distinct[place]
            if value in (0, -1) or _CUSTOMARY.fullmatch(f"{value:.15g}") and value != 9:
                found.append(value)
        if found:
            suspects[name] = sorted(set(found))
            customary[name] = [v for v in suspects[name] if _is_customary(v, found, rest[0])]
            if column.is_whole and found == [-1] and rest[0] == 0:  # it may be a value of a scale
                customary[name] = []
    codes = {}
    for name, values in suspects.items():
        column, others = draft.columns[name], sorted({*values} - {*customary[name]})
        rare = 2 * np.isin(column.values, others).sum() < column.counts.sum()
        if others and rare and not is_related(draft, name, suspects | {name: others}):
            codes[name] = values
        elif customary[name]:
            codes[name] = customary[name]
    make_gaps(draft, "codes", codes, "values that stand apart, as codes for a missing value do")


def _is_customary(value: float, beside: list[float], least: float) -> bool:
    """``beside`` are the other suspects of a column, and ``least`` is the least of its rest."""
    if value < 0 <= least and value % 1 == 0:
        return True
    return bool(_CUSTOMARY.fullmatch(f"{value:.15g}")) or abs(value) in (7, 8) and 9 in beside


def _at_end(column: Column, sign: int) -> list[float]:
    """The outermost values that stand apart: the lowest if ``sign`` is 1, and else the highest."""
    values, counts = column.distinct[::sign], column.counts[::sign]
    for k in range(min(MOST_CODES, len(values) - 2), 0, -1):
        outer, rest = values[:k].tolist(), values[k:]
        customary = all(_is_customary(value, outer, rest.min()) for value in outer)
        heaped = all(
            count >= MIN_HEAP or _is_customary(value, outer, rest.min())
            for value, count in zip(outer, counts, strict=False)
        )
        # Heaps are ordinary in a column of few values, or of many ties.
        if not (customary or heaped and len(rest) >= FEW_VALUES):
            continue
        if counts[:k].sum() == 1 and abs(outer[0]) < 99:  # one row at 9 or 88 may be a long tail
            continue
        places = sign * (values[k - 1 :] / 2 - values[k - 1] / 2)  # halved, so as not to overflow
        if customary and sign == 1 and _is_below_amounts(column, k):
            return outer
        if _stands_apart(places, counts[k:], counts[:k].max(), customary or outer[-1] == 0):
            return outer
    return []


def _is_below_amounts(column: Column, k: int) -> bool:
    """Whether the k lowest values are negative heaps, right below amounts that start at 0."""
    values, counts = column.distinct, column.counts
    if not (values[k - 1] < 0 <= values[k] and len(values) > k + 3 and counts[:k].sum() >= 10):
        return False
    if not column.is_whole:
        return True
    # Whole numbers may just have a tail that ends at -1. Their other tail would be as short.
    mirror = 2 * (counts @ values) / counts.sum() - (values[0] - 0.5)
    return bool(
        k == 1 and counts[values > mirror].sum() >= MIN_HEAP and 3 * counts[0] < counts.sum()
    )


def _stands_apart(places: np.ndarray, counts: np.ndarray, size: int, expected: bool) -> bool:
    """Whether ``size`` rows at ``places[0]`` = 0 lie apart from the ``counts`` at the other places.

    An ``expected`` value, such as 99 or 0, need not lie as far out as another.
    """
    gap, steps, rows = places[1], np.diff(places[1:]), np.cumsum(counts)
    step = np.median(steps[:FEW_VALUES])
    low, high = places[1:][np.searchsorted(rows, [0.05 * rows[-1], 0.95 * rows[-1]])]
    if len(counts) < FEW_VALUES:  # ratings: a skipped step, or a jump beyond any of the others
        even = steps.max() < 1.5 * steps.min() and size >= MIN_HEAP and steps.min() == 0.5
        return gap > (1.5 if even else APART) * steps.max()
    if size < MIN_HEAP:  # a few rows could be a long tail
        return gap > 2 * (high - low) > 0
    if not expected:
        return gap > high - low > 0
    near = np.clip([0, size / 2], 2 * MIN_HEAP, rows[-1] / 4)
    first, second = np.interp([near, 2 * near], rows - counts / 2, places[1:])
    return bool(gap > 1.5 * step and (first > APART * (second - first).clip(step / 2)).any())
