"""A discovery as one self-contained web page, and as a notebook's output."""

import re
from base64 import b64encode
from pathlib import Path
from typing import Any

from score.core.version import __version__
from score.discovery.report import curves
from score.discovery.report.content import Content
from score.discovery.report.picture import image
from score.writing.escaping import distinct_labels
from score.writing.tables import readable
from score.writing.templates import templates

_NOTEBOOK_ROWS = 60


def report_html(content: Content, svg: bytes) -> str:
    names, effects = list(content.graph), content.effects
    others = differences = None
    if content.stability is not None:
        often = content.stability[content.stability["direction_stability"] >= 0.25]
        absent = [
            not content.graph.has_edge(*e) for e in zip(often.cause, often.effect, strict=True)
        ]
        others = readable(often[absent], names) if any(absent) else None
    if content.comparison is not None:
        split = (content.comparison.iloc[:, 3:] != "yes").any(axis=1)
        differences = readable(content.comparison[split], names)
    shown = [
        edge
        for edge in zip(content.edges.cause, content.edges.effect, strict=True)
        if edge in effects
    ]
    return _render(
        "report.html",
        content,
        svg,
        edges=readable(content.edges, names),
        others=others,
        differences=differences,
        curves=[(edge, effects[edge], curves.curve(effects[edge])) for edge in shown],
        frame=curves,
        version=__version__,
    )


def notebook_html(content: Content) -> str:
    edges = readable(content.edges[:_NOTEBOOK_ROWS], list(content.graph))
    more = max(0, len(content.edges) - _NOTEBOOK_ROWS)
    svg = image(content.graph, "svg", content.confounded)
    return _render("notebook.html", content, svg, edges=edges, more=more)


def _render(template: str, content: Content, svg: bytes, **values: Any) -> str:
    pages = templates(Path(__file__).with_name("templates"))
    labels = distinct_labels(content.graph)
    pages.filters["shown"] = lambda name: labels.get(name, name)  # a prior may name other columns
    return pages.get_template(template).render(
        result=content,
        summary=content.summary,
        picture="data:image/svg+xml;base64," + b64encode(svg).decode(),
        picture_width=float(re.findall(rb'width="([\d.]+)pt"', svg)[0]),
        **values,
    )
