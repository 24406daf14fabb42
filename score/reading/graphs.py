"""A graph from a file of any form, as a labelled matrix."""

import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import IO, Any

import numpy as np
import pandas as pd

from score.core.errors import DataWarning, InputError, listing, unknown
from score.core.graphs import check_adjacency
from score.core.limits import composed
from score.reading.arrays import check_parquet, load_npy
from score.reading.cells import Row, sheet_grid, text_grid
from score.reading.edges import (
    MAX_EDGES,
    Edge,
    ParsedGraph,
    check_edges,
    check_variables,
    networkx_edges,
)
from score.reading.graph_tables import MAX_GRAPH_CELLS, graph_from_rows
from score.reading.names import name_matcher
from score.reading.numerals import parse_cell
from score.reading.sources import Source, check_bytes, file_format, opened, parsing, text_lines
from score.reading.tetrad import tetrad_graph

_MAX_TABLE_BYTES = 250_000_000
_MAX_LANGUAGE_BYTES = 10_000_000

_COMMENTS = r"(?:\s++|//[^\n]*+|#[^\n]*+|/\*(?s:.*?)\*/)*+"
_DOT_NAME = r"""(?:"(?:[^"\\]|\\.)*+"|<[^{]*>|[^\s"<{,;]++)"""
_LANGUAGES = {
    "GraphML": r"\s*(?=<)(?s:.*?)<graphml\b",
    "GML": _COMMENTS + r"(?:(?:Creator|Version)\b[^\n]*+\s*+)*graph\s*\[",
    "DOT": rf"(?i){_COMMENTS}(?:strict\b{_COMMENTS})?(?:(?:di)?graph|p?dag|[mp]ag)\b"
    rf"(?:{_COMMENTS}{_DOT_NAME})*+{_COMMENTS}\{{",
    "Tetrad": r"(?im)(?:[^\n]*+\n){0,30}?\s*Graph Nodes:\s*?$",
}


def read_graph(path: Source, names: Sequence[str] | None = None) -> pd.DataFrame:
    """A labelled square matrix of 0 and 1, with causes as rows. Cycles are allowed.

    With ``names`` it is aligned to them, and any other variable is refused. ``attrs["kind"]`` is
    "matrix", or "edges" where the file may leave out the variables that have no edge.
    ``attrs["notes"]`` lists what was assumed.
    """
    with opened(path) as file:
        parsed = _read_edges(file, names)
        for edge in parsed.edges:
            if edge.weight and re.fullmatch(r"0([.,]0*)?", edge.weight):
                raise InputError(
                    f"line {edge.line} has weight 0; list only the edges that are present"
                )
        graph = _matrix(parsed, names)
    if names is None and parsed.kind == "edges":
        _warn_of_similar_names(list(graph))
    return graph


def read_weighted_graph(
    path: Source, names: Sequence[str]
) -> tuple[pd.DataFrame, np.ndarray | None]:
    """``read_graph``, and the (d, d) weights of an edge list that has a column of them, or None.

    A pair that is not listed has NaN, and one listed twice has its larger weight. A weight of 0
    says that there is no edge.
    """
    with opened(path) as file:
        parsed = _read_edges(file, names)
        if all(edge.weight is None for edge in parsed.edges):
            return _matrix(parsed, names), None
        weights = {edge: parse_cell(edge.weight or "") for edge in parsed.edges}
        for edge, weight in weights.items():
            if isinstance(weight, str) or not np.isfinite(weight):
                raise InputError(f"line {edge.line}: the weight {edge.weight!r} is not a number")
        ends = [name for edge in weights for name in edge[1:3]]
        graph = _matrix(ParsedGraph([edge for edge in weights if weights[edge]], ends), names)
    place = _positions(ends, list(graph))
    W = np.full(graph.shape, np.nan)
    for edge, weight in weights.items():
        pair = place[edge.cause], place[edge.effect]
        W[pair] = np.fmax(W[pair], weight)
    return graph, W


def _matrix(parsed: ParsedGraph, names: Sequence[str] | None) -> pd.DataFrame:
    mentioned = dict.fromkeys([*parsed.variables, *(n for e in parsed.edges for n in e[1:3])])
    spellings = {composed(name): name for name in mentioned}
    labels = [str(name) for name in (spellings.values() if names is None else names)]
    check_variables(len(labels))
    notes = ["the matrix has no names, so its variables are x0, x1 and so on"]
    notes *= parsed.kind == "bare"
    place = _positions(mentioned, labels)
    for name in (name for name in mentioned if place[name] < 0):
        raise InputError("; ".join([*notes, unknown("variable", name, labels)]))
    A = np.zeros((len(labels), len(labels)), np.int8)
    for line, cause, effect, _ in parsed.edges:
        if place[cause] == place[effect]:
            raise InputError(f"line {line}: " * bool(line) + f"{cause!r} has a self-loop")
        A[place[cause], place[effect]] = 1
    graph = pd.DataFrame(A, index=labels, columns=labels, copy=False)
    graph.attrs = {"kind": "edges" if parsed.kind == "edges" else "matrix", "notes": notes}
    return graph


