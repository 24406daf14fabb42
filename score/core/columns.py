"""A table from any library as named columns of numbers, with codes for its categories."""

import re
import sys
from collections.abc import Hashable, Mapping, Sequence
from datetime import date, time, timedelta
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from score.core.errors import LEAVE_OUT, InputError, listing
from score.core.limits import MIN_ROWS, check_names, check_size, composed

MAX_LEVELS = 20  # of text that nobody declared to be a category
ID_NAME = re.compile(r"(?i:(^|[\W_])(uu|gu)?id($|[\W_]))|[a-z]I[dD]$")

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(?i)(\d{1,4}([-/.])\d\d?\2\d{1,4}|(19|20)\d\d[-/](0\d|1[012])|\d\d?:\d\d(:\d\d)?"
    rf"|(\d\d?[ -])?{_MONTH}[ -](\d\d?,? )?\d{{2,4}})([ T].*)?"
)
_NUMERAL = re.compile(r"\s*[+-]?(\d[\d,]*\.?\d*|\.\d+)([eE][+-]?\d+)?\s*")


def as_table(X: Any) -> Any:
    """A pandas DataFrame if X names its columns, and else an array. The cells are not checked."""
    if hasattr(X, "toarray"):
        raise InputError("the samples are a sparse matrix; pass X.toarray()")
    if _is_frame(X):
        return X
    labels = next((getattr(X, key) for key in ("colnames", "columns") if hasattr(X, key)), None)
    fields = getattr(getattr(X, "dtype", None), "names", None)
    try:
        if labels is not None and hasattr(X, "to_pandas"):  # Arrow, Polars, Astropy and the like
            return X.to_pandas()
        if hasattr(X, "__arrow_c_stream__") and getattr(X, "ndim", 2) == 2:
            import pyarrow

            return pyarrow.table(X).to_pandas()
        if isinstance(X, Mapping) or fields or labels is not None:
            import pandas

            if labels is None:
                return pandas.DataFrame(X)
            return pandas.DataFrame(np.asarray(X), columns=list(labels))
    except (ValueError, TypeError) as error:
        raise InputError(f"the data are not a table: {error}") from None
    try:
        return X if np.ma.isMaskedArray(X) else np.asarray(X)
    except ValueError:
        raise InputError("the rows of the samples differ in length") from None


def as_numbers(
    X: Any, categories: bool | Sequence[int]
) -> tuple[np.ndarray, list[str], dict[int, list[str]]]:
    """The values (n, d) with NaN where missing, the names, and the levels of coded columns."""
    X = as_table(X)
    names = _names(X)
    declared = set() if isinstance(categories, bool) else set(categories)
    if strays := declared - set(range(len(names))):
        raise InputError(
            f"categories are given by position, and there is no column {strays.pop()!r}"
        )
    types = list(X.dtypes) if _is_frame(X) else [X.dtype] * len(names)
    plain = [isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in types]
    if all(plain) and not declared:
        filled = np.ma.filled(X.astype(float), np.nan) if np.ma.isMaskedArray(X) else X
        return np.array(filled, dtype=float, order="C"), names, {}

    values, levels, faults = np.empty(X.shape), {}, []
    for j, name in enumerate(names):
        if plain[j] and j not in declared and _is_frame(X):
            values[:, j] = X.iloc[:, j]
            continue
        cells, marked = column_cells(X, j), j in declared or types[j].name == "category"
        if all(map(_is_number, cells)):
            values[:, j] = cells
            if not marked or categories is False:
                continue
            cells = [
                cell if np.isfinite(x) else None
                for cell, x in zip(cells, values[:, j], strict=True)
            ]
        if fault := _why_not_categorical(name, cells, marked):
            faults.append(f"{name!r} ({fault})")
        else:
            values[:, j], found = by_first_appearance(cells)
            levels[j] = list(map(_label, found))
    if faults:
        raise InputError(
            f"neither numbers nor a category in {listing(faults)}; correct the cells, "
            f"or leave each such column out {LEAVE_OUT}"
        )
    many = [
        f"{names[j]!r} ({listing(map(repr, found), most=4)})"
        for j, found in levels.items()
        if len(found) > 2
    ]
    if many and categories is False:
        raise InputError(
            f"text of more than two levels in {listing(many)}, which this method cannot model; "
            "--method score_flex can (in Python, 'score_flex' or ScoreGP(noise='learned')), "
            f"or leave each such column out {LEAVE_OUT}"
        )
    return values, names, levels


