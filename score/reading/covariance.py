"""Recognise a covariance or correlation matrix, which people give where samples are needed."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import tee

from score.core.errors import InputError
from score.reading.cells import Row, split_rows
from score.reading.numerals import is_number, parse_cell

_LINES_ABOVE = 8  # titles, comments and the sample size
_MESSAGE = (
    "this is a covariance or correlation matrix, such as Tetrad reads, and not a table of samples; "
    "the methods use the shapes of the relations, so give the data, with a row for each observation"
)


def refuse_covariance_text(lines: list[str]) -> None:
    """A triangle has no two rows of one length to show its delimiter, so each is tried."""
    for delimiter in "\t;, ":
        with suppress(InputError):  # With the wrong delimiter, a long line is one oversized cell.
            if _is_covariance(split_rows(lines, delimiter)):
                break
    else:
        return
    raise InputError(_MESSAGE)


def refuse_covariance_rows(rows: Iterator[Row]) -> Iterator[Row]:
    """The same rows, unless they hold such a matrix."""
    rows, copy = tee(rows)
    if _is_covariance(copy):
        raise InputError(_MESSAGE)
    return rows


def _is_covariance(rows: Iterable[Row]) -> bool:
    filled: Iterator[list[str]] = (list(filter(None, row.cells)) for row in rows)
    for _ in range(_LINES_ABOVE):
        names = next(filled, [])
        filled, below = tee(filled)
        if len(names) > 1 and not any(map(is_number, names)) and _is_matrix(below, len(names)):
            return True
    return False


def _is_matrix(rows: Iterator[list[str]], width: int) -> bool:
    """Whether the rows are a lower triangle or a symmetric square, with a positive diagonal."""
    top: list[str] = []
    size = 0
    for cells in rows:
        if not any(map(is_number, cells[:2])):  # Tetrad's knowledge may follow the matrix.
            break
        cells = cells if is_number(cells[0]) else cells[1:]
        top = top or cells
        is_square = len(top) > 1
        if len(cells) != (len(top) if is_square else size + 1) or size >= min(width, len(cells)):
            return False
        if not _value(cells[size]) > 0:
            return False
        if is_square and not math.isclose(_value(cells[0]), _value(top[size]), rel_tol=1e-6):
            return False
        size += 1
    # The header may name the column of labels too.
    return size >= max(2, width - 1) and len(top) in (1, size)


def _value(cell: str) -> float:
    return math.nan if isinstance(value := parse_cell(cell), str) else value
