"""Graphs as (d, d) adjacency matrices, where [i, j] = 1 means i → j."""

import heapq

import numpy as np
from numpy.typing import ArrayLike

from score.core.errors import InputError


def check_adjacency(graph: ArrayLike, d: int | None = None, what: str = "the graph") -> np.ndarray:
    """Check that ``graph`` is an adjacency matrix. Cycles are allowed.

    Parameters
    ----------
    graph : array-like of shape (d, d)
        Of 0 and 1, in any dtype. A 1 at both [i, j] and [j, i] is an undirected edge.
    d : int, optional
        The number of variables that it must have.
    what : str, default "the graph"
        How a message names it.

    Returns
    -------
    numpy.ndarray of shape (d, d)
        A C-contiguous int8 copy.

    Raises
    ------
    InputError
        If it is not square, or holds a self-loop or anything but 0 and 1.
    """
    try:
        A = np.asarray(graph)
        if A.dtype.kind == "c":
            raise TypeError
        if A.dtype.kind not in "biuf":
            A = np.asarray(graph, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{what} is not a matrix of numbers") from None
    if A.ndim != 2 or A.shape[0] != A.shape[1] or A.size == 0:
        raise InputError(f"{what} must be a square matrix, but has shape {A.shape}")
    if d is not None and len(A) != d:
        raise InputError(f"{what} has {len(A)} variables, where {d} are expected")
    entries = A[A != 0]
    if not np.isfinite(entries).all():
        raise InputError(f"{what} holds NaN or inf")
    for entry in entries[entries != 1][:1]:
        raise InputError(f"{what} holds {entry:g}, not only 0 and 1; {coding_advice(entries)}")
    if A.diagonal().any():
        raise InputError(f"{what} has a self-loop at variable {A.diagonal().argmax()}")
    return np.array(A, dtype=np.int8, order="C")


def check_pairs(pairs: ArrayLike, d: int | None = None, what: str = "the pairs") -> np.ndarray:
    """Check that ``pairs`` marks unordered pairs, such as those with a hidden common cause.

    Parameters
    ----------
    pairs : array-like of shape (d, d)
        Symmetric, of 0 and 1, with an empty diagonal.
    d, what
        As for `check_adjacency`.

    Returns
    -------
    numpy.ndarray of shape (d, d)
        A C-contiguous int8 copy.

    Raises
    ------
    InputError
        If `check_adjacency` refuses it, or it is not symmetric.
    """
    B = check_adjacency(pairs, d, what)
    for i, j in np.argwhere(B > B.T)[:1]:
        raise InputError(f"{what} must be symmetric, but has 1 at [{i}, {j}] and 0 at [{j}, {i}]")
    return B


def coding_advice(entries: ArrayLike) -> str:
    """Say how to turn another program's matrix into ours, without reversing its arrows.

    Parameters
    ----------
    entries : array-like
        The values that the matrix holds.

    Returns
    -------
    str
        The end of an error message.
    """
    odd = set(np.unique(entries).tolist()) - {0, 1}
    if -1 in odd and odd <= {-1, 2}:
        return (
            "if these are causal-learn's marks, where G[i, j] = -1 and G[j, i] = 1 mean i → j, "
            "give G == -1. The orientation here has causes as rows, so G > 0 would be reversed. "
            "If they are weights, with causes as rows, give G != 0"
        )
    if odd == {2}:
        return "if 2 marks an undirected edge, put a 1 both ways. Causes are the rows"
    return (
        "threshold the weights, and mind the orientation: causes are the rows here. "
        "lingam's matrix B has effects as rows, so transpose it: B.T != 0"
    )


def check_order(order: ArrayLike, d: int, what: str = "the order") -> np.ndarray:
    """Check that ``order`` is a permutation of the column positions.

    Parameters
    ----------
    order : array-like of shape (d,)
        Column positions, roots first.
    d : int
        The number of variables.
    what : str, default "the order"
        How a message names it.

    Returns
    -------
    numpy.ndarray of shape (d,)
        The positions, as integers.

    Raises
    ------
    InputError
        Unless each of 0 … d-1 appears exactly once.
    """
    try:
        positions = np.asarray(order, dtype=float)
    except (TypeError, ValueError):
        positions = np.empty(0)
    if positions.shape != (d,) or not np.array_equal(np.sort(positions), np.arange(d)):
        raise InputError(f"{what} must list each column position from 0 to {d - 1} exactly once")
    return positions.astype(np.intp)


def topological_order(A: np.ndarray, prefer: ArrayLike | None = None) -> np.ndarray | None:
    """Find an order with every cause before its effects.

    Parameters
    ----------
    A : numpy.ndarray of shape (d, d)
        Any nonzero ``A[i, j]`` means i → j.
    prefer : array-like of shape (d,), optional
        An order that breaks ties: among the nodes that may come next, its earliest does.
        By default, the columns' order.

    Returns
    -------
    numpy.ndarray of shape (d,), or None
        Column positions, roots first. None if ``A`` has a cycle.

    See Also
    --------
    causal_order : The same, but a cycle is an error.

    Examples
    --------
    >>> topological_order(np.array([[0, 0, 0], [1, 0, 0], [0, 0, 0]]), prefer=[2, 0, 1])
    array([2, 1, 0])
    """
    d = len(A)
    nodes = np.arange(d) if prefer is None else np.asarray(prefer)
    B = np.asarray(A) != 0
    if prefer is not None:
        B = B[np.ix_(nodes, nodes)]
    waiting = B.sum(axis=0)
    ready = np.flatnonzero(waiting == 0).tolist()
    order = []
    while ready:
        i = heapq.heappop(ready)
        order.append(i)
        children = np.flatnonzero(B[i])
        waiting[children] -= 1
        for j in children[waiting[children] == 0].tolist():
            heapq.heappush(ready, j)
    return nodes[order] if len(order) == d else None


def is_dag(A: np.ndarray) -> bool:
    """Whether a graph has no directed cycle.

    Parameters
    ----------
    A : numpy.ndarray of shape (d, d)
        Any nonzero ``A[i, j]`` means i → j.

    Returns
    -------
    bool
        False also for an undirected edge, which is a cycle of two.
    """
    return topological_order(A) is not None


def causal_order(A: np.ndarray, prefer: ArrayLike | None = None) -> np.ndarray:
    """Order a graph that has to be acyclic.

    Parameters
    ----------
    A : numpy.ndarray of shape (d, d)
        Any nonzero ``A[i, j]`` means i → j.
    prefer : array-like of shape (d,), optional
        An order that breaks ties: among the nodes that may come next, its earliest does.

    Returns
    -------
    numpy.ndarray of shape (d,)
        Column positions, roots first.

    Raises
    ------
    InputError
        If ``A`` has a cycle.
    """
    order = topological_order(A, prefer)
    if order is None:
        raise InputError("the graph has a cycle")
    return order


def complete_dag(order: ArrayLike) -> np.ndarray:
    """Build the graph of every edge that points forward along an order.

    Parameters
    ----------
    order : array-like of shape (d,)
        Column positions, roots first.

    Returns
    -------
    numpy.ndarray of bool, of shape (d, d)
        True at [i, j] where i comes before j.

    Examples
    --------
    >>> complete_dag([1, 0]).astype(int).tolist()
    [[0, 0], [1, 0]]
    """
    rank = np.argsort(order)
    return rank[:, None] < rank[None, :]


def reachable(A: np.ndarray) -> np.ndarray:
    """Find each node's descendants: the transitive closure.

    Parameters
    ----------
    A : numpy.ndarray of shape (d, d)
        Any nonzero ``A[i, j]`` means i → j. It may have cycles.

    Returns
    -------
    numpy.ndarray of bool, of shape (d, d)
        True at [i, j] where a directed path of one edge or more leads from i to j. The diagonal
        marks the nodes that lie on a cycle.
    """
    R = np.asarray(A) != 0
    for k in np.flatnonzero(R.any(axis=0) & R.any(axis=1)):
        R[R[:, k]] |= R[k]
    return R
