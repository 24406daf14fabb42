"""Draw a graph from left to right in causal order. All lengths are in points."""

import io
import unicodedata
import warnings
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, cast

import matplotlib.style
import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.patches import FancyBboxPatch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from score.discovery.report.layers import Placement, place
from score.discovery.report.line_breaks import wrapped
from score.writing.escaping import distinct_labels

_FONT = 10.0
_MARGIN = 12.0
_INK, _LINE, _FILL, _MUTED = "#1c2733", "#0b5c94", "#e7f1f9", "#66727e"
_DOUBT, _CONFOUNDED = "#b35c00", "#7b3f98"
_FALLBACK_FONTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Arial Unicode MS", "WenQuanYi Zen Hei")
_MAX_PIXELS = 30e6
_DASHED, _DOTTED = (0, (4, 3)), (0, (1, 0.8))
_ARC_HEIGHT = 14.0  # The arc of a confounded pair is lifted this far.
_THINNEST, _THICKEST = 0.8, 4.5  # These are the widths of an arrow of strength 0 and of strength 1.
_HEAD_LENGTH = 7.0
_HEAD_SPACING = 8.0


@dataclass
class _Box:
    text: str
    width: float
    height: float
    x: float = 0.0
    y: float = 0.0


def image(graph: nx.DiGraph, kind: str, confounded: Sequence[tuple[str, str]] = ()) -> bytes:
    """The picture as "png" or "svg". The SVG keeps text as text, for the viewer's own fonts."""
    buffer = io.BytesIO()
    with matplotlib.style.context(["default", {"svg.fonttype": "none", "svg.hashsalt": "score"}]):
        figure = plot_graph(graph, Figure(), confounded)
        width, height = figure.get_size_inches()
        dpi = min(150, (_MAX_PIXELS / (width * height)) ** 0.5, 30_000 / max(width, height))
        undated = {"Date": None} if kind == "svg" else None
        with _ignoring_missing_glyphs():
            figure.savefig(buffer, format=kind, dpi=dpi, metadata=undated)
    return buffer.getvalue()


def plot_graph(
    graph: nx.DiGraph, target: Figure | Axes, confounded: Sequence[tuple[str, str]] = ()
) -> Figure:
    """Draw the nodes in the graph's own order. A figure is resized; an Axes is fitted into."""
    installed = {font.name for font in fontManager.ttflist}
    family = ["DejaVu Sans", *(name for name in _FALLBACK_FONTS if name in installed), "sans-serif"]
    boxes = {name: _box(label, family) for name, label in distinct_labels(graph, wrapped).items()}
    for name, box in boxes.items():  # A box grows to make room for its arrowheads.
        box.height = max(box.height, 6 + _HEAD_SPACING * min(graph.in_degree[name], 8))
    heights = {name: box.height for name, box in boxes.items()}
    placement = place(list(graph), [*graph.edges, *confounded], heights)
    spans, width, height = _place_layers(placement, boxes)
    alone = [boxes[name] for name in graph if name not in placement.layer]
    captions = []
    if alone:
        captions.append(("No edges", height + 16))
        width, height = _place_rows(alone, max(width, 320, 40 * np.sqrt(len(alone))), height + 28)
    for caption in _legend(graph, confounded):
        captions.append((caption, height + 14))
        width, height = max(width, 4.5 * len(caption)), height + 16
    extent = np.array([width, height]) + 2 * _MARGIN

    if isinstance(target, Figure):
        target.set_size_inches(extent[0] / 72, extent[1] / 72)
        ax, zoom = target.add_axes((0, 0, 1, 1)), 1.0
    else:
        ax, zoom = target, min(np.divide(target.bbox.size, extent)) * 72 / target.figure.dpi
    ax.set(xlim=(-_MARGIN, width + _MARGIN), ylim=(height + _MARGIN, -_MARGIN), aspect="equal")
    ax.set_axis_off()
    _draw_edges(ax, graph, placement, boxes, spans, zoom)
    text: dict[str, Any] = {"family": family, "va": "center", "parse_math": False, "usetex": False}
    for name, box in boxes.items():
        line, fill = (_LINE, _FILL) if name in placement.layer else (_MUTED, "white")
        corner = (box.x - box.width / 2, box.y - box.height / 2)
        shape = "round,pad=0,rounding_size=5"
        ax.add_artist(
            FancyBboxPatch(
                corner, box.width, box.height, shape, ec=line, fc=fill, lw=zoom, zorder=2
            )
        )
        ax.text(box.x, box.y, box.text, size=_FONT * zoom, color=_INK, ha="center", **text)
    for caption, y in captions:
        ax.text(0, y, caption, size=8 * zoom, color=_MUTED, **text)
    return cast(Figure, ax.figure)


@contextmanager
def _ignoring_missing_glyphs() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _legend(graph: nx.DiGraph, confounded: Sequence[tuple[str, str]]) -> Iterator[str]:
    if any("strength" in edge for edge in graph.edges.values()):
        yield "The wider an arrow, the more of the effect's variance only that cause explains"
    if any(graph.has_edge(b, a) for a, b in graph.edges):
        yield "Grey, with no head: the method found no direction"
    if any(
        doubtful and not graph.has_edge(b, a)
        for a, b, doubtful in graph.edges(data="direction_doubtful")
    ):
        yield "Orange, with a hollow head: the direction is doubtful"
    if any("direction_stability" in edge for edge in graph.edges.values()):
        yield "Dashed: in under half of the refits on random halves of the rows"
    if confounded:
        yield "Purple and dashed, with two heads: a hidden common cause, and no edge"


