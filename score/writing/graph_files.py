"""A graph for other programs: GraphML and DOT."""

import io
import re
from collections.abc import Sequence

import networkx as nx

from score.writing.escaping import distinct_labels, dot, one_line

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graphml(graph: nx.DiGraph) -> bytes:
    labels = {name: text for name, text in distinct_labels(graph).items() if _NOT_XML.search(name)}
    buffer = io.BytesIO()
    nx.write_graphml_xml(nx.relabel_nodes(graph, labels), buffer)
    return buffer.getvalue()


def dot_text(graph: nx.DiGraph, confounded: Sequence[tuple[str, str]] = ()) -> str:
    """The graph has no name, because DoWhy refuses one that has.

    Confounded pairs go in the caption, because readers take an edge of any style for a cause.
    """
    lines = ["digraph {", "  rankdir=LR;", "  node [shape=box, style=rounded];"]
    labels = distinct_labels(graph)
    if confounded:
        pairs = "".join(f"\n{labels[a]} ↔ {labels[b]}" for a, b in confounded)
        lines.append(f"  label={dot('A hidden common cause, and no edge:' + pairs)};")
    for name, label in labels.items():
        shown = "" if one_line(name) == name else f" [label={dot(label)}]"
        lines.append(f"  {dot(name)}{shown};")
    for cause, effect, doubtful in graph.edges(data="direction_doubtful"):
        if not graph.has_edge(effect, cause):
            style = " [style=dotted, arrowhead=empty]" if doubtful else ""
            lines.append(f"  {dot(cause)} -> {dot(effect)}{style};")
        elif cause < effect:
            lines.append(f"  {dot(cause)} -> {dot(effect)} [dir=none];")
    return "\n".join([*lines, "}", ""])
