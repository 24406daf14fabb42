"""A table of samples, from CSV, TSV, xlsx, Parquet, npy or standard input."""

import re
from collections.abc import Sequence
from itertools import chain, islice

import numpy as np
import pandas as pd

from score.core.errors import InputError
from score.core.limits import check_size
from score.reading.arrays import Choose, read_npy, read_parquet
from score.reading.cells import MAX_WIDTH, Grid, Row, sheet_grid, text_grid
from score.reading.covariance import refuse_covariance_rows, refuse_covariance_text
from score.reading.layout import INDEX_NAME, find_layout
from score.reading.names import choose_columns
from score.reading.numerals import Style, find_styles, is_number, is_whole
from score.reading.sources import Source, file_format, opened, text_lines

_HEAD = 500  # rows that decide the layout and the style of the numbers
_BLOCK_CELLS = 200_000  # held as text at one time
_SUMMARY = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)


def read_table(
    path: Source,
    *,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a table of samples as people save it.

    The format is found from the content: delimited text, xlsx, Parquet or npy, gzipped or not.
    Titles, blank rows and an index column are left out. docs/input.md lists the forms and limits.

    Parameters
    ----------
    path : str or path-like
        The file, or ``"-"`` for standard input.
    columns : sequence of str, optional
        The columns to keep; by default, all. They come back in the table's order.
    exclude : sequence of str, default ()
        Columns to leave out.
    header : bool, optional
        Whether a first row of numbers holds names. By default this is judged from the rows below.
    decimal : {".", ","}, optional
        The decimal mark, for a file where ``1,234`` could be read either way.
    sheet : str, optional
        The worksheet, for a workbook that holds several tables.

    Returns
    -------
    pandas.DataFrame
        Missing cells are NaN, and text stays text. With no header the columns are ``x0``, ``x1``,
        and so on. ``attrs["notes"]`` lists what was skipped or assumed, and ``attrs["left_out"]``
        the columns not chosen.

    Raises
    ------
    InputError
        If the file is unreadable, ambiguous or past a limit. The message names the file and cause.

    See Also
    --------
    score.discover : Takes the table, or its path.

    Examples
    --------
    >>> from pathlib import Path
    >>> from score.reading import read_table
    >>> _ = Path("trial.csv").write_text("id;dose;response\\n1;0,5;1,2\\n2;1,0;\\n")
    >>> read_table("trial.csv", exclude=["id"])
       dose  response
    0   0.5       1.2
    1   1.0       NaN
    """
    if decimal not in (None, ".", ","):
        raise InputError(f"the decimal mark must be '.' or ',', not {decimal!r}")

    left_out: list[str] = []

    def choose(names: list[str]) -> list[int]:
        chosen = choose_columns(names, columns, exclude)
        check_size(0, len(chosen))
        left_out.extend(sorted(set(names) - {names[j] for j in chosen}))
        return chosen

    with opened(path) as file:
        kind = file_format(file)
        if sheet is not None and kind != "xlsx":
            raise InputError("--sheet is given, but this is not an .xlsx workbook")
        if kind in ("parquet", "npy"):
            frame = (read_npy if kind == "npy" else read_parquet)(file, choose)
        elif kind == "xlsx":
            grid = Grid(refuse_covariance_rows(sheet_grid(file, sheet).rows), None)
            frame = _read_grid(grid, 0, choose, header, decimal)
        else:
            lines, encoding = text_lines(file)
            numbered = sum(map(bool, map(re.compile(r"\d").search, lines)))
            grid = text_grid(lines, MAX_WIDTH if columns is None else 10 * MAX_WIDTH)
            refuse_covariance_text(lines)
            frame = _read_grid(grid, numbered - _HEAD, choose, header, decimal)
            if encoding == "cp1252" and not all(map(str.isascii, lines)):
                frame.attrs["notes"].insert(
                    0, "read as Windows-1252; if the names look wrong, save the file as UTF-8"
                )
    frame.attrs = {"notes": [], **frame.attrs, "left_out": left_out}
    return frame


def _read_grid(
    grid: Grid, fewest_rows: int, choose: Choose, header: bool | None, decimal: str | None
) -> pd.DataFrame:
    head = list(islice(grid.rows, 1))
    if not head:
        raise InputError("the file is empty")
    head += islice(grid.rows, min(_HEAD, 40 + _BLOCK_CELLS // len(head[0].cells)))
    ragged = grid.delimiter is None
    layout = find_layout(head, header, ragged)
    notes = list(layout.notes)
    data = [_padded_row(row, layout.width, ragged) for row in head[layout.start :]]
    named, blank = _name_columns(layout.names, data, layout.width, notes)
    positions, labels = list(named), list(named.values())
    chosen = {labels[k]: positions[k] for k in choose(labels)}
    check_size(fewest_rows, len(chosen))

    usual = None if grid.delimiter == ";" else "."
    sample = {name: [row.cells[j] for row in data] for name, j in chosen.items()}
    styles = find_styles(sample, decimal, usual)
    rows = chain(data, (_padded_row(row, layout.width, ragged) for row in grid.rows))
    parts: dict[str, list[np.ndarray]] = {name: [Style().values([])] for name in chosen}
    n, last = 0, None
    while block := list(islice(rows, 1 + _BLOCK_CELLS // layout.width)):
        n, last = n + len(block), block[-1]
        check_size(n, len(chosen))
        cells = list(zip(*(row.cells for row in block), strict=True))
        for j in blank:
            if any(cells[j]):
                line = next(row.line for row in block if row.cells[j])
                raise InputError(f"line {line} has a value in column {j + 1}, which has no name")
        for (name, j), style in zip(chosen.items(), styles, strict=True):
            parts[name].append(style.values(cells[j]))
    for label in filter(_SUMMARY.fullmatch, last.cells if last else ()):
        if last and not any(label in row.cells for row in data if row.line != last.line):
            raise InputError(f"line {last.line} is a summary ({label!r}), not a sample; delete it")
    frame = pd.DataFrame({name: np.concatenate(parts.pop(name)) for name in chosen})
    frame.attrs["notes"] = notes
    return frame


def _padded_row(row: Row, width: int, ragged: bool) -> Row:
    found = len(row.cells)
    if found == width:
        return row
    if any(row.cells[width:]) or (found < width and not ragged):
        cause = (
            "is there a decimal comma, or a separator outside quotation marks?"
            if found > width
            else "is it a footnote, or cut short?"
        )
        raise InputError(
            f"line {row.line} has {found} cells, but the table has {width} columns; {cause}"
        )
    return Row(row.line, (row.cells + [""] * width)[:width])


def _name_columns(
    header: list[str] | None, data: list[Row], width: int, notes: list[str]
) -> tuple[dict[int, str], list[int]]:
    """The variables' names by position, and the positions of the blank columns."""
    names = header or [""] * width
    blank = [j for j in range(width) if not names[j] and not any(row.cells[j] for row in data)]
    used = [j for j in range(width) if j not in blank]
    if header is None:
        return {j: f"x{k}" for k, j in enumerate(used)}, blank
    named = {}
    for j in used:
        cells = (row.cells[j] for row in data)
        labels = j == used[0] and all(is_whole(cell) or not is_number(cell) for cell in cells)
        if INDEX_NAME.fullmatch(names[j]) or (labels and not names[j]):
            notes.append(f"left out column {j + 1}, an index of row labels")
        else:
            named[j] = names[j] or f"column {j + 1}"
            if not names[j]:
                notes.append(f"column {j + 1} has no name, so it is called {named[j]!r}")
    return named, blank
