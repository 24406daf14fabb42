"""The parent adjustment distance of dense graphs (Henckel, Würtzen and Weichwald 2024).

gadjid takes time in proportion to d⁴ on a complete graph. Here a set of nodes is an integer with
one bit for each node, so a search follows all of a node's edges in one operation.

Reference: gadjid, in tests/evaluation/test_metrics.py.
"""

import numpy as np


class _Neighbours:
    """For each node, the set of nodes that one kind of edge leads to."""

    def __init__(self, A: np.ndarray) -> None:
        rows = np.packbits(A, axis=1, bitorder="little")
        self.sets = [int.from_bytes(row.tobytes(), "little") for row in rows]
        self.sources = sum(1 << node for node, targets in enumerate(self.sets) if targets)

    def of(self, nodes: int) -> int:
        """The set of all the neighbours of ``nodes``."""
        found, nodes = 0, nodes & self.sources
        while nodes:
            node = nodes.bit_length() - 1
            found |= self.sets[node]
            nodes ^= 1 << node
        return found

    def reach(self, start: int, through: int) -> int:
        """``start``, and every node that a walk from it reaches by leaving only ``through``."""
        found = new = start
        while new:
            new = self.of(new & through) & ~found
            found |= new
        return found


class _Graph:
    """A DAG or a CPDAG. In its methods, T is the set that holds the treatment alone.

    No walk passes through the treatment, so whether a result includes it has no meaning.
    """

    def __init__(self, adjacency: np.ndarray) -> None:
        A = np.asarray(adjacency) != 0
        self.children = _Neighbours(A & ~A.T)
        self.parents = _Neighbours(A.T & ~A)
        self.undirected = _Neighbours(A & A.T)
        self.forward = _Neighbours(A)

    def possible_descendants(self, T: int) -> int:
        return self.forward.reach(self.forward.of(T), ~T)

    def not_amenable(self, T: int) -> int:
        """Nodes with a possibly directed path from T whose first edge is undirected."""
        return self.forward.reach(self.undirected.of(T), ~T)

    def non_causal(self, T: int, Z: int) -> int:
        """Nodes that a walk from T reaches if Z leaves it open and it goes against some arrow."""
        free = ~(T | Z)
        causal = self.forward.reach(self.forward.of(T), free)
        colliders = self.children.of(T | (causal & free)) & Z
        # A walk may go on to a parent from a node in Z that it entered along an arrow, or from a
        # free node that it entered against one. It may go forward from any free node.
        found = entered = turned = 0
        turning = T | colliders
        while turning or entered:
            turned |= turning
            against = self.parents.of(turning)
            along = self.children.of(entered & free)
            entered = (against | along | self.undirected.of(entered & free)) & ~found
            found |= entered
            turning = ((against & free) | (along & Z)) & ~turned
        return found


def parent_adjustment_mistakes(truth: np.ndarray, graph: np.ndarray) -> int:
    """The Parent-AID of two (d, d) matrices, each of which is a DAG or a CPDAG."""
    true, guess = _Graph(truth), _Graph(graph)
    mistakes = 0
    for treatment in range(len(truth)):
        T = 1 << treatment
        Z = guess.parents.of(T)
        effects = true.possible_descendants(T)
        unknown, claimed_unknown = true.not_amenable(T), guess.not_amenable(T)
        blocked = true.forward.reach(true.forward.of(effects & Z), ~T)
        invalid = (blocked | true.non_causal(T, Z)) & ~unknown
        # The guess says that T has no effect on Z. Each other effect is either not identifiable,
        # or found by adjusting for Z.
        wrong = (Z & effects) | (~Z & ((unknown ^ claimed_unknown) | invalid))
        mistakes += (wrong & ~T).bit_count()
    return mistakes
