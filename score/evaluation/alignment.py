"""Convert two graphs of any supported type to matrices over the same variables.

Objects from higher layers and other packages are recognised by their attributes, so that those
packages need not be imported.
"""

import os
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from score.core.contracts import Dataset, Estimate
from score.core.errors import DataWarning, InputError, listing, unknown
from score.core.graphs import check_adjacency, check_order, check_pairs
from score.reading.edges import ENDS, check_variables, is_undirected, networkx_edges
from score.reading.names import name_matcher


@dataclass(frozen=True, eq=False)
class GraphInput:
    """One side of a comparison. ``order`` holds names, or positions in ``matrix``.

    what: how messages name it, such as "the estimate".
    is_edge_list: its variables have no positions, and those with no edge may be left out.
    has_default_names: its names are placeholders, such as x0 and x1, that a library made up.
    confounded: symmetric, over the same variables as ``matrix``.
    """

    what: str
    matrix: np.ndarray | None
    names: list[str] | None = None
    is_edge_list: bool = False
    has_default_names: bool = False
    order: Any = None
    scores: Any = None
    notes: Sequence[str] = ()
    confounded: np.ndarray | None = None


def as_graph_input(graph: Any, what: str) -> GraphInput:
    if isinstance(graph, GraphInput):
        return graph
    if isinstance(graph, str | os.PathLike):
        from score.reading.graphs import read_graph

        frame = read_graph(graph)
        is_edge_list = frame.attrs["kind"] == "edges"
        return GraphInput(
            what, frame.to_numpy(), list(frame), is_edge_list, notes=frame.attrs["notes"]
        )
    if graph is None:
        return GraphInput(what, None)
    if isinstance(graph, Estimate):
        side = with_confounded(as_graph_input(graph.adjacency, what), graph.confounded)
        return replace(side, order=graph.order, scores=graph.scores)
    if isinstance(graph, Dataset):
        columns = getattr(graph.samples, "columns", None)
        side = _with_names(as_graph_input(graph.adjacency, what), columns)
        return with_confounded(side, graph.confounded)
    if hasattr(graph, "columns") and hasattr(graph, "index"):
        return _from_frame(graph, what)
    if hasattr(graph, "is_directed") and hasattr(graph, "adj"):
        return _from_edges(networkx_edges(graph), graph.nodes, what)
    if hasattr(graph, "to_networkx") and hasattr(graph, "adjacency"):  # a Discovery
        names = list(graph.adjacency.columns)
        order = [names.index(name) for name in graph.order]
        side = _with_names(GraphInput(what, check_adjacency(graph.adjacency), order=order), names)
        return with_confounded(side, getattr(graph, "confounded", None))
    if hasattr(graph, "fit") or hasattr(graph, "learn"):
        return _from_model(graph, what)
    if hasattr(getattr(graph, "G", graph), "get_node_names"):
        return _from_causal_learn(getattr(graph, "G", graph), what)
    if isinstance(graph, list) and all(map(_is_named_pair, graph)):
        return _from_edges(graph, (), what)
    dense = graph.toarray() if hasattr(graph, "toarray") else graph
    return GraphInput(what, check_adjacency(dense, what=what))


def with_confounded(graph: GraphInput, pairs: Any) -> GraphInput:
    """The graph with its confounded pairs, in any form of a graph. A list names each pair once."""
    if pairs is None:
        return graph
    given = as_graph_input(pairs, f"the set of confounded pairs of {graph.what}")
    named = _with_names_matching(graph, given)
    given = _with_names_matching(given, named)
    if graph.is_edge_list:
        variables = dict.fromkeys([*(graph.names or ()), *(given.names or ())])
        graph = named = _reindexed(graph, list(variables))
    if named.names is not None and given.names is not None:
        for name in _difference(given.names, named.names):
            raise InputError(f"in {given.what}: {unknown('variable', name, named.names)}")
        given = _reindexed(given, named.names)
    elif given.is_edge_list:
        raise InputError(f"{given.what} is a list of names, but there is no graph to match them to")
    B, d = np.asarray(given.matrix), None if graph.matrix is None else len(graph.matrix)
    return replace(
        graph, confounded=B | B.T if given.is_edge_list else check_pairs(B, d, given.what)
    )


