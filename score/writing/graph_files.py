"""A graph for other programs: GraphML and DOT."""

import io
import re

import networkx as nx

from score.writing.escaping import dot

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def graphml(graph: nx.DiGraph) -> bytes:
    buffer = io.BytesIO()
    nx.write_graphml_xml(nx.relabel_nodes(graph, lambda name: _NOT_XML.sub("\ufffd", name)), buffer)
    return buffer.getvalue()


def dot_text(graph: nx.DiGraph) -> str:
    lines = ["digraph causes {", "  rankdir=LR;", "  node [shape=box, style=rounded];"]
    lines += [f"  {dot(name)};" for name in graph]
    for cause, effect in graph.edges:
        if not graph.has_edge(effect, cause):
            lines.append(f"  {dot(cause)} -> {dot(effect)};")
        elif cause < effect:
            lines.append(f"  {dot(cause)} -> {dot(effect)} [dir=none];")
    return "\n".join([*lines, "}", ""])
