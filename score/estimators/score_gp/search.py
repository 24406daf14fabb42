"""Local search over DAGs, for any score that is a sum over nodes.

Naive twin: a trial of every single change, in tests/estimators/test_graph_search.py.
"""

from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from score.core.graphs import complete_dag
from score.core.parallel import thread_map
from score.core.prior import Constraints

PROMISING_Z = 2.0
TRIES = 2  # candidates fitted at each step of growth
SLACK = 5.0  # nats that growth may fall below its best before it gives up
LOOK_AHEAD = 4
NEAR_MISS = 15.0  # a reversal that loses less than this is retried with both nodes refitted
Z_MARGIN = 3.0  # a candidate brings at most about (z + this)² / 2 nats
MAX_SWEEPS = 10
MANY_VARIABLES = 100


def crowding(d: int) -> float:
    """What an edge costs besides, in nats, so that false ones grow as d does and not as d²."""
    return max(np.log(d / MANY_VARIABLES), 0.0)


@dataclass(frozen=True, eq=False)
class NodeModel:
    """A node fitted on its parents. A score adds what it needs to screen and to refit."""

    node: int
    parents: tuple[int, ...]
    evidence: float
    ceiling: float  # of a fit given up early, about the most it could have reached; else -inf

    def length_weights(self) -> dict[int, float]:
        """Each standardised parent's inverse squared length scale, if the model has a kernel."""
        return {}


Model = TypeVar("Model", bound=NodeModel)
Fitted = TypeVar("Fitted", bound=NodeModel, covariant=True)


class NodeScore(Protocol[Fitted]):
    """The evidence, in nats, for a node's parents. It is given back only models that it made."""

    def root(self, node: int) -> Fitted:
        """The node with no parents."""

    def fit(self, parents: tuple[int, ...], near: Any, bar: float) -> Fitted:
        """``near``'s node on ``parents``. Evidence below ``bar`` may be understated."""

    def screen(self, model: Any, candidates: np.ndarray) -> np.ndarray:
        """A z-score for adding each candidate, at far less than the cost of its fit."""


