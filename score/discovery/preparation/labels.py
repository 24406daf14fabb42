"""Start a draft from a DataFrame, with its dates and its text of many levels."""

import re
import warnings
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from score.core.checks import COUNTER_NAME
from score.core.columns import (
    ID_NAME,
    as_numbers,
    by_first_appearance,
    column_cells,
    is_date,
    is_word,
)
from score.core.errors import LEAVE_OUT, InputError, listing
from score.core.limits import check_names
from score.discovery.preparation.categories import ROWS_PER_LEVEL, repeats_its_values
from score.discovery.preparation.draft import Column, Draft
from score.discovery.preparation.request import Request

_TIME_OF_DAY = re.compile(r"\d\d?:.*")  # or a duration, which is a measurement


def start_draft(frame: pd.DataFrame, request: Request) -> Draft:
    """Words that repeat become a category, however many they are. So do dates that repeat."""
    names = [str(label) for label in frame.columns]
    check_names(names)
    frame, times = frame.set_axis(names, axis=1), {}
    declared = {*request.groups, *request.categorical}
    for j, name in enumerate(names):
        if frame.dtypes.iloc[j].kind in "biuf":
            continue
        cells = column_cells(frame, j)
        filled = [cell for cell in cells if cell is not None]
        kinds = set(map(str, filled))
        if len(kinds) < 2:
            continue
        repeats = len(filled) >= ROWS_PER_LEVEL * len(kinds) and not request.skips("groups", name)
        if not isinstance(filled[0], timedelta) and all(map(is_date, filled)):
            times[name] = _in_time_order(cells)
            if name in declared or (repeats and not _TIME_OF_DAY.fullmatch(str(filled[0]))):
                frame[name] = times[name].values
                declared.add(name)
        elif repeats and all(isinstance(cell, str) for cell in filled):
            # Numbers with a stray word among them are still to be refused.
            words = set(filter(is_word, kinds))
            if 2 * len(words) > len(kinds) and 2 * sum(c in words for c in filled) > len(filled):
                declared.add(name)
    kept = [name for name in names if name in declared or name not in times]
    positions = [j for j, name in enumerate(kept) if name in declared]
    marked = frame[kept].astype({name: object for name in _plain_numbers(frame, declared, request)})
    values, kept, levels = as_numbers(marked, positions or True)
    columns = {name: Column(values[:, j], levels.get(j)) for j, name in enumerate(kept)}
    for name in columns.keys() & times.keys():
        columns[name] = times[name]
    for name in [name for name in kept if _counts_rows(name, columns[name]) and len(columns) > 2]:
        times[name] = columns.pop(name)
    return Draft(request, columns, times)


def review_labels(draft: Draft) -> None:
    """Once copies are dropped, dates or words may no longer repeat, and so be no category."""
    declared = {*draft.request.groups, *draft.request.categorical}
    for name, column in list(draft.columns.items()):
        if name in declared or not column.is_category or repeats_its_values(column):
            continue
        if name in draft.times:
            del draft.columns[name]
        elif column.counts.max() == 1:
            raise InputError(
                f"{name!r} repeats only where whole rows do, so it is an ID and no category; "
                f"leave it out {LEAVE_OUT}"
            )


def refuse_unusable(draft: Draft) -> None:
    """Refuse dates that no step has found a use for, and categories that a method cannot take."""
    for name, column in draft.times.items():
        if column.levels is None:
            draft.columns[name] = column  # for the checks to judge
        elif name not in draft.columns:
            raise InputError(
                f"neither numbers nor a category in {name!r} (dates or times, such as "
                f"{column.levels[0][:40]!r}, along which no column is a time series); "
                f"leave it out {LEAVE_OUT}"
            )
    many = [
        f"{name!r} ({listing(map(repr, column.levels or ()), most=4)})"
        for name, column in draft.columns.items()
        if column.is_category and name not in draft.request.groups
    ]
    if many and not draft.request.can.categories:
        raise InputError(
            f"more than two levels in {listing(many)}, which this method cannot model; score_flex "
            f"can, if it is the only method; or else name each such column with --group, or leave "
            f"it out {LEAVE_OUT}"
        )


def _counts_rows(name: str, column: Column) -> bool:
    """Whether whole numbers never repeat, and are named as an ID or a counter."""
    named = ID_NAME.search(name) or COUNTER_NAME.fullmatch(name)
    return bool(named) and column.is_whole and len(column.distinct) == len(column.values)


def _plain_numbers(frame: pd.DataFrame, declared: set[str], request: Request) -> list[str]:
    """The pandas categoricals of numbers, which a method without categories takes as numbers."""
    return [
        name
        for name, kind in frame.dtypes.items()
        if not request.can.categories and name not in declared
        if kind.name == "category" and kind.categories.dtype.kind in "biuf"
    ]


def _in_time_order(cells: list[Any]) -> Column:
    """Dates as codes that rise with time. If pandas cannot read them all, they keep their order."""
    codes, levels = by_first_appearance([cell and str(cell) for cell in cells])
    with warnings.catch_warnings(action="ignore"):  # that it had to guess the format
        dates = pd.to_datetime(pd.Series(levels), errors="coerce", utc=True)
    order = np.arange(len(levels)) if dates.isna().any() else dates.argsort().to_numpy()
    place = np.append(np.argsort(order), np.nan)
    return Column(place[np.nan_to_num(codes, nan=-1).astype(int)], [levels[k] for k in order])
