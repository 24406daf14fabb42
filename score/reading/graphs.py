"""A graph from an edge list or a labelled adjacency matrix."""

import re
import unicodedata
import warnings
from collections.abc import Sequence
from typing import IO

import numpy as np
import pandas as pd

from score.core.checks import check_names, listing
from score.core.errors import DataWarning, InputError, unknown
from score.reading.cells import Row, sheet_grid, text_grid
from score.reading.names import spelling
from score.reading.numerals import Style, is_missing, is_number
from score.reading.sources import Source, file_format, opened, parsing
from score.writing.escaping import from_spreadsheet_cell

_ENDS = (
    ("cause", "effect"),
    ("from", "to"),
    ("source", "target"),
    ("parent", "child"),
    ("src", "dst"),
    ("regulator", "target"),
)
_ARROWS = ("->", "-->", "→")
_TITLE_ROWS = 30
_MAX_VARIABLES = 20_000

Edges = list[tuple[int, str, str]]  # line, cause, effect


def read_graph(path: Source, names: Sequence[str] | None = None) -> pd.DataFrame:
    """A labelled square matrix of 0 and 1, with causes as rows. Cycles pass.

    With ``names`` it is aligned to them, and any other variable is refused. ``attrs["kind"]`` is
    "matrix" or "edges": an edge list does not name the variables that have no edge.
    """
    with opened(path) as file:
        rows = _rows(file)
        variables, edges = _labelled_matrix(rows) or (None, _edge_list(rows, names))
        mentioned = variables or list(dict.fromkeys(name for e in edges for name in e[1:]))
        labels = mentioned if names is None else [str(name) for name in names]
        if len(labels) > _MAX_VARIABLES:
            raise InputError(f"the graph is past the limit of {_MAX_VARIABLES:,} variables")
        position = {}
        for name in mentioned:
            label = spelling(name, labels)
            if label not in labels:
                raise InputError(unknown("variable", name, labels))
            position[name] = labels.index(label)
        A = np.zeros((len(labels), len(labels)), np.int8)
        for line, cause, effect in edges:
            if position[cause] == position[effect]:
                raise InputError(f"line {line}: {cause!r} has a self-loop")
            A[position[cause], position[effect]] = 1
    if names is None and variables is None:
        _warn_of_twins(labels)
    graph = pd.DataFrame(A, index=labels, columns=labels)
    graph.attrs["kind"] = "edges" if variables is None else "matrix"
    return graph


def _warn_of_twins(names: list[str]) -> None:
    """In an edge list, nothing else shows that a mistyped name has become a new variable."""
    first: dict[str, str] = {}
    for name in names:
        twin = first.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
        if twin != name:
            message = f"{twin!r} and {name!r} are taken as two variables; is one mistyped?"
            warnings.warn(message, DataWarning, stacklevel=3)


def _rows(file: IO[bytes]) -> list[Row]:
    kind = file_format(file)
    if kind == "npy":
        raise InputError("an .npy array has no names; give an edge list or a labelled matrix")
    if kind == "parquet":
        with parsing("Parquet"):
            frame = pd.read_parquet(file)
        frame = frame if isinstance(frame.index, pd.RangeIndex) else frame.reset_index()
        table = [list(frame.columns), *frame.astype(object).fillna("").to_numpy().tolist()]
        found = [Row(line, list(map(str, cells))) for line, cells in enumerate(table, 1)]
    else:
        found = list((sheet_grid(file) if kind == "xlsx" else text_grid(file)).rows)
    if not found:
        raise InputError("the file is empty; a graph with no edges is the line 'cause,effect'")
    margin = min(next(j for j, cell in enumerate(row.cells) if cell) for row in found)
    rows = []
    for line, cells in found:
        while not cells[-1]:
            cells.pop()
        plain = (unicodedata.normalize("NFC", from_spreadsheet_cell(c)) for c in cells[margin:])
        rows.append(Row(line, [cell.replace("\xa0", " ") for cell in plain]))
    return rows