class Search(Generic[Model]):
    """The score of a graph is the sum of its nodes' evidence, less ``penalty`` for each edge."""

    def __init__(
        self, evidence: NodeScore[Model], penalty: float, known: Constraints, n_jobs: int
    ) -> None:
        self.evidence, self.penalty, self.known, self.n_jobs = evidence, penalty, known, n_jobs
        self.d = len(known.allowed)
        self.models = [self.evidence.root(j) for j in range(self.d)]
        # One cache a node. No two threads work on one node, so no result depends on timing.
        self.fits: list[dict[tuple[int, ...], Model]] = [{} for _ in range(self.d)]
        self.screens: list[dict[tuple[int, ...], np.ndarray]] = [{} for _ in range(self.d)]

    def run(self, start: np.ndarray, order: np.ndarray) -> np.ndarray:
        """Boolean (d, d): the best graph found from ``start``, a DAG that follows ``order``."""
        forward = complete_dag(order) & self.known.allowed

        def first_fit(j: int) -> Model:
            model = self.changed(self.models[j], *np.flatnonzero(start[:, j]).tolist())
            return self.improved(model, forward[:, j])

        self.models = thread_map(first_fit, range(self.d), self.n_jobs, "parents")
        for _ in range(MAX_SWEEPS):
            before = self.graph()
            self.reverse_edges()
            self.improve_nodes(order)
            if np.array_equal(before, self.graph()):
                break
        return self.graph()

    def improve_nodes(self, order: np.ndarray) -> None:
        """Every node chooses its parents at once. A choice that would close a cycle is redone."""
        A = self.graph()

        def choice(j: int) -> Model:
            return self.improved(self.models[j], self.possible(A, j))

        for model in thread_map(choice, order.tolist(), self.n_jobs, "parents"):
            if not self.adopt(A, model):
                self.adopt(A, choice(model.node))

    def adopt(self, A: np.ndarray, *models: Model) -> bool:
        """Put ``models`` in place, and in A, the present graph; unless that makes a cycle."""
        B = _with(A, *models)
        if acyclic := all(self.possible(B, m.node)[[*m.parents]].all() for m in models):
            for model in models:
                self.models[model.node], A[:, model.node] = model, B[:, model.node]
        return acyclic

    def graph(self) -> np.ndarray:
        return _with(np.zeros((self.d, self.d), bool), *self.models)

    def score(self, *models: Model) -> float:
        return sum(model.evidence - self.penalty * len(model.parents) for model in models)

    def possible(self, A: np.ndarray, j: int) -> np.ndarray:
        """Boolean (d,): the nodes that may be parents of j, given the rest of A."""
        return self.known.allowed[:, j] & ~descendants(A | self.known.before, j)

    def changed(self, model: Model, *toggled: int, bar: float = -np.inf) -> Model:
        """``model`` with each of ``toggled`` added as a parent, or removed if it is one.

        A score below ``bar`` is of no interest, and may be understated.
        """
        parents, fits = tuple(sorted({*model.parents} ^ {*toggled})), self.fits[model.node]
        bar += self.penalty * len(parents)
        if parents not in fits or fits[parents].ceiling > bar:
            fits[parents] = self.evidence.fit(parents, fits.get(parents, model), bar)
        return fits[parents]

    def improved(self, model: Model, possible: np.ndarray) -> Model:
        """Add and remove parents until neither helps."""
        while (better := self.shrunk(self.grown(model, possible))) is not model:
            model = better
        return model

    def grown(self, model: Model, possible: np.ndarray) -> Model:
        """Add parents one by one, and go back to the best model on the way.

        Parents that act jointly show little until most are in, so growth goes on through losses.
        """
        best = model
        while len(model.parents) < len(best.parents) + LOOK_AHEAD:
            options = []
            for c in self.promising(model, possible):
                options.append(self.changed(model, c, bar=self.score(best) - SLACK))
                if self.score(options[-1]) > self.score(best):
                    break
            if not options:
                break
            model = max(options, key=self.score)
            if self.score(model) < self.score(best) - SLACK:
                break
            best = max(best, model, key=self.score)
        return best

    def screened(self, model: Model, possible: np.ndarray) -> np.ndarray:
        """(d,): the z-score of each possible new parent, and -inf elsewhere."""
        z = self.screens[model.node].setdefault(model.parents, np.full(self.d, np.nan))
        z[[*model.parents]] = -np.inf
        if len(new := np.flatnonzero(possible & np.isnan(z))):
            z[new] = self.evidence.screen(model, new)
        return np.where(possible, z, -np.inf)

    def promising(self, model: Model, possible: np.ndarray) -> list[int]:
        z = self.screened(model, possible)
        candidates = np.flatnonzero(z > PROMISING_Z + crowding(self.d) / 2)
        return candidates[np.argsort(-z[candidates])[:TRIES]].tolist()

    def shrunk(self, model: Model) -> Model:
        """The best of ``model`` and those with one parent fewer."""
        free = [c for c in model.parents if not self.known.required[c, model.node]]
        smaller = [self.changed(model, c, bar=self.score(model)) for c in free]
        return max([model, *smaller], key=self.score)

    def reverse_edges(self) -> None:
        """Reverse edges, the most promising first, wherever that raises the score."""
        A = self.graph()
        edges = [(i, j) for i, j in np.argwhere(A).tolist() if self.reversible(A, i, j)]

        def removals(j: int) -> list[Model]:
            bar = self.score(self.models[j])
            return [self.changed(self.models[j], i, bar=bar) for i, effect in edges if effect == j]

        def hopeful(i: int) -> list[tuple[int, int]]:
            """The edges out of i that may be worth reversing, were their removal at its ceiling."""
            effects = [j for cause, j in edges if cause == i]
            self.screened(self.models[i], np.isin(range(self.d), effects))  # all in one pass
            return [(i, j) for j in effects if self.reversal_gain(i, j, at_most=True) > -NEAR_MISS]

        def tried(edge: tuple[int, int]) -> tuple[Model, ...]:
            near = A[edge] and self.reversible(A, *edge) and self.reversal_gain(*edge) > -NEAR_MISS
            return self.turned(A, *edge) if near else ()

        thread_map(removals, range(self.d), self.n_jobs, "removals")  # so that hopeful only reads
        edges = sum(thread_map(hopeful, range(self.d), self.n_jobs, "reversals"), [])
        edges.sort(key=lambda edge: -self.reversal_gain(edge[0], edge[1], at_most=True))
        for apart in _rounds(edges):
            for models in thread_map(tried, apart, self.n_jobs):
                if self.score(*models) > self.score(*(self.models[m.node] for m in models)):
                    self.adopt(A, *models)

    def reversible(self, A: np.ndarray, i: int, j: int) -> bool:
        without = A.copy()
        without[i, j] = False
        return bool(self.possible(without, i)[j])

    def reversal_gain(self, i: int, j: int, at_most: bool = False) -> float:
        """What turning i → j round adds to the score. ``at_most`` spares an exact fit of j."""
        cause, effect = self.models[i], self.models[j]
        smaller = self.changed(effect, i, bar=self.score(effect) if at_most else -np.inf)
        now = self.score(cause, effect)
        without = self.score(smaller) + max(smaller.ceiling - smaller.evidence, 0)
        loss = self.score(effect) - without
        z = max(self.screened(cause, np.arange(self.d) == j)[j], 0)
        if loss - NEAR_MISS > (z + Z_MARGIN) ** 2 / 2:  # more than j could bring to i
            return -loss
        return without + self.score(self.changed(cause, j, bar=now - without - NEAR_MISS)) - now

    def turned(self, A: np.ndarray, i: int, j: int) -> tuple[Model, Model]:
        """The models of i and j, once i → j is turned round and both have chosen parents anew."""
        A = A.copy()
        A[i, j], A[j, i] = False, True
        new_i = self.improved(self.changed(self.models[i], j), self.possible(A, i))
        A = _with(A, new_i)
        return new_i, self.improved(self.changed(self.models[j], i), self.possible(A, j))


def _with(A: np.ndarray, *models: NodeModel) -> np.ndarray:
    """A copy of the graph A in which the nodes of ``models`` have their parents."""
    A = A.copy()
    for model in models:
        A[:, model.node] = False
        A[model.parents, model.node] = True
    return A


def _rounds(edges: list[tuple[int, int]]) -> list[list[tuple[int, int]]]:
    """The edges in rounds. In one they share no node, and those that share one keep their order."""
    rounds: dict[int, list[tuple[int, int]]] = {}
    free: dict[int, int] = {}
    for i, j in edges:
        turn = max(free.get(i, 0), free.get(j, 0))
        rounds.setdefault(turn, []).append((i, j))
        free[i] = free[j] = turn + 1
    return list(rounds.values())


def descendants(A: np.ndarray, j: int) -> np.ndarray:
    """Boolean (d,): the nodes that a directed path leads to from j."""
    found = new = A[j].copy()
    while new.any():
        new = A[new].any(axis=0) & ~found
        found = found | new
    return found
