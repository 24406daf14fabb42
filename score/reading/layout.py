"""Tell a table's header and data from the titles above them and the row labels beside them."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from score.core.errors import InputError
from score.reading.cells import Row
from score.reading.numerals import is_missing, is_number, is_whole, parse_cell

INDEX_NAME = re.compile(r"Unnamed: 0(\.\d+)?|__index_level_\d+__")


@dataclass(frozen=True)
class Layout:
    """``start`` is the first row of data; ``names`` has "" where a column has none."""

    start: int
    names: list[str] | None
    width: int
    notes: list[str]


def find_layout(head: list[Row], header: bool | None, ragged: bool) -> Layout:
    """Read the layout off the first rows. ``ragged`` rows leave out their last empty cells."""
    body = head[len(head) // 2 :][-40:]
    widths = Counter(len(row.cells) for row in body)
    width = max(len(row.cells) for row in head) if ragged else widths.most_common(1)[0][0]
    balance = [0] * width
    for row in body:
        for j, cell in enumerate(row.cells[:width]):
            balance[j] += 1 if is_number(cell) else 0 if is_missing(cell) else -1
    numeric = [j for j in range(width) if balance[j] > 0]
    if not numeric:
        if len(head) == 1:
            raise InputError("the file has a single line, and no rows of numbers")
        raise InputError(
            f"no column holds numbers (line {head[-1].line} starts {head[-1].cells[0][:40]!r}); "
            "a table in CSV, TSV, xlsx, Parquet or npy form is expected"
        )

    start = _first_data_row(head, numeric)
    above = head[start - 1] if start else None
    if above is not None and _is_title(above, width, len(numeric)):
        above = None
    advice = ""
    if above is None and header is None:
        first = head[start]
        header = _numbers_are_names(first, body, numeric)
        signs = 0 if header else _header_evidence(first, head[start + 1 :], numeric)
        if signs == 2:
            header = _has_corner(first, numeric)
        elif signs:
            advice = f" But line {first.line} is unlike the rest: if it holds names, give --header"
    if above is None and header:
        above, start = head[start], start + 1
    if above is not None and header is False:
        raise InputError(f"line {above.line} looks like a header, but --no-header is given")
    titles = head[: start - (above is not None)]
    notes = [f"skipped the text above the table, to line {row.line}" for row in titles[-1:]]
    if above is None:
        notes.append(f"no header, so the columns are x0, x1, ...{advice}")
        return Layout(start, None, width, notes)

    for row in titles[-1:]:
        touching = row.line + 1 == above.line and not row.cells[0].startswith("#")
        if touching and row.filled >= max(2, above.filled) and len(row.cells) <= width:
            raise InputError(
                f"lines {row.line} and {above.line} both look like a header (names and units, "
                "or two levels of names); keep one row of names"
            )
    if len(head) > start + 1 and all(map(is_missing, head[start].cells)):  # dashes, for no units
        notes.append(f"skipped line {head[start].line}, which holds no value")
        start += 1
    names = _names(above, head[start:], width, ragged)
    return Layout(start, names, len(names), notes)


def _first_data_row(head: list[Row], numeric: list[int]) -> int:
    def count_cells(row: Row) -> tuple[list[str], int]:
        cells = [row.cells[j] for j in numeric if j < len(row.cells)]
        numbers = [cell for cell in cells if is_number(cell)]
        return numbers, sum(not is_missing(cell) for cell in cells) - len(numbers)

    for start, row in enumerate(head):  # noqa: B007
        numbers, words = count_cells(row)
        if not words and 2 * len(numbers) > len(numeric):
            break
    else:
        start = min(1, len(head) - 1)
    # Rows with gaps or a mistyped cell may come before the first clean one.
    while start:
        row = head[start - 1]
        numbers, words = count_cells(row)
        mistyped = words <= len(numbers) and not all(map(is_whole, numbers))
        gappy = not words and (numbers or start > 1 or row.filled > 1)
        if not (mistyped or gappy):
            break
        start -= 1
    return start


def _is_title(row: Row, width: int, numeric: int) -> bool:
    comment = row.cells[0].startswith("#") and len(row.cells) not in (width, width + 1)
    return comment or (row.filled == 1 and numeric > 2)


def _numbers_are_names(first: Row, body: list[Row], numeric: list[int]) -> bool:
    """Whether a first row of numbers is a header, such as the 0, 1, 2 that pandas writes."""
    cells = [first.cells[j] for j in numeric if j < len(first.cells) and first.cells[j]]
    if len(cells) < 2 or not all(map(is_whole, cells)) or len(set(cells)) < len(cells):
        return False
    rest = [row.cells[j] for row in body for j in numeric if j < len(row.cells)]
    fractional = sum(not is_whole(cell) for cell in rest if is_number(cell)) > len(rest) / 2
    counts = [int(cell) for cell in cells]
    counting = counts[0] in (0, 1) and counts == list(range(counts[0], counts[0] + len(counts)))
    if counting and (fractional or len(cells) > 3):
        return True
    years = len(cells) > 2 and all(1900 < count < 2100 for count in counts)
    return (fractional or years) and _has_corner(first, numeric)


def _has_corner(first: Row, numeric: list[int]) -> bool:
    """Accept an ambiguous row as a header if its first cell is blank. Otherwise, raise."""
    if first.cells[0]:
        cells = [first.cells[j] for j in numeric[:3] if j < len(first.cells)]
        raise InputError(
            f"line {first.line} ({', '.join(cells)}, ...) may be column names or data; "
            "say which with --header or --no-header"
        )
    return True


def _header_evidence(first: Row, rest: list[Row], numeric: list[int]) -> int:
    """How much a numeric row resembles a header of wavelengths, times or doses, from 0 to 2."""
    columns = [j for j in numeric[:50] if j < len(first.cells) and is_number(first.cells[j])]
    rows = [row for row in [first, *rest[:100]] if len(row.cells) > max(columns, default=0)]
    values = [[parse_cell(row.cells[j]) for j in columns] for row in rows]
    X = np.array([[np.nan if isinstance(x, str) else x for x in row] for row in values])
    if len(columns) < 2 or len(X) < 10 or len(set(X[0])) < len(columns):
        return 0
    with np.errstate(all="ignore"):
        low, high = np.fmin.reduce(X[1:]), np.fmax.reduce(X[1:])
        beyond = np.maximum(low - X[0], X[0] - high) > 3 * (high - low)
        far = np.mean(beyond & (high > low)) > 0.5
        steps = np.diff(X)
        sorted_ = abs(np.sign(steps).sum(axis=1)) == len(columns) - 1
        even = np.ptp(steps, axis=1) < 0.01 * abs(steps[:, 0])
    # A pattern counts only if the row is too long to have it by chance, and no other row has it.
    alone = [d <= len(columns) and a[0] and a.sum() == 1 for d, a in ((3, even), (6, sorted_))]
    return 2 if far and sorted_[0] else int(far or any(alone))


def _names(header: Row, data: list[Row], width: int, ragged: bool) -> list[str]:
    names = list(header.cells)
    # NumPy writes its header as a comment.
    if names[0] == "#" and len(names) == width + 1:
        del names[0]
    names[0] = re.sub(r"^#\s+(?!of\b)", "", names[0])
    while len(names) > width and not names[-1]:
        names.pop()
    if ragged or not any(any(row.cells[len(names) :]) for row in data):
        return names + [""] * (width - len(names))
    labels = [row.cells[0] for row in data]
    are_labels = all(is_whole(label) or not is_number(label) for label in labels)
    if len(names) == width - 1 and are_labels and len(set(labels)) == len(labels):
        return ["", *names]  # R's write.table leaves out the cell above the row names
    return names