def align(true: GraphInput, found: GraphInput) -> tuple[GraphInput, GraphInput]:
    """Give both graphs the same variables, in the estimate's order unless it is an edge list."""
    if true.matrix is None:
        raise InputError("the true graph is missing")
    if found.matrix is None:
        return true, replace(found, names=true.names, is_edge_list=true.is_edge_list)
    default_names = found.names or true.names  # an order may refer to these
    true, found = _with_names_matching(true, found), _with_names_matching(found, true)
    if true.names is None or found.names is None:
        d, d_true = len(found.matrix), len(true.matrix)  # type: ignore[arg-type]
        if d != d_true:
            raise InputError(f"the estimate has {d} variables, the true graph {d_true}")
        return true, replace(found, names=found.names or true.names or default_names)
    own, respell = set(found.names), name_matcher(true.names)
    found = replace(found, names=[n if respell(n) in own else respell(n) for n in found.names])
    _check_same_variables(true, found)
    first, second = (true, found) if found.is_edge_list else (found, true)
    names = list(dict.fromkeys([*(first.names or ()), *(second.names or ())])) or [""]
    return _reindexed(true, names), replace(
        _reindexed(found, names), is_edge_list=first.is_edge_list
    )


def order_positions(order: Any, found: GraphInput, d: int) -> np.ndarray | None:
    """``order`` as column positions. If it is None, the estimate's own order is used.

    Numbers in the estimate's own order are always positions, never labels.
    """
    own, names = order is None, found.names
    if (order := found.order if own else order) is None:
        return None
    items = list(order) if np.iterable(order) else []
    labels = [str(item) for item in items]
    if names and (found.is_edge_list or any(isinstance(item, str) for item in items)):
        return np.array(_indices_of(names, labels, "the graph", "the order"))
    if own or not names or sorted(labels) != sorted(names):
        return check_order(items, d)
    by_label = _indices_of(names, labels, "the graph", "the order")
    if set(items) == set(range(d)) and items != by_label:
        raise InputError(
            "the order's numbers may be labels or positions, and the two differ; "
            "give the labels as text, such as '2'"
        )
    return np.array(by_label)


def _from_frame(frame: Any, what: str) -> GraphInput:
    """A labelled matrix, as pandas and gCastle have it, or a table of edges."""
    rows, columns = [str(label) for label in frame.index], [str(label) for label in frame.columns]
    if hasattr(frame, "iloc") and set(rows) != set(columns):
        words = [column.lower() for column in columns]
        for cause, effect in ENDS:
            ends = [frame.iloc[:, words.index(word)] for word in (cause, effect) if word in words]
            if len(ends) == 2 and not _is_binary_square(frame):
                return _from_edge_table(frame, ends[0], ends[1], what)
    A = np.asarray(frame)
    counting = [str(j) for j in range(len(rows))]  # what an axis has if it was given no labels
    if len(rows) == len(columns):
        if set(rows) != set(columns) and counting in (rows, columns):
            rows = columns = columns if rows == counting else rows
        A = A[_indices_of(rows, columns, f"{what}'s rows", f"{what}'s columns")]
    return GraphInput(
        what, check_adjacency(A, what=what), columns, has_default_names=columns == counting
    )


def _is_binary_square(frame: Any) -> bool:
    return frame.shape[0] == frame.shape[1] and bool(frame.isin([0, 1]).all(axis=None))


def _from_edge_table(frame: Any, causes: Any, effects: Any, what: str) -> GraphInput:
    if causes.isna().any() or effects.isna().any():
        raise InputError(f"{what} has an edge that lacks a cause or an effect")
    if "weight" in frame and (frame["weight"] == 0).any():
        raise InputError(f"{what} has a row of weight 0; list only the edges that are present")
    edges = list(zip(causes, effects, strict=True))
    flags = frame.get("directed", ())
    edges += [edge[::-1] for edge, flag in zip(edges, flags, strict=False) if is_undirected(flag)]
    return _from_edges(edges, (), what)


def _is_named_pair(item: Any) -> bool:
    return isinstance(item, tuple) and len(item) == 2 and all(isinstance(x, str) for x in item)


def _from_edges(edges: Iterable[tuple[Any, Any]], nodes: Iterable[Any], what: str) -> GraphInput:
    pairs = [(str(cause), str(effect)) for cause, effect in edges]
    names = [str(node) for node in nodes] or list(dict.fromkeys(n for pair in pairs for n in pair))
    check_variables(len(names))
    index = {name: j for j, name in enumerate(names)}
    A = np.zeros((len(names), len(names)), np.int8)
    for cause, effect in pairs:
        if cause == effect:
            raise InputError(f"{what} has a self-loop at {cause!r}")
        A[index[cause], index[effect]] = 1
    return GraphInput(what, A, names, is_edge_list=True)


def _from_model(model: Any, what: str) -> GraphInput:
    if hasattr(model, "estimate_"):
        return _with_names(
            as_graph_input(model.estimate_, what), getattr(model, "feature_names_in_", None)
        )
    if getattr(model, "causal_matrix", None) is not None:  # gCastle
        return as_graph_input(model.causal_matrix, what)
    if getattr(model, "adjacency_matrix_", None) is not None and hasattr(model, "causal_order_"):
        B = np.asarray(model.adjacency_matrix_)  # lingam: effects are the rows, NaN is confounded
        A = check_adjacency(np.sign(abs(B.T)), what=what)
        return GraphInput(what, A, order=model.causal_order_)
    raise InputError(f"{what} is a {type(model).__name__} that holds no graph; fit it first")


