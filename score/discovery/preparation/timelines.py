"""Find the unit and the clock that order the rows so that neighbours are most alike."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from score.discovery.preparation.draft import Column, Draft
from score.discovery.preparation.forecasts import without_means
from score.discovery.preparation.runs import is_contiguous, is_cyclic, run_starts
from score.discovery.preparation.serial_correlation import autocorrelation

MIN_LENGTH = 3  # rows in a unit, on average
_MOST_UNITS = 6
_MOST_COLUMNS = 30


@dataclass(frozen=True, eq=False)
class Timeline:
    """``rows`` (n,) in time order within each ``unit``: by the ``clock``, or else as in the file.

    starts (n,): in that order, the first row of each row's series.
    """

    unit: str | None
    clock: str | None
    rows: np.ndarray
    starts: np.ndarray


def best_timeline(draft: Draft) -> Timeline:
    options = list(_timelines(draft))
    if len(options) == 1:
        return options[0]
    factors = [c.ranks for c in draft.columns.values() if c.levels is not None]
    clocks = {line.clock for line in options}
    columns = [c for name, c in draft.numbers("series").items() if name not in clocks]
    rest = [
        without_means(np.where(column.seen, column.scores(), np.nan), factors)
        for column in columns[:_MOST_COLUMNS]
    ]

    def likeness(line: Timeline) -> float:
        return sum(autocorrelation(x[line.rows], line.starts, 1)[0] for x in rest)

    return max(options, key=likeness)


def is_even(column: Column) -> bool:
    """Whether most steps between the values are the same, as those of days or years are."""
    steps = np.diff(column.distinct)
    return len(steps) >= 2 and np.mean(steps < 1.001 * steps.min()) > 0.7


def _timelines(draft: Draft) -> Iterator[Timeline]:
    """Those with a clock come first, so that they win a tie."""
    n = draft.n
    clocks = {name: c for name, c in draft.numbers("series").items() if c.seen.all() and is_even(c)}
    clocks = draft.times | clocks
    units = [
        name
        for name, column in draft.columns.items()
        if name not in draft.times and 1 < len(column.distinct) <= n / MIN_LENGTH
        if column.levels is not None
    ]
    units.sort(key=lambda name: -len(draft.columns[name].distinct))
    for unit in (None, *units[:_MOST_UNITS]):
        codes = draft.columns[unit].ranks if unit else np.zeros(n, int)
        # Any category splits a single series into parts, but those are no series of their own.
        evident = unit in (None, *draft.groups) or is_contiguous(codes) or is_cyclic(codes)
        fitting = [
            clock
            for clock, column in clocks.items()
            if clock != unit and (evident or column.counts.max() > 1) and _tell_apart(codes, column)
        ]
        dates = [clock for clock in fitting if clock in draft.times]  # these leave no doubt
        for clock in dates or fitting:
            rows = np.lexsort([clocks[clock].ranks, codes])
            yield Timeline(unit, clock, rows, run_starts(codes[rows]))
        if evident and not dates:
            rows = np.argsort(codes, kind="stable")
            yield Timeline(unit, None, rows, run_starts(codes[rows]))


def _tell_apart(codes: np.ndarray, clock: Column) -> bool:
    """Whether no two rows of a unit have the same time."""
    slots = len(clock.distinct) + 1
    return (codes.max() + 1) * slots >= len(codes) and (
        len(np.unique(codes * slots + clock.ranks)) == len(codes)
    )
