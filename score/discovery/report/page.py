"""A discovery as one self-contained web page, and as a notebook's output."""

from __future__ import annotations

import re
from base64 import b64encode
from pathlib import Path
from typing import TYPE_CHECKING, Any

from score import __version__
from score.discovery.report import curves
from score.discovery.report.picture import image
from score.writing.tables import readable
from score.writing.templates import templates

if TYPE_CHECKING:
    from score.discovery import Discovery

_NOTEBOOK_ROWS = 60


def report_html(result: Discovery, svg: bytes) -> str:
    edges = result.to_frame()
    shown = [(edge, result._effects[edge]) for edge in result.edges if edge in result._effects]
    others = []
    if result.stability is not None:
        often = result.stability[result.stability["direction_stability"] >= 0.25]
        absent = [not result.adjacency.at[e] for e in zip(often.cause, often.effect, strict=True)]
        others = [readable(often[absent])] if any(absent) else []
    return _render(
        "report.html",
        result,
        svg,
        edges=readable(edges),
        others=others,
        curves=[(edge, effect.linear_gaussian, curves.curve(effect)) for edge, effect in shown],
        frame=curves,
        version=__version__,
    )


def notebook_html(result: Discovery) -> str:
    edges = result.to_frame()
    svg = image(result.to_networkx(), "svg")
    more = max(0, len(edges) - _NOTEBOOK_ROWS)
    return _render("notebook.html", result, svg, edges=readable(edges[:_NOTEBOOK_ROWS]), more=more)


def _render(template: str, result: Discovery, svg: bytes, **values: Any) -> str:
    pages = templates(Path(__file__).with_name("templates"))
    return pages.get_template(template).render(
        result=result,
        summary=result._summary(),
        picture="data:image/svg+xml;base64," + b64encode(svg).decode(),
        picture_width=float(re.findall(rb'width="([\d.]+)pt"', svg)[0]),
        **values,
    )
