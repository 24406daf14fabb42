"""Delimited text and worksheets as rows of text cells."""

import csv
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any, NamedTuple

from score.core.errors import InputError, unknown
from score.reading.numerals import is_number
from score.reading.sources import check_expansion, check_lines, parsing, size_of

MAX_WIDTH = 100_000  # cells in a line

_DELIMITERS = "\t;,|"
_PADDING = " \t\n\xa0\u200b\u3000\ufeff"


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")


class Grid(NamedTuple):
    """The rows that are not blank, read as they are asked for. A worksheet has no delimiter."""

    rows: Iterator[Row]
    delimiter: str | None


def text_grid(lines: list[str], widest: int = MAX_WIDTH) -> Grid:
    for number, line in enumerate(lines, 1):
        if len(line) > widest and max(map(line.count, _DELIMITERS + " ")) > widest:
            raise InputError(f"line {number} is past the limit of {widest:,} cells")
    sample = list(islice(filter(str.strip, lines), 60))
    if declared := sample and re.fullmatch(r'"?sep=(.)"?\s*', sample[0]):
        rest = ("\n" if line == sample[0] else line for line in lines)
        return Grid(split_rows(rest, declared[1]), declared[1])
    delimiter = _find_delimiter(sample)
    return Grid(split_rows(lines, delimiter), delimiter)


def sheet_grid(file: IO[bytes], sheet: str | None = None) -> Grid:
    """The named worksheet, or else the only visible one that holds a table."""
    import openpyxl

    with parsing("an .xlsx workbook"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about styles and extensions, which hold no data
        size = size_of(file)
        parts = zipfile.ZipFile(file).infolist()
        check_expansion(sum(part.file_size for part in parts), size, 10_000_000)  # XML is slow
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
    pages = {page.title: page for page in book.worksheets}
    seen: Counter[str] = Counter()  # The limits count all sheets together.
    if sheet is None:
        tables = [
            title
            for title, page in pages.items()
            if page.sheet_state == "visible"
            and sum(row.filled > 1 for row in islice(_sheet_rows(page, seen, size), 50)) > 1
        ]
        if len(tables) > 1:
            raise InputError(
                f"several sheets hold a table ({', '.join(map(repr, tables))}); "
                "choose one with --sheet, or save it alone"
            )
        sheet = (tables or list(pages))[0]
    if sheet not in pages:
        raise InputError(unknown("sheet", sheet, pages))
    return Grid(_sheet_rows(pages[sheet], Counter(), size), None)


def _sheet_rows(page: Any, seen: Counter[str], packed: int) -> Iterator[Row]:
    with parsing("an .xlsx workbook"):
        page.reset_dimensions()  # some programs record a wrong size
        for line, values in enumerate(page.iter_rows(values_only=True), 1):
            cells = ["" if value is None else str(value).strip(_PADDING) for value in values]
            # A few bytes can place a cell past millions of empty ones, or repeat a long text.
            seen["lines"] += 1
            seen["bytes"] += len(cells) + sum(map(len, filter(None, cells)))
            check_lines(seen["lines"])
            check_expansion(seen["bytes"], packed)
            if any(cells):
                yield Row(line, cells)


def split_rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    if delimiter == " ":
        lines = (line.strip().replace("\t", " ") for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for raw in reader:
            cells = [cell.strip(_PADDING) for cell in raw]
            if any(cells):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {line}: {error}; is a quotation mark left open?") from None


def _find_delimiter(sample: list[str]) -> str:
    """Among delimiters that give rows of equal length, the one with most numbers; else a space."""
    scores = {}
    for delimiter in _DELIMITERS:
        try:
            rows = [row.cells for row in split_rows(sample, delimiter)]
        except InputError:  # with the wrong delimiter, a long line is one oversized cell
            continue
        if not rows:  # nothing but delimiters
            return delimiter
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        evenness = max(widths.values(), default=0) / len(rows)
        if evenness >= 0.3:
            cells = [cell for row in rows[-10:] for cell in row[:100] if cell]
            numeric = sum(map(is_number, cells)) / max(len(cells), 1)
            scores[delimiter] = (numeric if numeric > 0.5 else 0, evenness)
    even = [mark for mark in scores if scores[mark][1] > max(e for _, e in scores.values()) - 0.1]
    return max(even, key=scores.__getitem__, default=" ")
