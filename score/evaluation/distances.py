"""Distances from a true graph to an estimate, on matrices that ``check_adjacency`` has passed.

A pair of nodes is in one of four states: no edge, either arrow, or an undirected edge (a 1 both
ways). Each function gives None where it is not defined, as for a method that gave no graph.
"""

import gadjid
import numpy as np

from score.core.equivalence import equivalence_class, is_cpdag
from score.core.graphs import is_dag
from score.evaluation.adjustment import parent_adjustment_mistakes

# gadjid is faster up to about this root mean square of the nodes' degrees.
_DENSE_DEGREE = 12


def shd(truth: np.ndarray, graph: np.ndarray | None) -> int | None:
    """Pairs whose state differs. A reversed or an undirected edge counts once.

    Parameters
    ----------
    truth : numpy.ndarray of shape (d, d)
        Of 0 and 1, where [i, j] = 1 means i → j.
    graph : numpy.ndarray of shape (d, d) or None
        The estimate, likewise.

    Returns
    -------
    int or None
        From 0 to d(d - 1) / 2.
    """
    if graph is None:
        return None
    return _edge_count(truth != graph)


def shd_cpdag(truth: np.ndarray, graph: np.ndarray | None) -> int | None:
    """SHD between the equivalence classes. A graph that belongs to none is taken as it is.

    Parameters
    ----------
    truth : numpy.ndarray of shape (d, d)
        Of 0 and 1, where [i, j] = 1 means i → j.
    graph : numpy.ndarray of shape (d, d) or None
        The estimate, likewise.

    Returns
    -------
    int or None
        0 for the true CPDAG, and for any DAG in its class.
    """
    return None if graph is None else shd(equivalence_class(truth), equivalence_class(graph))


def sid(truth: np.ndarray, graph: np.ndarray | None) -> int | None:
    """Ordered pairs whose causal effect the graph's parents adjust for wrongly. DAGs only.

    Parameters
    ----------
    truth : numpy.ndarray of shape (d, d)
        Of 0 and 1, where [i, j] = 1 means i → j.
    graph : numpy.ndarray of shape (d, d) or None
        The estimate, likewise.

    Returns
    -------
    int or None
        From 0 to d(d - 1). None unless both graphs are DAGs.
    """
    if graph is None or not (is_dag(truth) and is_dag(graph)):
        return None
    return _adjustment_mistakes(truth, graph)


def parent_aid(truth: np.ndarray, graph: np.ndarray | None) -> int | None:
    """SID extended to equivalence classes: each graph has to be a DAG or a CPDAG.

    Parameters
    ----------
    truth : numpy.ndarray of shape (d, d)
        Of 0 and 1, where [i, j] = 1 means i → j.
    graph : numpy.ndarray of shape (d, d) or None
        The estimate, likewise.

    Returns
    -------
    int or None
        From 0 to d(d - 1). None for any other graph.
    """
    # gadjid answers for any partly directed graph, but the number then means nothing.
    if graph is None or not all(is_dag(A) or is_cpdag(A) for A in (truth, graph)):
        return None
    return _adjustment_mistakes(truth, graph)


def d_top(truth: np.ndarray, order: np.ndarray | None) -> int | None:
    """True arrows whose effect comes before their cause in ``order``.

    Parameters
    ----------
    truth : numpy.ndarray of shape (d, d)
        Of 0 and 1, where [i, j] = 1 means i → j.
    order : numpy.ndarray of shape (d,) or None
        Column positions, roots first.

    Returns
    -------
    int or None
        0 for any causal order of the true graph.
    """
    if order is None:
        return None
    i, j = np.nonzero(truth)
    rank = np.argsort(order)
    return int(np.count_nonzero((truth[j, i] == 0) & (rank[j] < rank[i])))


def precision(truth: np.ndarray, graph: np.ndarray | None) -> float | None:
    """The share of the graph's edges that are true, direction included.

    Parameters
    ----------
    truth : numpy.ndarray of shape (d, d)
        Of 0 and 1, where [i, j] = 1 means i → j.
    graph : numpy.ndarray of shape (d, d) or None
        The estimate, likewise.

    Returns
    -------
    float or None
        None if the estimate has no edge.
    """
    return None if graph is None else _ratio(_true_positives(truth, graph), _edge_count(graph))


