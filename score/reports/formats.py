"""A table, and its forms as Markdown, LaTeX and CSV."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, product
from typing import Any

from score.results.columns import csv_line
from score.writing import escaping
from score.writing.latex import Typeset, tabular, typeset

_PAGE = 104  # characters across a page, at the size that the LaTeX uses
_PAGE_ROWS = 45
_LONGEST = 44  # a longer first column wraps


@dataclass(frozen=True)
class Cell:
    """shade: from 0 for the best to 1 for the worst, in a heat map. math: see ``typeset``."""

    text: str
    bold: bool = False
    shade: float | None = None
    math: bool = False


@dataclass(frozen=True)
class Column:
    """``group`` is a heading shared with the neighbouring columns."""

    label: str
    group: str = ""


@dataclass(frozen=True, eq=False)
class Table:
    """sections: rows under each subheading; "" for none. The first column names the row.

    records: the same content as plain numbers, for the CSV file.
    """

    name: str
    title: str
    note: str
    columns: list[Column]
    sections: dict[str, list[list[Cell]]]
    records: list[dict[str, Any]] = field(repr=False)
    is_shaded: bool = False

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

    headings = [Cell(f"{column.group} {column.label}".strip()) for column in table.columns]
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


def fragment(table: Table, inches: float) -> str:
    """Booktabs tabulars to \\input. Columns that do not fit the width continue underneath."""
    room = inches * 72.27
    sizes = widths(table, lambda text: _points(text) + 8)
    first = "l"
    if sizes[0] > room / 2:
        first, sizes[0] = f"p{{{room / 2 - 8:.0f}pt}}", room / 2
    tabulars = []
    for panel in panels(table, sizes, room + 8, _points):
        align = f"@{{}}{first}{'r' * (len(panel) - 1)}@{{}}"
        tabulars.append(_tabular(table, panel, table.rows, align, True))
    head = [rf"% Needs \usepackage{{booktabs}}. {table.title}.", f"% {table.note}"]
    return "".join(
        [
            *(escaping.one_line(comment) + "\n" for comment in head),
            "\\begingroup\\small\\setlength{\\tabcolsep}{4pt}\\noindent\n",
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
    headings = [
        Typeset(r"$D_{\mathrm{top}}$") if column.label == "D_top" else column.label
        for column in columns
    ]
    body = ([typeset(row[i].text, row[i].bold, row[i].math) for i in panel] for row in rows)
    return tabular(align, headings, body, groups=spans(columns), booktabs=booktabs)
