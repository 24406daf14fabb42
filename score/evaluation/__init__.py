"""Compare an estimate with the true graph."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from score.core.contracts import Estimate
from score.core.errors import InputError, unknown
from score.core.graphs import check_adjacency, check_order
from score.evaluation import distances


def evaluate(
    truth: ArrayLike, estimate: ArrayLike | Estimate | None, order: ArrayLike | None = None
) -> dict[str, float | None]:
    """Return shd, sid, d_top, precision, recall, f1 and parent_aid; None where not defined.

    truth, estimate: (d, d) of 0 and 1, where [i, j] = 1 means i → j and a 1 both ways is an
    undirected edge. Two labelled DataFrames are matched by name, anything else by position.
    ``estimate`` may also be a ``score.Estimate``, or None to judge an order alone.
    order: roots first, as the estimate's column positions or as names. d_top needs it.
    """
    if isinstance(estimate, Estimate):
        order = estimate.order if order is None else order
        estimate = estimate.adjacency
    if estimate is None and order is None:
        raise InputError("there is nothing to evaluate: give a graph, an order, or both")
    true, true_names = _matrix(truth, "the true graph")
    graph, names = (None, None) if estimate is None else _matrix(estimate, "the estimate")
    if true_names and names:
        positions = _positions(true_names, names, "the true graph", "the estimate")
        true = true[np.ix_(positions, positions)]
    if graph is not None and len(graph) != len(true):
        raise InputError(f"the estimate has {len(graph)} variables, the true graph {len(true)}")
    ranked = None if order is None else _order(order, names or true_names, len(true))
    return {
        "shd": distances.shd(true, graph),
        "sid": distances.sid(true, graph),
        "d_top": distances.d_top(true, ranked),
        "precision": distances.precision(true, graph),
        "recall": distances.recall(true, graph),
        "f1": distances.f1(true, graph),
        "parent_aid": distances.parent_aid(true, graph),
    }


def _matrix(graph: Any, what: str) -> tuple[np.ndarray, list[Hashable] | None]:
    """The checked matrix with its rows in its columns' order, and its names if it has any."""
    if not hasattr(graph, "columns") or not hasattr(graph, "index"):
        return check_adjacency(graph, what=what), None
    rows, columns = list(graph.index), list(graph.columns)
    if len(rows) == len(columns):
        counting = list(range(len(rows)))  # what pandas puts on an axis that was given no labels
        if rows == counting and set(rows) != set(columns):
            rows = columns
        elif columns == counting and set(rows) != set(columns):
            columns = rows
        graph = graph.iloc[_positions(rows, columns, f"{what}'s rows", f"{what}'s columns")]
        if rows == columns == counting:
            return check_adjacency(graph, what=what), None
    return check_adjacency(graph, what=what), columns


def _positions(names: list[Hashable], wanted: list[Hashable], here: str, there: str) -> list[int]:
    """Where each of ``wanted`` stands in ``names``. The two must hold the same names, once each."""
    for labels, others, place, elsewhere in (
        (wanted, names, there, here),
        (names, wanted, here, there),
    ):
        known = set(others)
        for name, count in Counter(labels).items():
            if count > 1:
                raise InputError(f"{name!r} is repeated in {place}")
            if name not in known:
                raise InputError(
                    f"{place} and {elsewhere} name different variables: "
                    + unknown("variable", name, others)
                )
    index = {name: i for i, name in enumerate(names)}
    return [index[name] for name in wanted]


def _order(order: Any, names: list[Hashable] | None, d: int) -> np.ndarray:
    if names and np.iterable(order) and any(isinstance(item, str) for item in order):
        order = _positions(names, list(order), "the graph", "the order")
    return check_order(order, d)
