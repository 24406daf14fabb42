"""Take gaps that were filled with a mean or a median as missing again."""

import numpy as np

from score.discovery.preparation.draft import Column, Draft
from score.discovery.preparation.heaps import MIN_HEAP, is_related, lone_spike, make_gaps
from score.discovery.preparation.precision import is_multiple, resolution

# A fill may come from more rows than the table has kept, so it can miss their mean or median by
# this many standard errors.
ERRORS = 3.0


def mark_fills(draft: Draft) -> None:
    """A round value, or one on a coarse grid, may be a true heap, so it must also be unrelated."""
    suspects, plain = {}, set()
    for name, column in draft.numbers("fills").items():
        place = _off_grid(column) or lone_spike(column)
        if place is None:
            continue
        value = column.distinct[place]
        rest = column.values[column.seen & (column.ranks != place)]
        unit = resolution(np.unique(rest))
        if _is_central(value, rest, unit):
            suspects[name] = [value]
            if not (_is_on_grid(column, place) or _is_round(value, unit, rest.std())):
                plain.add(name)
    fills = {
        name: values
        for name, values in suspects.items()
        if name in plain or not is_related(draft, name, suspects)
    }
    make_gaps(draft, "fills", fills, "a heap at the mean or median, as filled gaps leave")


def _off_grid(column: Column) -> int | None:
    """The place of the one value between whole numbers, such as 3.27 among ratings."""
    values = column.distinct
    odd = np.flatnonzero(values % 1 != 0)
    if len(odd) != 1 or not 0 < (place := int(odd[0])) < len(values) - 1:
        return None
    return place if column.counts[place] >= MIN_HEAP and values[place] % 1 != 0.5 else None


def _is_on_grid(column: Column, place: int) -> bool:
    """Whether the values are whole, or this one lies midway between two other heaps."""
    steps = np.diff(column.distinct[place - 1 : place + 2])
    heaps = column.counts[[place - 1, place + 1]].min() > 0.01 * column.counts.sum()
    return column.is_whole or bool(heaps and np.isclose(steps[0], steps[1], atol=0))


def _is_central(value: float, rest: np.ndarray, unit: float) -> bool:
    """Whether ``value`` is the mean or the median of ``rest``, once rounded."""
    scale = abs(rest).max()
    error = ERRORS * scale * (rest / scale).std() / np.sqrt(len(rest))
    slack = max(unit, _last_place(value) if _last_place(value) < 20 * error else 0) / 2
    share = ERRORS * 0.5 / np.sqrt(len(rest))
    low, high = np.quantile(rest, np.clip([0.5 - share, 0.5 + share], 0, 1))
    near_mean = abs(value - scale * (rest / scale).mean()) <= error + slack
    return bool(near_mean or low - slack <= value <= high + slack)


def _last_place(value: float) -> float:
    """The place of the last digit that is written: 0.1 for 60.3, and 1 for 40."""
    return 10.0 ** -len(np.format_float_positional(value, trim=".").partition(".")[2])


def _is_round(value: float, unit: float, spread: float) -> bool:
    """Whether people would heap at ``value``: a multiple of 5 in the place after the spread's."""
    step = max(5 * unit, 5 * 10.0 ** (np.floor(np.log10(spread)) - 1))
    return bool(is_multiple(np.array(value), step))
