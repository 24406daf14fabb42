"""Condition each time series on its own past, so that unrelated series are not joined.

A series gets an auxiliary cause: its forecast from earlier rows. An edge must then explain what the
past does not.
"""

import numpy as np

from score.core.collinearity import NEARLY_COLLINEAR, standardized
from score.core.columns import MAX_LEVELS
from score.core.errors import listing
from score.core.limits import MIN_ROWS
from score.discovery.preparation.draft import Column, Draft
from score.discovery.preparation.forecasts import forecast
from score.discovery.preparation.runs import comes_in_runs, is_contiguous, is_cyclic, run_starts
from score.discovery.preparation.serial_correlation import find_sorting, serial_columns
from score.discovery.preparation.timelines import Timeline, best_timeline, is_even
from score.discovery.scaling import clip_extremes

PERSISTENT = 0.2  # a forecast leaves under this share of the variance
LINKED = 3.5  # the z-score of the partial correlation of two series' surprises


def condition_on_past(draft: Draft) -> None:
    if not draft.numbers("series"):
        return
    line = best_timeline(draft)
    series, fixed = _find_series(draft, line)
    # Chance agreement needs two series. One alone is as good as independent rows.
    if not series or (len(series) < 2 and line.clock not in draft.times):
        return
    order = f"in the order of {line.clock!r}" if line.clock else "in the file's order"
    within = f" within each {line.unit!r}" if line.unit else ""
    seen = f"neighbouring rows, {order}{within}, are correlated in {listing(map(repr, series))}"
    later = np.arange(draft.n) > line.starts
    if not draft.request.can.prior or later.sum() < MIN_ROWS:
        draft.caution(
            "series",
            f"{seen}, but this method assumes independent rows, and will join unrelated series; "
            "use score_flex, or take differences between rows (in pandas, .diff())",
            series,
        )
        return
    draft.keep_rows(line.rows)
    _add_forecasts(draft, line, series, fixed)
    _add_last_levels(draft, fixed)
    draft.keep_rows(later)
    done = "so each was conditioned on its own past, and an edge is an effect within one row"
    # Other evenly spaced numbers may be a grid of doses, so a clock among the columns stays.
    if clocks := [
        name for name in draft.times if line.clock in draft.times and name not in draft.columns
    ]:
        done += f"; {listing(map(repr, clocks))} only orders the rows"
        draft.times.clear()
    draft.roots += [name for name in fixed if name in draft.columns]
    draft.note("series", f"{seen}, {done}", "takes the rows as independent")


def _find_series(draft: Draft, line: Timeline) -> tuple[list[str], list[str]]:
    """The columns that are series, and those that follow from a row's place, as a weekday does."""
    columns = {name: c for name, c in draft.columns.items() if len(c.distinct) > 1}
    ranks = {name: column.ranks[line.rows] for name, column in columns.items()}
    cyclic = [name for name in columns if is_cyclic(ranks[name], line.starts)]
    coded = [name for name, c in columns.items() if c.is_category or name in (*cyclic, line.unit)]
    # A table may be sorted by a category, in any order of its levels.
    blocks = [name for name in coded if comes_in_runs(ranks[name])]
    starts = np.max([line.starts, *(run_starts(ranks[name]) for name in blocks)], axis=0)
    computed = [relation.computed for relation in draft.relations]
    names = [name for name in columns if name not in (*coded, *draft.traits)]
    if line.clock in cyclic and line.clock not in draft.times:
        names.append(line.clock)
        coded.remove(line.clock)
    if not names:
        return [], []
    X = standardized(np.array([columns[name].values[line.rows] for name in names]).T)
    Z = np.where(
        np.isnan(X), np.nan, np.array([columns[name].scores()[line.rows] for name in names]).T
    )
    sorting = find_sorting(X, starts)
    factors = [ranks[name] for name in coded]
    if len(cyclic) > 1:  # the cells of a factorial design, if they are repeated
        cells = np.unique([ranks[name] for name in cyclic], axis=1, return_inverse=True)[1].ravel()
        factors += [cells] if 3 * cells.max() < draft.n else []
    found = [names[j] for j in serial_columns(X, Z, sorting, factors)]
    fixed = [*cyclic, *(name for name in blocks if is_contiguous(ranks[name]))]
    for j in sorting.ordered:  # one that rises by uneven steps is a running total
        is_total = found and j == sorting.key and not is_even(columns[names[j]])
        (found if is_total else fixed).append(names[j])
    series = [name for name in names if name in found and name not in computed]
    fixed += [name for name in (line.unit, line.clock) if name in columns]
    return [name for name in series if not draft.request.skips("series", name)], fixed


def _add_forecasts(draft: Draft, line: Timeline, series: list[str], fixed: list[str]) -> None:
    factors = [
        column.ranks
        for name, column in draft.columns.items()
        if name not in (line.unit, line.clock) and len(column.distinct) <= 3 * MAX_LEVELS
        if column.is_category or name in fixed
    ]
    later, surprises = np.arange(draft.n) > line.starts, {}
    for name in series:
        x = standardized(clip_extremes(draft.columns[name].values[:, None]))[:, 0]
        expected = forecast(x, line.starts, factors)
        surprise = (x - expected)[later]
        if np.nanstd(surprise) < NEARLY_COLLINEAR / 10:
            fixed.append(name)
        elif np.ptp(expected[later]) > 0:
            _add_past(draft, name, Column(expected))
            surprises[name] = np.nan_to_num(surprise - np.nanmean(surprise))
    if len(surprises) < 2:
        return
    # A persistent series is so like its forecast that only their difference explains anything.
    # A search that adds one cause at a time would miss that, so it is given the forecast.
    names, R = list(surprises), np.array(list(surprises.values()))
    P = np.linalg.inv(np.corrcoef(R) + 0.01 * np.eye(len(R)))
    z = (
        abs(P)
        / np.sqrt(np.outer(P.diagonal(), P.diagonal()))
        * np.sqrt(max(0, R.shape[1] - len(R)))
    )
    for i, j in np.argwhere((z > LINKED) & (R.var(axis=1) < PERSISTENT)[:, None]):
        if i != j:
            draft.required.append((draft.pasts[names[i]], names[j]))


def _add_last_levels(draft: Draft, fixed: list[str]) -> None:
    """A category that persists from row to row has its previous level as its past."""
    for name, column in list(draft.columns.items()):
        free = name not in (*fixed, *draft.groups, *draft.traits)
        if column.is_category and free and comes_in_runs(column.ranks):
            _add_past(draft, name, Column(np.roll(column.values, 1), column.levels))


def _add_past(draft: Draft, name: str, column: Column) -> None:
    draft.pasts[name] = past = draft.unused_name(f"{name} (past)")
    draft.columns[past] = column
    draft.auxiliary.append(past)
    draft.roots.append(past)
    draft.required.append((past, name))