def _box(label: str, family: list[str]) -> _Box:
    lines = label.splitlines() or [" "]
    font = FontProperties(family=family, size=_FONT)
    with _ignoring_missing_glyphs():
        widths = [text_to_path.get_text_width_height_descent(s, font, False)[0] for s in lines]
    wide = [_FONT * sum(unicodedata.east_asian_width(c) == "W" for c in s) for s in lines]
    return _Box("\n".join(lines), max(*widths, *wide, 14) + 16, 12.5 * len(lines) + 10)


def _place_layers(placement: Placement, boxes: dict[str, _Box]) -> tuple[np.ndarray, float, float]:
    """Set the boxes' centres. Gives each layer's left and right (k, 2), the width and height."""
    placed = {name: box for name, box in boxes.items() if name in placement.layer}
    count = 1 + max(placement.layer.values(), default=0)
    widths, climb = np.zeros((2, count))
    for name, box in placed.items():
        widths[placement.layer[name]] = max(widths[placement.layer[name]], box.width)
    for route in placement.routes.values():
        for u, v in pairwise(route):
            k = placement.layer[v]
            climb[k] = max(climb[k], abs(placement.y[u] - placement.y[v]))
    # Steep edges need a wider gap between their layers.
    gaps = np.where(np.arange(count) > 0, np.clip(0.4 * climb, 44, 140), 0)
    right = np.cumsum(widths + gaps)
    for name, box in placed.items():
        k = placement.layer[name]
        box.x, box.y = right[k] - widths[k] / 2, placement.y[name]
    bottoms = [*placement.y.values(), *(box.y + box.height / 2 for box in placed.values())]
    return np.column_stack([right - widths, right]), right[-1], max(bottoms, default=0)


def _place_rows(boxes: list[_Box], width: float, top: float) -> tuple[float, float]:
    x, bottom = 0.0, top
    for box in boxes:
        if x + box.width > width:
            x, top = 0, bottom + 8
        box.x, box.y = x + box.width / 2, top + box.height / 2
        x, bottom = x + box.width + 8, max(bottom, top + box.height)
    return width, bottom


def _line_width(strength: float | None) -> float:
    return 1.0 if strength is None else _THINNEST + (_THICKEST - _THINNEST) * strength


def _draw_edges(
    ax: Axes,
    graph: nx.DiGraph,
    placement: Placement,
    boxes: dict[str, _Box],
    spans: np.ndarray,
    zoom: float,
) -> None:
    # Edges meet a box at separate heights, so that their arrowheads can be told apart.
    sides: dict[tuple[Hashable, int], list[Hashable]] = {}
    for route in placement.routes.values():
        sides.setdefault((route[0], 1), []).append(route[1])
        sides.setdefault((route[-1], -1), []).append(route[-2])

    def port(name: str, side: int, towards: Hashable) -> tuple[float, float]:
        box, others = boxes[name], sorted(sides[name, side], key=placement.y.__getitem__)
        step = min(_HEAD_SPACING, (box.height - 6) / len(others))
        slot = others.index(towards) - (len(others) - 1) / 2
        return box.x + side * box.width / 2, box.y + step * slot

    for (a, b), route in placement.routes.items():
        forward, backward = graph.has_edge(a, b), graph.has_edge(b, a)
        confounded = not (forward or backward)
        # An arc over several layers already bends around the boxes, and needs no lift.
        lift = _ARC_HEIGHT * (confounded and len(route) == 2)
        start, end = port(a, 1, route[1]), port(b, -1, route[-2])
        heights = [start[1], *(placement.y[v] for v in route[1:-1]), end[1]]
        # The line stops at the base of a head, because a wide line would blunt its tip.
        first = (start[0] + _HEAD_LENGTH * (not forward), start[1])
        last = (end[0] - _HEAD_LENGTH * (not backward), end[1])
        points, codes = [first], [Path.MOVETO]
        for (u, v), (y0, y1) in zip(pairwise(route), pairwise(heights), strict=True):
            x0, x1 = spans[placement.layer[u], 1] + 1, spans[placement.layer[v], 0] - 8
            x0 += _HEAD_LENGTH * (not forward)
            middle = (x0 + x1) / 2
            points += [(x0, y0), (middle - lift, y0 - lift), (middle + lift, y1 - lift), (x1, y1)]
            codes += [Path.LINETO, *[Path.CURVE4] * 3]
        edge = {} if confounded else graph.edges[(a, b) if forward else (b, a)]
        share = edge.get("stability" if forward and backward else "direction_stability", 1)
        doubtful = forward != backward and edge.get("direction_doubtful", False)
        colour = _MUTED if forward and backward else _DOUBT if doubtful else _LINE
        path = Path([*points, last], [*codes, Path.LINETO])
        colour = _CONFOUNDED if confounded else colour
        scale = zoom * (1 if len(placement.routes) < 80 else 0.6)  # A dense graph gets finer lines.
        width = _line_width(edge.get("strength"))
        style = _DASHED if confounded or share < 0.5 else _DOTTED if doubtful else "-"
        ax.add_artist(PathPatch(path, fill=False, ls=style, lw=scale * width, ec=colour))
        # A head is its own patch, so that it is never dashed.
        half = 2.3 + width / 2
        for tip, (x, y) in [(end, last)] * (not backward) + [(start, first)] * (not forward):
            head, fill = [tip, (x, y - half), (x, y + half)], "white" if doubtful else colour
            ax.add_artist(Polygon(head, fc=fill, ec=colour, lw=scale, zorder=1.5))
