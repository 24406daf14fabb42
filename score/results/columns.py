"""The columns of runs.csv, and how a value becomes a cell."""

import csv
import io
import json
import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any

from score.writing.escaping import spreadsheet_cell

STATUSES = ("ok", "error", "timeout")
SORTABILITY = ("varsortability", "r2_sortability")
COSTS = ("seconds", "peak_mb")
FIT = ("seed", "method", "status", *COSTS)
TRAILING = (*SORTABILITY, "note", "log")
#: Names that neither a generator's option nor a metric may take.
RESERVED = ("generator", *FIT, *TRAILING, "format_version")
#: Columns by the format that added them. Users could already take these names, so ours give way.
ADDED = {
    **dict.fromkeys(("weight", "commit", "machine", "origin", "answer"), 2),
    **dict.fromkeys(("code", "cpu_seconds"), 3),
}


def added(taken: Iterable[str]) -> dict[str, str]:
    """The heading of each added column: its name, with one underscore more than any in use."""
    taken = list(taken)
    return {name: last + "_" if (last := longest(name, taken)) else name for name in ADDED}


def longest(name: str, header: Iterable[str]) -> str:
    """Of ``name``, ``name_``, ``name__`` and so on, the longest in ``header``, or ""."""
    return max((heading for heading in header if heading.rstrip("_") == name), key=len, default="")


def option_text(value: Any) -> str:
    """An option's value as its cell holds it."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def option_value(text: str) -> Any:
    """Undo ``option_text``. Only what it could have written changes, so "007" stays text."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return text
    return value if option_text(value) == text else text


def csv_line(values: Iterable[Any]) -> str:
    """One row, with its text made inert for spreadsheets."""
    text = io.StringIO()
    # Only with its default line ending does the writer quote a carriage return.
    csv.writer(text).writerow(map(_cell, values))
    return text.getvalue().removesuffix("\r\n") + "\n"


def _cell(value: Any) -> str:
    if isinstance(value, str):
        return spreadsheet_cell(value)
    if isinstance(value, Real) and not isinstance(value, Integral):
        return "" if math.isnan(value) else repr(float(value))
    return option_text(value)