def by_first_appearance(cells: Sequence[Hashable]) -> tuple[list[float], list[Any]]:
    """Each cell's code, NaN for None, and the levels in the codes' order."""
    levels = [level for level in dict.fromkeys(cells) if level is not None]
    codes = {level: float(k) for k, level in enumerate(levels)}
    return [codes.get(cell, np.nan) for cell in cells], levels


def renumbered(codes: np.ndarray, levels: Sequence[str]) -> tuple[np.ndarray, list[str]]:
    """The codes (n,) by first appearance, with their gaps kept, and the levels that occur."""
    seen = ~np.isnan(codes)
    used, first, place = np.unique(codes[seen], return_index=True, return_inverse=True)
    order, fresh = np.argsort(first), np.full(len(codes), np.nan)
    fresh[seen] = np.argsort(order)[place]
    return fresh, [levels[int(code)] for code in used[order]]


def _is_frame(X: Any) -> bool:
    pandas = sys.modules.get("pandas")  # importing it would cost every job a second
    return pandas is not None and isinstance(X, pandas.DataFrame)


def _names(X: Any) -> list[str]:
    if X.ndim != 2:
        raise InputError(
            "the samples must be a table, with a row for each observation and at least 2 columns, "
            f"but their shape is {X.shape}"
        )
    n, d = X.shape
    check_size(n, d)
    names = [str(label) for label in X.columns] if _is_frame(X) else [f"x{j}" for j in range(d)]
    check_names(names)
    if d < 2:
        raise InputError(f"at least 2 columns are needed, but the table has {d}")
    if n < MIN_ROWS:
        raise InputError(f"too few rows: at least {MIN_ROWS} are needed, but the table has {n}")
    return names


def column_cells(X: Any, j: int) -> list[Any]:
    """Column j as Python objects, with None for every kind of gap, and accents composed."""
    if _is_frame(X):
        column = X.iloc[:, j]
        cells = [None if gap else cell for gap, cell in zip(column.isna(), column, strict=True)]
    else:
        cells = X[:, j].astype(str if X.dtype.kind in "mM" else object).tolist()
        cells = [None if isinstance(cell, float) and np.isnan(cell) else cell for cell in cells]
    return [composed(cell.strip()) or None if isinstance(cell, str) else cell for cell in cells]


def is_date(cell: object) -> bool:
    """Whether a cell is a date, a time or a duration, or is text that is written like one."""
    if isinstance(cell, str):
        return bool(_DATE.fullmatch(cell))
    return isinstance(cell, date | time | timedelta)


def is_word(cell: object) -> bool:
    """Whether a cell is text that is no number."""
    return isinstance(cell, str) and not _NUMERAL.fullmatch(cell)


def _is_number(cell: object) -> bool:
    return cell is None or isinstance(cell, float | Real | Decimal | np.bool_)


def _label(level: object) -> str:
    return f"{level:.15g}" if isinstance(level, float) else str(level)


def _why_not_categorical(name: str, cells: list[Any], marked: bool) -> str:
    """Why the column cannot be a category, or "" if it can.

    ``marked`` says that the user declared it as one.
    """

    def example(rows: list[int]) -> str:
        return f"row {rows[0] + 1} holds {str(cells[rows[0]])[:40]!r}"

    filled = [row for row, cell in enumerate(cells) if cell is not None]
    if not filled:
        return "it is empty"
    words = [
        row for row in filled if not (_is_number(cells[row]) or _NUMERAL.fullmatch(str(cells[row])))
    ]
    first = cells[(words or filled)[0]]
    if isinstance(first, date | time | timedelta) or (words and _DATE.fullmatch(str(first))):
        return f"dates or times: {example(words)}"
    if not marked and (odd := [row for row in words if not isinstance(cells[row], str)]):
        return example(odd)
    count = len({str(cells[row]) for row in filled})
    numbers = count - len({str(cells[row]) for row in words})
    if words and not marked and (2 * numbers >= count or 2 * len(words) <= len(filled)):
        return f"text among numbers: {example(words)}"
    if not marked and ID_NAME.search(name):
        return f"an ID: {example(filled)}"
    if marked and count > MAX_LEVELS and count == len(filled):
        return f"no level repeats: {example(filled)}"
    if not marked and count > min(MAX_LEVELS, max(2, len(filled) // 2)):
        kind = "free text or an ID" if words else "numbers stored as text"
        return (
            f"{kind}: {example(filled)}, one of {count} values, "
            f"where a category repeats at most {MAX_LEVELS}"
        )
    return f"one text throughout: {example(filled)}" if count == 1 and not marked else ""
