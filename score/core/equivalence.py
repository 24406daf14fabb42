"""Markov equivalence classes. An undirected edge is a 1 at both [i, j] and [j, i]."""

import numpy as np

from score.core.graphs import causal_order


def cpdag(dag: np.ndarray) -> np.ndarray:
    """Boolean (d, d): ``dag`` with its reversible edges made undirected (Chickering 1995)."""
    A = np.asarray(dag) != 0
    order = causal_order(A)
    A = np.asfortranarray(A)  # the loop reads columns
    compelled = np.zeros_like(A)
    for child in order:
        parents = A[:, child]
        if not parents.any():
            continue
        last = order[parents[order]][-1]
        unshielded = parents & ~A[:, last]
        unshielded[last] = False
        forced = unshielded.any() or (compelled[:, last] & ~parents).any()
        compelled[:, child] = parents if forced else compelled[:, last]
    return A | (A & ~compelled).T


def extension(pdag: np.ndarray) -> np.ndarray | None:
    """A DAG that directs the undirected edges with no new v-structure, or None if there is none.

    Dor and Tarsi 1992: peel off a node that can be a sink, until none is left.
    """
    rest = np.asarray(pdag) != 0
    adjacent = rest | rest.T | np.eye(len(rest), dtype=bool)
    dag = np.zeros_like(rest)
    waiting = set(range(len(rest)))
    while waiting:
        node = waiting.pop()
        outgoing = np.flatnonzero(rest[node])
        if not rest[outgoing, node].all():
            continue
        neighbours = np.flatnonzero(adjacent[node])
        incoming = neighbours[rest[neighbours, node]]
        if adjacent[np.ix_(outgoing, incoming)].all():
            dag[incoming, node] = True
            rest[node] = rest[incoming, node] = False
            waiting.update(incoming.tolist())  # only a neighbour can have become a sink
    return None if rest.any() else dag


def equivalence_class(graph: np.ndarray) -> np.ndarray:
    """Boolean (d, d): the CPDAG of the DAGs that extend ``graph``, or ``graph`` if none does."""
    dag = extension(graph)
    return np.asarray(graph) != 0 if dag is None else cpdag(dag)


def is_cpdag(graph: np.ndarray) -> bool:
    """Whether ``graph`` stands for exactly one whole equivalence class of DAGs."""
    dag = extension(graph)
    return dag is not None and np.array_equal(cpdag(dag), np.asarray(graph) != 0)