def _labelled_matrix(rows: list[Row]) -> tuple[list[str], Edges] | None:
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
            return columns, _entries(columns, sides, body, 1)
        right = [row.cells[-1] for row in body]
        if width == d + 1 and set(right) == set(columns) and not all(map(is_number, right)):
            return columns, _entries(columns, right, body, 0)
        numeric = sum(is_number(cell) for row in body for cell in row.cells[-d:]) > d * d / 2
        if not numeric or _is_binary(columns, header):
            continue
        if width == d == len(header.cells):
            return columns, _entries(columns, columns, body, 0)
        if width == d + 1 and sides in ([str(i + one) for i in range(d)] for one in (0, 1)):
            return columns, _entries(columns, columns, body, 1)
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


def _entries(columns: list[str], sides: list[str], body: list[Row], skip: int) -> Edges:
    check_names(columns)
    edges = []
    for cause, row in zip(sides, body, strict=True):
        cells = (row.cells[skip:] + [""] * len(columns))[: len(columns)]
        for effect, cell in zip(columns, cells, strict=True):
            if cell == "0" or (cause == effect and cell in ("", "-")):
                continue
            value = Style("," if "," in cell else ".").value(cell)
            if value not in (0, 1):
                fix = "; threshold weights first" if is_number(cell) else ""
                raise InputError(
                    f"line {row.line}: the entry for {cause!r} → {effect!r} is "
                    f"{repr(cell) if cell else 'empty'}, where 0 or 1 is expected{fix}"
                )
            if value:
                edges.append((row.line, cause, effect))
    return edges


def _ends(header: Row) -> tuple[int, int] | None:
    words = [cell.lower().lstrip("# ") for cell in header.cells if cell != "#"]
    for cause, effect in _ENDS:
        if words.count(cause) == words.count(effect) == 1:
            return words.index(cause), words.index(effect)
    return None


def _edge_list(rows: list[Row], names: Sequence[str] | None) -> Edges:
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
                "the header 'cause,effect', nor a matrix with one named row for each named column"
            )
        edges.append((line, cells[0], cells[1]))
    if len(edges) > 1 and not set(edges[0][1:]) <= set(names or ()):
        _refuse_unknown_header(edges)
    return edges


def _refuse_unknown_header(edges: Edges) -> None:
    def shape(name: str) -> str:
        return "?" if len(name) == 1 and name.isalpha() else name.rstrip("0123456789")

    line, *first = edges[0]
    others = {shape(name) for edge in edges[1:] for name in edge[1:]}
    if not others & set(map(shape, first)):
        raise InputError(
            f"line {line} ({first[0]!r}, {first[1]!r}) may be a header or an edge; "
            "start the list with the header 'cause,effect'"
        )


def _headed_edges(header: Row, body: list[Row], ends: tuple[int, int]) -> Edges:
    words = [cell.lower() for cell in header.cells if cell != "#"]
    # R's write.table leaves out the cell above the row names.
    labelled = all(len(row.cells) == len(words) + 1 and row.cells[0].isdigit() for row in body)
    edges = []
    for line, cells in body:
        if len(cells) > len(words) + labelled:
            raise InputError(f"line {line} has {len(cells)} cells, but the header has {len(words)}")
        cells = cells[labelled:] + [""] * len(words)
        cause, effect = (cells[j] for j in ends)
        if not cause or not effect:
            raise InputError(f"line {line} needs both a cause and an effect")
        if (cause.lower(), effect.lower()) in _ENDS and _ends(Row(line, cells)) == _ends(header):
            continue  # the header again, where two lists were joined
        extra = dict(zip(words, cells, strict=False))
        if re.fullmatch(r"0([.,]0*)?", extra.get("weight", "")):
            raise InputError(f"line {line} has weight 0; list only the edges that are present")
        edges.append((line, cause, effect))
        directed = extra.get("directed", extra.get("type", "")).lower()
        if directed in ("false", "no", "0", "undirected"):
            edges.append((line, effect, cause))
    return edges
