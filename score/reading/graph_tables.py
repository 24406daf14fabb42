"""A graph from rows of cells: an edge list, or an adjacency matrix with or without names."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from score.core.errors import InputError, listing
from score.core.graphs import coding_advice
from score.core.limits import check_names
from score.reading.cells import Row
from score.reading.edges import ENDS, Edge, ParsedGraph, is_undirected
from score.reading.numerals import is_missing, is_number, is_whole, parse_cell
from score.writing.escaping import from_spreadsheet_cell

MAX_GRAPH_CELLS = 30_000_000
_ARROWS = ("->", "-->", "→")
_TITLE_ROWS = 30


def graph_from_rows(found: Iterable[Row], names: Sequence[str] | None) -> ParsedGraph:
    """``names``, where the variables are known, help to tell a header from an edge."""
    rows = _clean_rows(found)
    return (
        _unlabelled_matrix(rows) or _labelled_matrix(rows) or ParsedGraph(_edge_list(rows, names))
    )


def _clean_rows(found: Iterable[Row]) -> list[Row]:
    rows, size = [], 0
    for line, cells in found:
        if (size := size + len(cells)) > MAX_GRAPH_CELLS:
            raise InputError(f"the graph is past the limit of {MAX_GRAPH_CELLS:,} cells")
        while cells and not cells[-1]:
            cells.pop()
        rows += [Row(line, cells)] if cells else []
    if not rows:
        raise InputError("the file is empty; a graph with no edges is the line 'cause,effect'")
    margin = min(next(j for j, cell in enumerate(row.cells) if cell) for row in rows)
    plain = {
        cell: unicodedata.normalize("NFC", from_spreadsheet_cell(cell)).replace("\xa0", " ")
        for cell in {cell for row in rows for cell in row.cells}
    }
    return [Row(line, [plain[cell] for cell in cells[margin:]]) for line, cells in rows]


def _unlabelled_matrix(rows: list[Row]) -> ParsedGraph | None:
    """A square of numbers, unless it reads as two edges or has numbers for names."""
    d = len(rows[-1].cells)
    titles, body = rows[:-d], rows[-d:]
    if len(body) < max(d, 2) or not all(_is_title(row, d) for row in titles):
        return None
    if not all(len(row.cells) == d and all(map(is_number, set(row.cells))) for row in body):
        return None
    top, side = body[0].cells[1:], [row.cells[0] for row in body[1:]]
    if d <= 2:
        other = d < 2 or all(row.filled == len(set(row.cells)) for row in body)
    else:
        labels = set(side) == set(top) or all(map(is_whole, side))
        other = labels and len(set(side)) == d - 1 and not _is_binary(top, body[0])
    names = [f"x{j}" for j in range(d)]
    return None if other else ParsedGraph(_entries(names, names, body, 0), names, "bare")


def _is_title(row: Row, d: int) -> bool:
    comment = row.cells[0].startswith("#") and len(row.cells) not in (d, d + 1)
    return d > 2 and (comment or row.filled == 1)


def _labelled_matrix(rows: list[Row]) -> ParsedGraph | None:
    for k, header in enumerate(rows[:_TITLE_ROWS]):
        body = rows[k + 1 :]
        d = len(body)
        if _ends(header) and not (body and set(header.cells[-d:]) == {r.cells[0] for r in body}):
            break
        if d < 2 or len(header.cells) not in (d, d + 1) or header.filled < d:
            continue
        columns, sides = header.cells[-d:], [row.cells[0] for row in body]
        width = max(len(row.cells) for row in body)
        if width == d + 1 and set(sides) == set(columns) and not _is_binary(columns, header):
            return ParsedGraph(_entries(columns, sides, body, 1), columns, "matrix")
        right = [row.cells[-1] for row in body]
        if width == d + 1 and set(right) == set(columns) and not all(map(is_number, right)):
            return ParsedGraph(_entries(columns, right, body, 0), columns, "matrix")
        numeric = sum(is_number(cell) for row in body for cell in row.cells[-d:]) > d * d / 2
        if not numeric or _is_binary(columns, header):
            continue
        if width == d == len(header.cells):
            return ParsedGraph(_entries(columns, columns, body, 0), columns, "matrix")
        if width == d + 1 and sides in ([str(i + one) for i in range(d)] for one in (0, 1)):
            return ParsedGraph(_entries(columns, columns, body, 1), columns, "matrix")
        if width == d + 1:
            check_names(columns)
            odd = listing(map(repr, sorted(set(sides) ^ set(columns))))
            raise InputError(f"the matrix's rows and columns have different names: {odd}")
    return None


def _is_binary(columns: list[str], header: Row) -> bool:
    """Whether a would-be header is rather a row of an unlabelled matrix or of an edge list."""
    entries = all(is_number(cell) or is_missing(cell) for cell in columns)
    small = len(columns) == 2 and is_number(header.cells[0])
    return entries and (small or len(set(columns)) < len(columns))


def _entries(columns: list[str], sides: list[str], body: list[Row], skip: int) -> Iterator[Edge]:
    check_names(columns)
    values = {
        cell: parse_cell(cell) for cell in {cell for row in body for cell in row.cells[skip:]}
    }
    for cause, row in zip(sides, body, strict=True):
        cells = (row.cells[skip:] + [""] * len(columns))[: len(columns)]
        for effect, cell in zip(columns, cells, strict=True):
            if cell == "0" or (cause == effect and cell in ("", "-")):
                continue
            value = values.get(cell, cell)
            if value not in (0, 1):
                numbers = [x for text, x in values.items() if is_number(text)]
                fix = f"; {coding_advice(numbers)}" if is_number(cell) else ""
                raise InputError(
                    f"line {row.line}: the entry for {cause!r} → {effect!r} is "
                    f"{repr(cell) if cell else 'empty'}, where 0 or 1 is expected{fix}"
                )
            if value:
                yield Edge(row.line, cause, effect)


def _ends(header: Row) -> tuple[int, int] | None:
    words = [cell.lower().lstrip("# ") for cell in header.cells if cell != "#"]
    for cause, effect in ENDS:
        if words.count(cause) == words.count(effect) == 1:
            return words.index(cause), words.index(effect)
    return None


def _edge_list(rows: list[Row], names: Sequence[str] | None) -> Iterable[Edge]:
    for k, header in enumerate(rows[:_TITLE_ROWS]):
        if (ends := _ends(header)) and not (names and set(header.cells) <= set(names)):
            return _headed_edges(header, rows[k + 1 :], ends)
    rows = [row for row in rows if not row.cells[0].startswith("# ")]
    for line, cells in rows[:1]:
        if len({"cause", "effect"} & {cell.lower() for cell in cells}) == 1 and len(cells) > 1:
            raise InputError(f"line {line}: the header needs both 'cause' and 'effect', once each")
    edges = []
    for line, cells in rows:
        if len(cells) == 3 and (cells[1] in _ARROWS or cells[2] == "{}"):  # {} is networkx's
            cells = [cells[0], cells[2] if cells[1] in _ARROWS else cells[1]]
        if len(cells) != 2 or not cells[0]:
            raise InputError(
                f"line {line} ({', '.join(cells)[:40]!r}) fits neither an edge list, which has "
                "the header 'cause,effect', nor a square matrix"
            )
        edges.append(Edge(line, cells[0], cells[1]))
    if len(edges) > 1 and not set(edges[0][1:3]) <= set(names or ()):
        _refuse_unknown_header(edges)
    return edges


def _refuse_unknown_header(edges: list[Edge]) -> None:
    def shape(name: str) -> str:
        return "?" if len(name) == 1 and name.isalpha() else name.rstrip("0123456789")

    line, *first = edges[0][:3]
    others = {shape(name) for edge in edges[1:] for name in edge[1:3]}
    if not others & set(map(shape, first)):
        raise InputError(
            f"line {line} ({first[0]!r}, {first[1]!r}) may be a header or an edge; "
            "start the list with the header 'cause,effect'"
        )


def _headed_edges(header: Row, body: list[Row], ends: tuple[int, int]) -> Iterator[Edge]:
    words = [cell.lower() for cell in header.cells if cell != "#"]
    # R's write.table leaves out the cell above the row names.
    labelled = all(len(row.cells) == len(words) + 1 and row.cells[0].isdigit() for row in body)
    for line, cells in body:
        if len(cells) > len(words) + labelled:
            raise InputError(f"line {line} has {len(cells)} cells, but the header has {len(words)}")
        cells = cells[labelled:] + [""] * len(words)
        cause, effect = (cells[j] for j in ends)
        if not cause or not effect:
            raise InputError(f"line {line} needs both a cause and an effect")
        if (cause.lower(), effect.lower()) in ENDS and _ends(Row(line, cells)) == _ends(header):
            continue  # the header again, where two lists were joined
        extra = dict(zip(words, cells, strict=False))
        yield Edge(line, cause, effect, extra.get("weight"))
        if is_undirected(extra.get("directed", extra.get("type"))):
            yield Edge(line, effect, cause, extra.get("weight"))