def recall(truth: np.ndarray, graph: np.ndarray | None) -> float | None:
    """The share of the true edges that the graph has, direction included.

    Parameters
    ----------
    truth : numpy.ndarray of shape (d, d)
        Of 0 and 1, where [i, j] = 1 means i → j.
    graph : numpy.ndarray of shape (d, d) or None
        The estimate, likewise.

    Returns
    -------
    float or None
        None if the true graph has no edge.
    """
    return None if graph is None else _ratio(_true_positives(truth, graph), _edge_count(truth))


def f1(truth: np.ndarray, graph: np.ndarray | None) -> float | None:
    """The harmonic mean of precision and recall; 0 where just one graph is empty.

    Parameters
    ----------
    truth : numpy.ndarray of shape (d, d)
        Of 0 and 1, where [i, j] = 1 means i → j.
    graph : numpy.ndarray of shape (d, d) or None
        The estimate, likewise.

    Returns
    -------
    float or None
        None if neither graph has an edge.
    """
    if graph is None:
        return None
    return _ratio(2 * _true_positives(truth, graph), _edge_count(truth) + _edge_count(graph))


def skeleton_f1(truth: np.ndarray, graph: np.ndarray | None) -> float | None:
    """F1 of which pairs are joined, whatever the direction.

    Parameters
    ----------
    truth : numpy.ndarray of shape (d, d)
        Of 0 and 1, where [i, j] = 1 means i → j.
    graph : numpy.ndarray of shape (d, d) or None
        The estimate, likewise.

    Returns
    -------
    float or None
        None if neither graph has an edge.
    """
    return None if graph is None else f1(_skeleton(truth), _skeleton(graph))


def confounded_f1(truth: np.ndarray | None, pairs: np.ndarray | None) -> float | None:
    """F1 of the pairs that are said to have a hidden common cause.

    Parameters
    ----------
    truth : numpy.ndarray of shape (d, d) or None
        Symmetric, with 1 for each pair that has one. None if that is not known.
    pairs : numpy.ndarray of shape (d, d) or None
        The estimate, likewise. None if the method says nothing of confounding.

    Returns
    -------
    float or None
        1 if neither has a pair. Were that left blank, a mean over data sets with no hidden cause
        would count a method's false alarms and none of its right answers.
    """
    if truth is None or pairs is None:
        return None
    return f1(truth, pairs) if truth.any() or pairs.any() else 1.0


def _skeleton(A: np.ndarray) -> np.ndarray:
    return np.logical_or(A, A.T)


def _edge_count(A: np.ndarray) -> int:
    """Pairs with a mark at [i, j], at [j, i] or at both."""
    i, j = np.nonzero(A)
    return len(i) - int(np.count_nonzero(A[j, i])) // 2


def _true_positives(truth: np.ndarray, graph: np.ndarray) -> int:
    i, j = np.nonzero(truth)
    same = (graph[i, j] != 0) & (graph[j, i] == truth[j, i])
    return int(np.count_nonzero(same & ((i < j) | (truth[j, i] == 0))))


def _ratio(part: int, whole: int) -> float | None:
    return part / whole if whole else None


def _adjustment_mistakes(truth: np.ndarray, graph: np.ndarray) -> int:
    """The Parent-AID, which on two DAGs is the SID."""
    if len(truth) == 1:  # gadjid panics on one node.
        return 0
    # gadjid searches the guess only along paths that start with an undirected edge.
    if _is_dense(truth) or (_is_dense(graph) and not is_dag(graph)):
        return parent_adjustment_mistakes(truth, graph)
    coded = _for_gadjid(truth), _for_gadjid(graph)
    return int(gadjid.parent_aid(*coded, edge_direction="from row to column")[1])


def _is_dense(A: np.ndarray) -> bool:
    degrees = np.count_nonzero(A, axis=0) + np.count_nonzero(A, axis=1)
    return bool(np.mean(degrees**2) > _DENSE_DEGREE**2)


def _for_gadjid(A: np.ndarray) -> np.ndarray:
    """gadjid's coding: int8, with 2 for an undirected edge."""
    coded = np.array(A, dtype=np.int8, order="C")
    i, j = np.nonzero(A)
    coded[i, j] += coded[j, i]
    return coded
