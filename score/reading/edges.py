"""The edges and variables that every graph reader returns, and their limits."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from score.core.errors import InputError

MAX_VARIABLES = 20_000
MAX_EDGES = 4_000_000
#: The headings of a table of edges.
ENDS = (
    ("cause", "effect"),
    ("from", "to"),
    ("source", "target"),
    ("parent", "child"),
    ("src", "dst"),
    ("regulator", "target"),
)


class Edge(NamedTuple):
    line: int  # 0 where the reader keeps no lines
    cause: str
    effect: str
    weight: str | None = None  # the cell, where a table of edges has that column


class ParsedGraph(NamedTuple):
    """What a graph file holds. An undirected edge is listed both ways.

    ``kind`` is "matrix" if the file names every variable, and "bare" if it is a matrix with no
    names. It is "edges" if variables that have no edge may be left out.
    """

    edges: Iterable[Edge]
    variables: Iterable[str] = ()
    kind: str = "edges"


def check_variables(count: int) -> None:
    if count > MAX_VARIABLES:
        raise InputError(f"the graph is past the limit of {MAX_VARIABLES:,} variables")


def check_edges(count: int) -> None:
    if count > MAX_EDGES:
        raise InputError(f"there are more edges than the limit of {MAX_EDGES:,}")


def arrow_edges(line: int, left: str, mark: str, right: str) -> Sequence[Edge]:
    """The meaning of an arrow as DOT, dagitty and Tetrad write it."""
    forward, backward = Edge(line, left, right), Edge(line, right, left)
    if mark in ("--", "---"):
        return [forward, backward]
    if mark in ("->", "-->", "<-", "<--"):
        return [forward if mark.endswith(">") else backward]
    raise InputError(
        f"line {line}: {left} {mark} {right} allows a hidden common cause, and only directed and "
        "undirected edges can be compared; direct it or delete it"
    )


def networkx_edges(graph: Any) -> Iterator[tuple[Any, Any]]:
    """The (cause, effect) pairs of a networkx graph, whatever their weights."""
    for cause, effect, directed in graph.edges(data="directed", default=True):
        yield cause, effect
        if not graph.is_directed() or is_undirected(directed):
            yield effect, cause


def is_undirected(directed: object) -> bool:
    """Whether an edge's ``directed`` or ``type`` says so."""
    return str(directed).lower() in ("false", "no", "0", "undirected")
