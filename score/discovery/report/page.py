"""A discovery as one self-contained web page, and as a notebook's output."""

import re
import shlex
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from typing import Any

from score.core.version import __version__
from score.discovery.report import curves, edge_tables, line_breaks
from score.discovery.report.content import Content
from score.discovery.report.edge_tables import Row, Table
from score.discovery.report.picture import image
from score.writing.escaping import distinct_labels
from score.writing.templates import templates

_TEMPLATES = Path(__file__).with_name("templates")
_NOTEBOOK_ROWS = 60


def report_html(content: Content, svg: bytes, folder: Path, command: str | None = None) -> str:
    """The page for ``folder``. ``command`` is the command line that made it, if that is known."""
    edges = edge_tables.edge_table(content)
    pairs = [(row.cause, row.effect) for row in edges.rows]
    fitted = [pair for pair in pairs if pair in content.effects]
    script = (_TEMPLATES / "report.js").read_text("utf-8")
    return _render(
        "report.html",
        content,
        svg,
        edges=edges,
        settled=_with_verdict(edges, "settled"),
        doubtful=_with_verdict(edges, "doubtful", "undirected"),
        notes=[_fact_and_remedy(note) for note in content.table_notes],
        frequent=edge_tables.frequent_in_refits(content),
        disagreements=edge_tables.disagreements(content),
        # Links use an edge's number, because a name may hold any character.
        numbers={pair: k for k, pair in enumerate(pairs, 1)},
        curves={pair: curves.curve(content.effects[pair]) for pair in fitted},
        frame=curves,
        command=command,
        folder=shlex.quote(folder.resolve().name),
        script=script,
        # The page's security policy lets only the script with this digest run.
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
        version=__version__,
    )


def notebook_html(content: Content) -> str:
    """The picture, the strongest edges, the notes and the warnings, with no script or styles."""
    svg = image(content.graph, "svg", content.confounded)
    edges = edge_tables.edge_table(content)
    return _render("notebook.html", content, svg, edges=edges, limit=_NOTEBOOK_ROWS)


def _with_verdict(edges: Table, *verdicts: str) -> list[Row]:
    """The rows with one of these verdicts. An undirected edge has two rows, and is given once."""
    rows: dict[frozenset[str], Row] = {}
    for row in edges.rows:
        if "Verdict" in row.cells and row.cells["Verdict"].text in verdicts:
            rows.setdefault(frozenset((row.cause, row.effect)), row)
    return list(rows.values())


def _fact_and_remedy(note: str) -> tuple[str, str]:
    """Split a note into what was done, and the flags that overrule it, which may be absent."""
    fact, separator, flags = note.partition("; --")
    return fact, separator and f"--{flags}"


def _render(template: str, content: Content, svg: bytes, **values: Any) -> str:
    pages = templates(_TEMPLATES)
    labels = distinct_labels(content.graph)
    pages.filters["shown"] = lambda name: labels.get(name, name)  # A prior may name other columns.
    pages.filters["words"] = line_breaks.words
    return pages.get_template(template).render(
        result=content,
        summary=content.summary,
        picture="data:image/svg+xml;base64," + b64encode(svg).decode(),
        picture_width=float(re.findall(rb'width="([\d.]+)pt"', svg)[0]),
        **values,
    )
