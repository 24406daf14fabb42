"""Graphs as (d, d) adjacency matrices, where [i, j] = 1 means i → j."""

import heapq

import numpy as np
from numpy.typing import ArrayLike

from score.core.errors import InputError


def check_adjacency(graph: ArrayLike, d: int | None = None, what: str = "the graph") -> np.ndarray:
    """Return ``graph`` as a square int8 matrix of 0 and 1 with no self-loop. Cycles pass."""
    try:
        if np.iscomplexobj(graph):
            raise TypeError
        A = np.asarray(graph, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{what} is not a matrix of numbers") from None
    if A.ndim != 2 or A.shape[0] != A.shape[1] or A.size == 0:
        raise InputError(f"{what} must be a square matrix, but has shape {A.shape}")
    if d is not None and len(A) != d:
        raise InputError(f"{what} has {len(A)} variables, where {d} are expected")
    if not np.isfinite(A).all():
        raise InputError(f"{what} holds NaN or inf")
    weights = A[(A != 0) & (A != 1)]
    if weights.size:
        raise InputError(
            f"{what} holds weights such as {weights[0]:g}; threshold it to 0 and 1 first"
        )
    if A.diagonal().any():
        raise InputError(f"{what} has a self-loop at variable {A.diagonal().argmax()}")
    return np.ascontiguousarray(A, dtype=np.int8)


def check_order(order: ArrayLike, d: int, what: str = "the order") -> np.ndarray:
    """Return ``order`` as a permutation of the column positions 0 … d-1."""
    try:
        positions = np.asarray(order, dtype=float)
    except (TypeError, ValueError):
        positions = np.empty(0)
    if positions.shape != (d,) or not np.array_equal(np.sort(positions), np.arange(d)):
        raise InputError(f"{what} must list each column position from 0 to {d - 1} exactly once")
    return positions.astype(np.intp)


def topological_order(A: np.ndarray, prefer: ArrayLike | None = None) -> np.ndarray | None:
    """An order with every cause before its effects, or None if ``A`` has a cycle.

    Among the nodes that may come next, the earliest in ``prefer`` does.
    """
    d = len(A)
    nodes = np.arange(d) if prefer is None else np.asarray(prefer)
    B = (np.asarray(A) != 0)[np.ix_(nodes, nodes)]
    waiting = B.sum(axis=0)
    ready = np.flatnonzero(waiting == 0).tolist()
    order = []
    while ready:
        i = heapq.heappop(ready)
        order.append(i)
        waiting -= B[i]
        for j in np.flatnonzero(B[i] & (waiting == 0)).tolist():
            heapq.heappush(ready, j)
    return nodes[order] if len(order) == d else None


def is_dag(A: np.ndarray) -> bool:
    """Whether ``A`` has no directed cycle. An undirected edge is a cycle of two."""
    return topological_order(A) is not None


def causal_order(A: np.ndarray, prefer: ArrayLike | None = None) -> np.ndarray:
    """``topological_order`` for a graph that has to be acyclic."""
    order = topological_order(A, prefer)
    if order is None:
        raise InputError("the graph has a cycle")
    return order


def complete_dag(order: ArrayLike) -> np.ndarray:
    """Boolean (d, d): every edge that points forward along ``order``."""
    rank = np.argsort(order)
    return rank[:, None] < rank[None, :]


def reachable(A: np.ndarray) -> np.ndarray:
    """Boolean (d, d): [i, j] where a directed path of one edge or more leads from i to j."""
    R = np.asarray(A) != 0
    for k in np.flatnonzero(R.any(axis=0) & R.any(axis=1)):
        R[R[:, k]] |= R[k]
    return R
