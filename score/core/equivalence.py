"""Markov equivalence classes. An undirected edge is a 1 at both [i, j] and [j, i]."""

import numpy as np

from score.core.graphs import causal_order


def cpdag(dag: np.ndarray) -> np.ndarray:
    """Boolean (d, d): ``dag`` with its reversible edges made undirected (Chickering 1995)."""
    A = np.asarray(dag) != 0
    order = causal_order(A)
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
    waiting = list(range(len(rest)))
    while waiting:
        stuck = []
        for node in waiting:
            outgoing, incoming = rest[node], rest[:, node]
            if (outgoing & ~incoming).any() or not adjacent[np.ix_(outgoing, incoming)].all():
                stuck.append(node)
                continue
            dag[:, node] = incoming
            rest[node] = rest[:, node] = False
        if len(stuck) == len(waiting):
            return None
        waiting = stuck
    return dag


def is_cpdag(graph: np.ndarray) -> bool:
    """Whether ``graph`` stands for exactly one whole equivalence class of DAGs."""
    dag = extension(graph)
    return dag is not None and np.array_equal(cpdag(dag), np.asarray(graph) != 0)