def _from_causal_learn(graph: Any, what: str) -> GraphInput:
    marks, names = np.asarray(graph.graph), list(map(str, graph.get_node_names()))
    tails = marks == -1
    if not np.array_equal(marks != 0, tails | tails.T) or (abs(marks) > 1).any():
        raise InputError(f"{what} has circles or double arrows, which allow hidden common causes")
    has_default_names = names == [f"X{j + 1}" for j in range(len(names))]
    return GraphInput(
        what, check_adjacency(tails, what=what), names, has_default_names=has_default_names
    )


def _with_names(graph: GraphInput, names: Iterable[Any] | None) -> GraphInput:
    """Give the graph its table's column names. Default names still match by position."""
    if names is None or graph.names:
        return graph
    labels = [str(name) for name in names]
    return replace(graph, names=labels, has_default_names=labels in _default_names(len(labels)))


def _default_names(d: int) -> list[list[str]]:
    return [[f"{prefix}{j}" for j in range(d)] for prefix in ("", "x")]


def _with_names_matching(graph: GraphInput, other: GraphInput) -> GraphInput:
    """Give an unnamed graph the default names that ``other`` uses, or none to match by position."""
    if graph.matrix is None or (graph.names is not None and not graph.has_default_names):
        return graph
    theirs = set(other.names or ())
    if not other.is_edge_list:
        return graph if theirs == set(graph.names or ()) else replace(graph, names=None)
    for names in (graph.names, *_default_names(len(graph.matrix))):
        if names and theirs <= set(names):
            return replace(graph, names=names)
    raise InputError(
        f"{other.what} is a list of edges among {listing(map(repr, other.names or ()), 4)}, but "
        f"{graph.what} has no names to match them to; give it as a labelled DataFrame"
    )


def _check_same_variables(true: GraphInput, found: GraphInput) -> None:
    """A matrix names every variable. A list of edges may leave out those that have none."""
    true_names, names = true.names or [], found.names or []
    only_true, only_found = _difference(true_names, names), _difference(names, true_names)
    for graph, absent in ((true, only_found), (found, only_true)):
        _refuse_repeats(graph.names or [], graph.what)
        if absent and not graph.is_edge_list:
            raise InputError(
                "the true graph and the estimate name different variables. "
                f"In {graph.what}: {unknown('variable', absent[0], graph.names or ())}"
            )
    by_case = {name.casefold(): name for name in only_true}
    for name in only_found:
        if other_case := by_case.get(name.casefold()):
            raise InputError(f"the estimate has {name!r} where the true graph has {other_case!r}")
    if true_names and names and only_true == true_names:
        raise InputError(
            f"the graphs share no variable: the true one has {listing(map(repr, true_names), 4)}, "
            f"and the estimate has {listing(map(repr, names), 4)}. If that is intended, give "
            "the true graph as a labelled matrix"
        )
    A = np.asarray(found.matrix)
    linked = {names[j] for j in np.flatnonzero(A.any(axis=0) | A.any(axis=1))}
    if unlisted := listing(repr(name) for name in only_found if name in linked):
        message = f"not in the true edge list, so taken to have no true edges: {unlisted}"
        warnings.warn(message, DataWarning, stacklevel=4)


def _reindexed(graph: GraphInput, names: list[str]) -> GraphInput:
    if graph.names == names:
        return graph
    check_variables(len(names))
    index = {name: j for j, name in enumerate(names)}
    place = np.array([index[name] for name in graph.names or ()], dtype=np.intp)

    def moved(matrix: Any) -> np.ndarray:
        A = np.zeros((len(names), len(names)), np.int8)
        A[tuple(place[ends] for ends in np.nonzero(matrix))] = 1
        return A

    pairs = None if graph.confounded is None else moved(graph.confounded)
    return replace(graph, matrix=moved(graph.matrix), names=names, confounded=pairs)


def _indices_of(names: list[str], wanted: list[str], here: str, there: str) -> list[int]:
    """Where each of ``wanted`` stands in ``names``. The two must hold the same names, once each."""
    for labels, others, place in ((wanted, names, there), (names, wanted, here)):
        _refuse_repeats(labels, place)
        for name in _difference(labels, others):
            problem = unknown("variable", name, others)
            raise InputError(f"{here} and {there} name different variables: {problem}")
    index = {name: i for i, name in enumerate(names)}
    return [index[name] for name in wanted]


def _difference(names: list[str], others: list[str]) -> list[str]:
    known = set(others)
    return [name for name in names if name not in known]


def _refuse_repeats(names: list[str], place: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{name!r} is repeated in {place}")
