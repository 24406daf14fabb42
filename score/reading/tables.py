"""A table of samples, from CSV, TSV, xlsx, Parquet, npy or standard input."""

import re
from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import IO

import numpy as np
import pandas as pd

from score.core.checks import MAX_CELLS, MAX_ROWS, check_names, check_size
from score.core.errors import InputError
from score.reading.cells import Grid, Row, count_lines, sheet_grid, text_grid
from score.reading.layout import INDEX_NAME, find_layout
from score.reading.names import choose_columns
from score.reading.numerals import Style, find_styles, is_number, is_whole
from score.reading.sources import Source, file_format, opened, parsing

_HEAD = 500  # rows that decide the layout and the style of the numbers
_BLOCK_CELLS = 200_000  # held as text at one time
_SUMMARY = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)

Choose = Callable[[list[str]], list[int]]


def read_table(
    path: Source,
    *,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    header: bool | None = None,
    decimal: str | None = None,
    sheet: str | None = None,
) -> pd.DataFrame:
    """Read a table; "-" is standard input.

    Missing cells become NaN and text stays text, for ``score.checks`` to judge. ``attrs["notes"]``
    lists what was skipped or assumed, and ``attrs["left_out"]`` the columns not chosen.
    ``header``, ``decimal`` and ``sheet`` settle a file that is refused as ambiguous.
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
            frame = (_read_npy if kind == "npy" else _read_parquet)(file, choose)
        elif kind == "xlsx":
            frame = _read_grid(sheet_grid(file, sheet), 0, choose, header, decimal)
        else:
            lines = count_lines(file, MAX_ROWS + 2 * _HEAD)
            frame = _read_grid(text_grid(file), lines - _HEAD, choose, header, decimal)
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
    notes = grid.notes + layout.notes
    data = [_evened(row, layout.width, ragged) for row in head[layout.start :]]
    named, blank = _name_columns(layout.names, data, layout.width, notes)
    positions, labels = list(named), list(named.values())
    chosen = {labels[k]: positions[k] for k in choose(labels)}
    check_size(fewest_rows, len(chosen))

    usual = None if grid.delimiter == ";" else "."
    sample = {name: [row.cells[j] for row in data] for name, j in chosen.items()}
    styles = find_styles(sample, decimal, usual)
    rows = chain(data, (_evened(row, layout.width, ragged) for row in grid.rows))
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


def _evened(row: Row, width: int, ragged: bool) -> Row:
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


def _read_parquet(file: IO[bytes], choose: Choose) -> pd.DataFrame:
    import pyarrow.parquet

    with parsing("Parquet"):
        table = pyarrow.parquet.ParquetFile(file)
        index = (table.schema_arrow.pandas_metadata or {}).get("index_columns", [])
        stored = table.schema_arrow.names
        check_names(stored)
        names = [name for name in stored if name not in index and not INDEX_NAME.fullmatch(name)]
        chosen = [names[j] for j in choose(names)]
        check_size(table.metadata.num_rows, len(chosen))
        frame = table.read(chosen, use_threads=False).to_pandas(ignore_metadata=True)[chosen]
    frame.attrs["notes"] = [f"left out the index {name!r}" for name in stored if name not in names]
    return frame


def _read_npy(file: IO[bytes], choose: Choose) -> pd.DataFrame:
    npy = np.lib.format
    with parsing("a NumPy array"):
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        if dtype.hasobject:
            raise InputError("the array holds pickled objects, which are unsafe; save it as floats")
        if len(shape) != (1 if dtype.names else 2):
            raise InputError(f"the array has shape {shape}, not rows and at least 2 columns")
        d = len(dtype.names) if dtype.names else shape[1]
        if shape[0] * d > MAX_CELLS or d > MAX_ROWS:  # all of it is loaded, whatever is chosen
            check_size(shape[0], d)
        names = list(dtype.names or (f"x{j}" for j in range(d)))
        chosen = choose(names)
        check_size(shape[0], len(chosen))
        file.seek(0)
        array = npy.read_array(file, allow_pickle=False).astype(dtype.newbyteorder("="), copy=False)
        return pd.DataFrame(
            {names[j]: array[names[j]] if dtype.names else array[:, j] for j in chosen}
        )
