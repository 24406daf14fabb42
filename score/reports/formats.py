"""A table, and its forms as Markdown, LaTeX and CSV."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, product
from typing import Any

from score.results.columns import csv_line
from score.writing import escaping
from score.writing.latex import Typeset, tabular, typeset

_PAGE = 104  # So many characters fit across a page, at the size that the LaTeX uses.
_PAGE_ROWS = 45
_LONGEST = 44  # A first column with more characters wraps.
_COLUMN_HEIGHT = 500  # A table of so many points leaves room for a caption in an article's column.
#: LaTeX's sizes in a document of 10 points: the size of the type, and the height of a line.
_SIZES = {"small": (9, 11), "footnotesize": (8, 9.5), "scriptsize": (7, 8)}


@dataclass(frozen=True)
class Cell:
    """shade: from 0 for the best to 1 for the worst, in a heat map. math: see ``typeset``.

    keys: in the first cell of a row, those of the methods and the scenario that the row is about.
    is_marked: whether a report draws the eye to it.
    """

    text: str
    bold: bool = False
    shade: float | None = None
    math: bool = False
    keys: tuple[str, ...] = ()
    is_marked: bool = False


@dataclass(frozen=True)
class Column:
    """``group`` is a heading shared with the neighbouring columns. The rest is as for a cell."""

    label: str
    group: str = ""
    math: bool = False
    keys: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """sections: rows under each subheading; "" for none. The first column names the row.

    records: the same content as plain numbers, for the CSV file.
    command: the options of ``score table`` that give these numbers, if it can give them.
    """

    name: str
    title: str
    note: str
    columns: list[Column]
    sections: dict[str, list[list[Cell]]]
    records: list[dict[str, Any]] = field(repr=False)
    is_shaded: bool = False
    command: tuple[str, ...] = ()

    @property
    def rows(self) -> list[list[Cell]]:
        return [row for section in self.sections.values() for row in section]

    @property
    def paths(self) -> list[str]:
        return [f"tables/{self.name}.{suffix}" for suffix in ("md", "tex", "csv")]

    def contents(self) -> list[str | bytes]:
        return [markdown(self), document(self), spreadsheet(self)]

    def warned(self, partial: str) -> "Table":
        """With the warning that the study is partial, if there is one, in every form."""
        if not partial:
            return self
        records = [record | {"partial": partial} for record in self.records]
        return replace(self, title=f"{self.title}. {partial}", records=records)


def spans(columns: Iterable[Column]) -> list[tuple[str, int]]:
    """Each group's heading, with the number of columns under it."""
    return [(group, len(list(run))) for group, run in groupby(c.group for c in columns)]


def markdown(table: Table) -> str:
    def text(cell: Cell) -> str:
        parts = cell.text.split("$") if cell.math else [cell.text]
        parts[::2] = map(escaping.markdown, parts[::2])
        parts[1::2] = [escaping.one_line(part).replace("|", r"\|") for part in parts[1::2]]
        return ("**{}**" if cell.bold else "{}").format("$".join(parts))

    def line(cells: Iterable[Cell]) -> str:
        return "| " + " | ".join(map(text, cells)) + " |"

    headings = [Cell(f"{c.group} {c.label}".strip(), math=c.math) for c in table.columns]
    blocks = [f"### {escaping.markdown(table.title)}"]
    # Markdown wraps its cells, so a layout with grouped columns can stay in one piece.
    grouped = any(column.group for column in table.columns)
    pieces = [list(range(len(headings)))] if grouped else _page_panels(table)
    for heading, rows in table.sections.items():
        if heading:
            blocks.append(f"#### {escaping.markdown(heading)}")
        for panel in pieces:
            head, *body = (line(row[i] for i in panel) for row in [headings, *rows])
            blocks.append("\n".join([head, "|:--|" + "--:|" * (len(panel) - 1), *body]))
    return "\n\n".join([*blocks, escaping.markdown(table.note)]) + "\n"


def document(table: Table) -> str:
    """A whole LaTeX document, so that it compiles as it is and needs no package but geometry."""
    lines = [
        r"\documentclass[a4paper]{article}",
        r"\usepackage[margin=15mm]{geometry}",
        r"\setlength{\parskip}{8pt}",
        r"\renewcommand{\arraystretch}{1.15}",
        r"\setlength{\tabcolsep}{5pt}",
        r"\pagestyle{empty}",
        r"\begin{document}",
        r"\raggedright",
        rf"\subsection*{{{typeset(table.title)}}}",
        typeset(table.note),
        "",
        "\\small\n",
    ]
    pieces = _page_panels(table)
    first = "p{70mm}" if widths(table, len)[0] > _LONGEST else "l"
    for heading, rows in table.sections.items():
        if heading:
            lines.append(rf"\subsubsection*{{{typeset(heading)}}}")
        for panel, start in product(pieces, range(0, len(rows), _PAGE_ROWS)):
            align = first + "r" * (len(panel) - 1)
            lines.append(_tabular(table, panel, rows[start : start + _PAGE_ROWS], align, False))
    return "\n".join([*lines, r"\end{document}"]) + "\n"