def _positions(words: Iterable[str], labels: list[str]) -> dict[str, int]:
    """Each word's position among the labels, or -1 if it matches none."""
    spelt, index = name_matcher(labels), {label: j for j, label in enumerate(labels)}
    return {word: index.get(spelt(word), -1) for word in set(words)}


def _read_edges(file: IO[bytes], names: Sequence[str] | None) -> ParsedGraph:
    """What the file says, with its edges as a list."""
    parsed = _parse_file(file, names)
    edges = list(islice(parsed.edges, MAX_EDGES + 1))
    check_edges(len(edges))
    return parsed._replace(edges=edges)


def _parse_file(file: IO[bytes], names: Sequence[str] | None) -> ParsedGraph:
    kind = file_format(file)
    if kind == "npy":
        A = check_adjacency(load_npy(file), what="the array")
        labels = [f"x{j}" for j in range(len(A))]
        edges = (Edge(0, labels[i], labels[j]) for i in range(len(A)) for j in A[i].nonzero()[0])
        return ParsedGraph(edges, labels, "bare")
    if kind != "text":
        return graph_from_rows(
            sheet_grid(file).rows if kind == "xlsx" else _parquet_rows(file), names
        )
    lines, _ = text_lines(file, _MAX_TABLE_BYTES)
    text = "".join(lines)
    language = next((k for k, start in _LANGUAGES.items() if re.match(start, text[:20_000])), None)
    if language is None:
        return graph_from_rows(text_grid(lines).rows, names)
    check_bytes(len(text), _MAX_LANGUAGE_BYTES)
    with parsing(language):
        return _parse_language(language, text)


def _parse_language(language: str, text: str) -> ParsedGraph:
    if language == "Tetrad":
        return tetrad_graph(text)
    if language == "DOT":
        from score.reading.dot import dot_graph

        return _labelled(*dot_graph(text), by_label=False)
    import networkx as nx

    if language == "GML":
        graph = nx.parse_gml(text, label=None)
    elif "<!ENTITY" in text:
        raise InputError("the GraphML defines entities, which can expand without limit")
    else:
        graph = nx.parse_graphml(text.lstrip())
    edges = [Edge(0, str(cause), str(effect)) for cause, effect in networkx_edges(graph)]
    nodes = {str(node): about for node, about in graph.nodes.items()}
    return _labelled(nodes, edges, by_label=language == "GML")


def _labelled(nodes: Mapping[str, Any], edges: Iterable[Edge], by_label: bool) -> ParsedGraph:
    """Nodes that are merely numbered, as igraph's and causal-learn's are, go by their labels."""
    names = {node: node for node in nodes}
    if by_label or all(re.fullmatch(r"n?\d+", node) for node in nodes):
        for key in ("label", "name"):
            labels = {node: str(about.get(key, node)) for node, about in nodes.items()}
            if labels != {node: node for node in nodes} and len(set(labels.values())) == len(nodes):
                names = labels
    return ParsedGraph((Edge(line, names[a], names[b]) for line, a, b, _ in edges), names.values())


def _parquet_rows(file: IO[bytes]) -> list[Row]:
    with parsing("Parquet"):
        check_parquet(file, None, MAX_GRAPH_CELLS)
        frame = pd.read_parquet(file)
        frame = frame if isinstance(frame.index, pd.RangeIndex) else frame.reset_index()
        table = [list(frame.columns), *frame.astype(object).fillna("").to_numpy().tolist()]
    return [Row(line, list(map(str, cells))) for line, cells in enumerate(table, 1)]


def _warn_of_similar_names(names: list[str]) -> None:
    """In an edge list, nothing else shows that a mistyped name has become a new variable."""
    first: dict[str, str] = {}
    twins = []
    for name in names:
        twin = first.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)
        twins += [f"{twin!r} and {name!r}"] * (twin != name)
    if twins:
        message = f"{listing(twins, 4)} are taken as two variables; is one mistyped?"
        warnings.warn(message, DataWarning, stacklevel=3)
