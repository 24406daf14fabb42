"""Distances from a true graph to an estimate, on matrices that ``check_adjacency`` has passed.

A pair of nodes is in one of four states: no edge, either arrow, or an undirected edge (a 1 both
ways). Each function gives None where it is not defined, as for a method that gave no graph.
"""

import gadjid
import numpy as np

from score.core.equivalence import is_cpdag
from score.core.graphs import complete_dag, is_dag

_DIRECTION = "from row to column"


def shd(truth: np.ndarray, graph: np.ndarray | None) -> int | None:
    """Pairs whose state differs. A reversed or an undirected edge counts once."""
    if graph is None:
        return None
    return int(np.count_nonzero(_states(truth) != _states(graph)))


def sid(truth: np.ndarray, graph: np.ndarray | None) -> int | None:
    """Ordered pairs whose causal effect the graph's parents adjust for wrongly. DAGs only."""
    if graph is None or not (is_dag(truth) and is_dag(graph)):
        return None
    if len(truth) == 1:  # gadjid panics
        return 0
    return int(gadjid.sid(_coded(truth), _coded(graph), edge_direction=_DIRECTION)[1])


def parent_aid(truth: np.ndarray, graph: np.ndarray | None) -> int | None:
    """SID extended to equivalence classes: each graph has to be a DAG or a CPDAG."""
    # gadjid answers for any partly directed graph, but the number then means nothing.
    if graph is None or not all(is_dag(A) or is_cpdag(A) for A in (truth, graph)):
        return None
    if len(truth) == 1:
        return 0
    return int(gadjid.parent_aid(_coded(truth), _coded(graph), edge_direction=_DIRECTION)[1])


def d_top(truth: np.ndarray, order: np.ndarray | None) -> int | None:
    """True arrows whose effect comes before their cause in ``order``."""
    if order is None:
        return None
    return int(np.count_nonzero((truth > truth.T) & ~complete_dag(order)))


def precision(truth: np.ndarray, graph: np.ndarray | None) -> float | None:
    """The share of the graph's edges that are true, direction included."""
    return None if graph is None else _share(_correct(truth, graph), _edges(graph))


def recall(truth: np.ndarray, graph: np.ndarray | None) -> float | None:
    """The share of the true edges that the graph has, direction included."""
    return None if graph is None else _share(_correct(truth, graph), _edges(truth))


def f1(truth: np.ndarray, graph: np.ndarray | None) -> float | None:
    """The harmonic mean of precision and recall; 0 where just one graph is empty."""
    if graph is None:
        return None
    return _share(2 * _correct(truth, graph), _edges(truth) + _edges(graph))


def _states(A: np.ndarray) -> np.ndarray:
    return (A + 2 * A.T)[np.triu_indices(len(A), 1)]


def _edges(A: np.ndarray) -> int:
    return int(np.count_nonzero(_states(A)))


def _correct(truth: np.ndarray, graph: np.ndarray) -> int:
    true = _states(truth)
    return int(np.count_nonzero((true == _states(graph)) & (true != 0)))


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _coded(A: np.ndarray) -> np.ndarray:
    """gadjid's coding: int8, with 2 for an undirected edge."""
    return np.ascontiguousarray(A + A * A.T, dtype=np.int8)
