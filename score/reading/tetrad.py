"""Tetrad's text form of a graph, which causal-learn prints too."""

import re

from score.core.errors import InputError, unknown
from score.reading.edges import Edge, ParsedGraph, arrow_edges

_NUMBERED = re.compile(r"\d+\.\s+")
_MARK = re.compile(r"\s([<o-]-[>o-])\s")
_PROPERTIES = re.compile(r"\s(?:\[|(?:dd|pd|nl|pl)\b)")  # These may follow an edge.


def tetrad_graph(text: str) -> ParsedGraph:
    variables: list[str] = []
    edges: list[Edge] = []
    section = ""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line.endswith(":") or line.startswith(("Graph Attributes", "Graph Node Attributes")):
            section = line.lower()
        elif line and section == "graph nodes:":
            names = line.split(";" if ";" in line else ",")
            variables += [_unbracketed(name.strip()) for name in names if name.strip()]
        elif line and section == "graph edges:":
            parts = _MARK.split(
                line[found.end() :] if (found := _NUMBERED.match(line)) else line, 1
            )
            if len(parts) != 3:
                raise InputError(f"line {number} ({line[:40]!r}) is no edge such as '1. a --> b'")
            right = _PROPERTIES.split(parts[2].strip())[0]
            edges += arrow_edges(number, parts[0].strip(), parts[1], right.strip())
    known = set(variables)
    for number, cause, effect, _ in edges:
        for name in (name for name in (cause, effect) if name not in known):
            raise InputError(f"line {number}: {unknown('node', name, variables)}")
    return ParsedGraph(edges, variables, "matrix")


def _unbracketed(name: str) -> str:
    """Tetrad lists a latent variable as (L)."""
    return name[1:-1] if name[0] + name[-1] == "()" else name
