"""A table, and its forms as Markdown, LaTeX and CSV."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby, product
from typing import Any

from score.bench.results import csv_line
from score.writing import escaping

_PAGE = 104  # characters across a page, at the size that the LaTeX uses
_PAGE_ROWS = 45
_LONGEST = 44  # a longer first column wraps


@dataclass(frozen=True)
class Cell:
    text: str
    bold: bool = False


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


def spans(columns: Iterable[Column]) -> list[tuple[str, int]]:
    """Each group's heading, with the number of columns under it."""
    return [(group, len(list(run))) for group, run in groupby(c.group for c in columns)]


def markdown(table: Table) -> str:
    def line(cells: Iterable[Cell]) -> str:
        texts = (("**{}**" if c.bold else "{}").format(escaping.markdown(c.text)) for c in cells)
        return "| " + " | ".join(texts) + " |"

    headings = [Cell(f"{column.group} {column.label}".strip()) for column in table.columns]
    blocks = [f"### {escaping.markdown(table.title)}"]
    # Markdown wraps its cells, so a layout with grouped columns can stay in one piece.
    grouped = any(column.group for column in table.columns)
    panels = [list(range(len(headings)))] if grouped else _panels(table)
    for heading, rows in table.sections.items():
        if heading:
            blocks.append(f"#### {escaping.markdown(heading)}")
        for panel in panels:
            head, *body = (line(row[i] for i in panel) for row in [headings, *rows])
            blocks.append("\n".join([head, "|:--|" + "--:|" * (len(panel) - 1), *body]))
    return "\n\n".join([*blocks, escaping.markdown(table.note)]) + "\n"


def latex(table: Table) -> str:
    """A whole document, so that it compiles as it is. Each tabular can be copied on its own."""
    lines = [
        r"\documentclass[a4paper]{article}",
        r"\usepackage[margin=15mm]{geometry}",
        r"\setlength{\parskip}{8pt}",
        r"\renewcommand{\arraystretch}{1.15}",
        r"\setlength{\tabcolsep}{5pt}",
        r"\pagestyle{empty}",
        r"\begin{document}",
        r"\raggedright",
        rf"\subsection*{{{_tex(table.title)}}}",
        _tex(table.note),
        "",
        r"\small",
    ]
    panels = _panels(table)
    first = "p{70mm}" if _widths(table)[0] > _LONGEST else "l"
    for heading, rows in table.sections.items():
        if heading:
            lines += ["", rf"\subsubsection*{{{_tex(heading)}}}"]
        for panel, start in product(panels, range(0, len(rows), _PAGE_ROWS)):
            columns = [table.columns[i] for i in panel]
            lines += ["", rf"\begin{{tabular}}{{{first}{'r' * (len(panel) - 1)}}}", r"\hline"]
            if any(column.group for column in columns):
                groups = (rf"\multicolumn{{{n}}}{{c}}{{{_tex(g)}}}" for g, n in spans(columns))
                lines.append(" & ".join(groups) + r" \\")
            lines += [_tex_row(Cell(column.label) for column in columns), r"\hline"]
            lines += [_tex_row(row[i] for i in panel) for row in rows[start : start + _PAGE_ROWS]]
            lines += [r"\hline", r"\end{tabular}"]
    return "\n".join([*lines, "", r"\end{document}"]) + "\n"


def spreadsheet(table: Table) -> str:
    def cell(value: Any) -> Any:
        return f"{value:z.8g}" if isinstance(value, float) else value

    header = list(dict.fromkeys(key for record in table.records for key in record))
    rows = ([cell(record.get(key)) for key in header] for record in table.records)
    return "".join(map(csv_line, [header, *rows]))


def _tex(text: str) -> str:
    escaped = escaping.latex(text).replace("±", r"$\pm$")
    return r"$D_{\mathrm{top}}$" if text == "D_top" else escaped


def _tex_row(cells: Iterable[Cell]) -> str:
    texts = (rf"\textbf{{{_tex(c.text)}}}" if c.bold else _tex(c.text) for c in cells)
    return " & ".join(texts) + r" \\"


def _widths(table: Table) -> list[int]:
    rows = [row for section in table.sections.values() for row in section]
    return [
        max([len(column.label), *(len(row[i].text) for row in rows)]) + 2
        for i, column in enumerate(table.columns)
    ]


def _panels(table: Table) -> list[list[int]]:
    """The columns dealt evenly into as few panels as fit a page. Each repeats the first column."""
    widths = _widths(table)
    room, rest = _PAGE - min(widths[0], _LONGEST), range(1, len(widths))
    for count in range(1, len(rest) + 1):
        panels = [rest[k * len(rest) // count : (k + 1) * len(rest) // count] for k in range(count)]
        if count == len(rest) or all(sum(widths[i] for i in panel) <= room for panel in panels):
            return [[0, *panel] for panel in panels]
    return [[0]]