def fragment(layouts: Sequence[Table], inches: float) -> str:
    """A booktabs tabular to \\input, in the first layout and the largest type that fit a column.

    If none fits, the columns that are left over continue underneath, in as few pieces as can be.
    """
    fits = [[_fit(table, size, inches * 72.27) for size in _SIZES] for table in layouts]
    whole = next(filter(None, ([fit for fit in each if not fit.panels[1:]] for each in fits)), None)
    if whole:
        best = min(whole, key=lambda fit: max(fit.height, _COLUMN_HEIGHT))
    else:
        best = min((each[0] for each in fits), key=lambda fit: len(fit.panels))
    table, tabulars = best.table, []
    for panel in best.panels:
        align = f"@{{}}{best.first}{'r' * (len(panel) - 1)}@{{}}"
        tabulars.append(_tabular(table, panel, table.rows, align, True))
    head = [rf"% Needs \usepackage{{booktabs}}. {table.title}.", f"% {table.note}"]
    return "".join(
        [
            *(escaping.one_line(comment) + "\n" for comment in head),
            f"\\begingroup\\{best.size}\\setlength{{\\tabcolsep}}{{4pt}}\\noindent\n",
            "\\par\\medskip\\noindent\n".join(tabulars),
            "\\endgroup\n",
        ]
    )


def spreadsheet(table: Table) -> str:
    def cell(value: Any) -> Any:
        return f"{value:z.8g}" if isinstance(value, float) else value

    header = list(dict.fromkeys(key for record in table.records for key in record))
    rows = ([cell(record.get(key)) for key in header] for record in table.records)
    return "".join(map(csv_line, [header, *rows]))


def widths(table: Table, measure: Callable[[str], float]) -> list[float]:
    rows = table.rows
    return [
        max(map(measure, [column.label, *(row[i].text for row in rows)]))
        for i, column in enumerate(table.columns)
    ]


def panels(
    table: Table, sizes: Sequence[float], room: float, measure: Callable[[str], float] = len
) -> list[list[int]]:
    """The columns dealt evenly into as few panels as fit. Each repeats the first column.

    A group stays together if it fits. ``measure`` gives the width of a group's heading.
    """

    def fits(panel: Sequence[int]) -> bool:
        groups = groupby(panel, lambda i: table.columns[i].group)
        needed = (max(measure(group), sum(sizes[i] for i in run)) for group, run in groups)
        return sizes[0] + sum(needed) <= room

    def dealt(units: list[list[int]]) -> list[list[int]]:
        n = len(units)
        for count in range(1, n + 1):
            hands = [sum(units[k * n // count : (k + 1) * n // count], []) for k in range(count)]
            if all(map(fits, hands)):
                return hands
        return units

    groups = [
        list(run) for _, run in groupby(range(1, len(sizes)), lambda i: table.columns[i].group)
    ]
    units = [piece for group in groups for piece in dealt([[i] for i in group])]
    return [[0, *panel] for panel in dealt(units)] or [[0]]


@dataclass(frozen=True)
class _Fit:
    """How a table is set. ``first`` is its first column's type, and ``height`` is in points."""

    table: Table
    size: str
    first: str
    panels: list[list[int]]
    height: float


def _fit(table: Table, size: str, room: float) -> _Fit:
    type_size, line = _SIZES[size]

    def points(text: str) -> float:
        return _points(text) * type_size / 9

    names, *rest = widths(table, lambda text: points(text) + 8)
    groups = groupby(zip(table.columns[1:], rest, strict=True), lambda each: each[0].group)
    numbers = sum(max(points(group) + 8, sum(x for _, x in run)) for group, run in groups)
    # Long names wrap, in the room that the numbers leave if that is a third of the width or more.
    left = room + 8 - numbers
    first = min(names, left if left >= room / 3 else room / 2)
    kind = "l" if first == names else f"p{{{first - 8:.0f}pt}}"
    lines = 3 + sum(math.ceil(points(row[0].text) / (first - 7.9)) for row in table.rows)
    found = panels(table, [first, *rest], room + 8.01, points)
    return _Fit(table, size, kind, found, line * lines * len(found))


def _page_panels(table: Table) -> list[list[int]]:
    first, *rest = widths(table, lambda text: len(text) + 2)
    return panels(table, [min(first, _LONGEST), *rest], _PAGE)


def _points(text: str) -> float:
    """A generous guess at the width of ``text`` in bold Computer Modern at 9 points."""
    return sum(
        3.2 if char in " .,()[]il" else 8.2 if char in "±mw=" or char.isupper() else 5.2
        for char in text
    )


def _tabular(
    table: Table, panel: list[int], rows: list[list[Cell]], align: str, booktabs: bool
) -> str:
    columns = [table.columns[i] for i in panel]
    has_math = any(column.math for column in columns)
    headings = [
        Typeset(r"$D_{\mathrm{top}}$") if c.label == "D_top" else typeset(c.label, math=c.math)
        for c in columns
    ]
    body = [[typeset(row[i].text, row[i].bold, row[i].math) for i in panel] for row in rows]
    if booktabs and "p{" in align:  # A narrow column cannot be justified.
        body = [[Typeset(rf"\raggedright {name}"), *rest] for name, *rest in body]
    groups = [(typeset(group, math=has_math), count) for group, count in spans(columns)]
    return tabular(align, headings, body, groups=groups, booktabs=booktabs)
