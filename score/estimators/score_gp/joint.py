"""Find many parents at once, where they act only jointly.

With seven parents or more, no few of them explain much, so growth one at a time sees nothing. A set
is judged here by the likelihood of one fixed Gaussian process, less the nats that it takes to name
the set. A beam search builds sets under a quick guess at that, and the best are then changed one
member at a time under the likelihood itself.

Naive twin of ``JointSets.value``: the Gaussian density, in tests/estimators/test_joint_parents.py.
"""

import heapq
from collections.abc import Iterator
from copy import copy
from itertools import islice
from math import comb, log

import numpy as np

from score.core.parallel import thread_map
from score.estimators.score_gp import pairs
from score.estimators.score_gp.columns import normal_scores
from score.estimators.score_gp.factors import Whole
from score.estimators.score_gp.search import NodeModel, Search
from score.estimators.score_gp.spectrum import Spectrum

SMALLEST, USUAL, LARGEST = 6, 9, 11  # sizes of a set
SIGNAL = 1.7  # the variance of the function over that of the noise
SIZE_COST = 0.7  # nats for each member past the smallest size, as larger sets are rarer
# The beam's width, and the nats that a set must be worth. Where many nodes are seen to have many
# parents, an unexplained node is as likely to have more as to have none.
DENSE_GRAPH, SPARSE_GRAPH = (40, 0.0), (8, 6.0)
GUESS_ERROR = 5.0  # nats by which the best guess may fall short of what a set must be worth
FIRST_TRIES, MOST_TRIES = 16, 60  # how many sets are judged by the likelihood itself
TRY_COST = 0.7  # nats by which a set's priority falls with each of its neighbours that is tried
GIVE_UP = 9.0  # nats under the best value, or the one needed, at which the search ends
MEMBER_PENALTY = 0.2  # of the search's. A set is charged as a whole, so its members pay little
UNEXPLAINED = 0.06  # nats a row. A node whose parents explain more was within reach of growth
LEAST_ROWS = 300
MOST_CANDIDATES = 100  # past this, the beam is lost among the others
DEFAULT_PENALTY = 5.0  # The costs above are for this penalty, and grow in proportion to it.
UNEXPLAINED_PER_SEEN = 5  # in a dense graph, at most, for each node seen to have many parents

Members = tuple[int, ...]


def add_joint_parents(search: Search, X: np.ndarray, numeric: np.ndarray) -> None:
    """Give whole sets of parents to the nodes of which ``search`` has explained little.

    X (n, d) is standardised. Only the ``numeric`` (d,) columns take part.
    """
    n, A, weights = len(X), search.graph(), length_weights(search.models)
    numeric = numeric & (np.ptp(X, axis=0) > 0)  # A column can be constant in a subsample.
    roots = {j: search.evidence.root(j) for j in np.flatnonzero(numeric).tolist()}
    nodes = [j for j in roots if search.models[j].evidence - roots[j].evidence <= UNEXPLAINED * n]
    dense = UNEXPLAINED_PER_SEEN * np.sum(A.sum(axis=0) >= SMALLEST) >= len(nodes)
    width, margin = DENSE_GRAPH if dense else SPARSE_GRAPH
    lenient = copy(search)  # It shares the fits.
    lenient.penalty = MEMBER_PENALTY * search.penalty

    def propose(j: int) -> tuple[float, NodeModel]:
        now, possible = search.models[j], search.possible(A, j)
        candidates = np.flatnonzero(possible & numeric)
        if not SMALLEST <= len(candidates) <= MOST_CANDIDATES:
            return 0.0, now
        strictness = search.penalty / DEFAULT_PENALTY
        sets = JointSets(X[:, candidates], X[:, j], weights[candidates], strictness)
        needed = strictness * margin + max(search.score(now) - search.score(roots[j]), 0)
        value, members = sets.best(width, needed)
        if value <= needed:
            return 0.0, now
        parents = {*candidates[[*members]].tolist()}
        parents |= {*np.flatnonzero(search.known.required[:, j]).tolist()}
        model = search.changed(now, *(parents ^ {*now.parents}))
        while (smaller := lenient.shrunk(model)) is not model:
            model = smaller
        if len(model.parents) >= SMALLEST:
            return min(value - needed, model.evidence - now.evidence), model
        model = search.improved(model, possible)
        return search.score(model) - search.score(now), model

    proposals = thread_map(propose, nodes * (n >= LEAST_ROWS), search.n_jobs, "joint parents")
    for gain, model in sorted(proposals, key=lambda proposal: -proposal[0]):
        if gain > 0:
            search.adopt(A, model)
    _complete_sets(search, X, numeric, weights)


def _complete_sets(search: Search, X: np.ndarray, numeric: np.ndarray, weights: np.ndarray) -> None:
    """Try one more parent for each node that has many. A score test has little power there."""
    A = search.graph()

    def completed(model: NodeModel) -> NodeModel:
        spectrum = Spectrum(X, normal_scores(X[:, model.node]), weights, SIGNAL / (1 + SIGNAL))
        guesses = spectrum.additions([model.parents])[0, :-1]
        guesses[~(search.possible(A, model.node) & numeric)] = -np.inf
        if guesses.max() == -np.inf:
            return model
        larger = search.changed(model, int(guesses.argmax()), bar=search.score(model))
        return max(model, larger, key=search.score)

    many = [m for m in search.models if SMALLEST <= len(m.parents) < LARGEST]
    for model in thread_map(completed, [m for m in many if numeric[m.node]], search.n_jobs):
        search.adopt(A, model)


def length_weights(models: list[NodeModel]) -> np.ndarray:
    """(d,): the geometric mean of each column's weights in the kernels of its known effects.

    The mean over all columns counts as one more, so it stands in for a column with no effect.
    """
    logs: list[list[float]] = [[] for _ in models]
    for model in models:
        if len(model.parents) > 1:  # A lone parent's weight trades off against its spline.
            for c, weight in model.length_weights().items():
                logs[c].append(np.clip(log(weight), -1.5, 1.5))
    overall = np.mean(sum(logs, [0.0]))
    return np.exp([np.mean([*own, *own, overall]) for own in logs])


class JointSets:
    """Sets of the columns of X (n, c) as joint parents of y (n,), with the kernel's weights w (c,).

    ``strictness`` is a factor on the cost of every set.
    """

    def __init__(self, X: np.ndarray, y: np.ndarray, w: np.ndarray, strictness: float = 1) -> None:
        # Normal scores, or the search would chase a few outliers that happen to be neighbours.
        self.y, self.c = normal_scores(y), len(w)
        self.U = np.ascontiguousarray((X * np.sqrt(w)).T, "f4")
        self.spectrum = Spectrum(X, self.y, w, SIGNAL / (1 + SIGNAL))
        self.costs = np.full(LARGEST + 2, np.inf)
        for k in range(SMALLEST, min(LARGEST, self.c) + 1):
            self.costs[k] = strictness * (log(comb(self.c, k)) + SIZE_COST * (k - SMALLEST))

    def value(self, members: Members) -> float:
        """The log-likelihood ratio against no parents, at the best scale, less the set's cost."""
        n, no_features = len(self.y), np.zeros((len(self.y), 0), "f4")
        C = Whole(pairs.covariance(self.U[[*members]], log(SIGNAL), no_features))
        variance = np.mean(C.whiten(self.y) ** 2, dtype=float) + 1e-12
        return -(n * log(variance) + C.log_determinant) / 2 - self.costs[len(members)]

    def best(self, width: int, needed: float) -> tuple[float, Members]:
        """The highest value found, and its set. It gives up if ``needed`` is out of reach."""
        guesses = self.beam(width)
        if max(guesses.values()) < needed - GUESS_ERROR:
            return -np.inf, ()
        # Each entry has a source of sets to try: the beam, or the neighbours of a set tried before.
        values: dict[Members, float] = {}
        starts = iter(sorted(guesses, key=lambda members: -guesses[members]))
        for members in islice(starts, FIRST_TRIES // 2):
            values[members] = self.value(members)
        queue = [(-value, members, self.neighbours(members)) for members, value in values.items()]
        queue = sorted([(-max(values.values()), (), starts), *queue])
        while queue and len(values) < MOST_TRIES:
            rank, origin, source = heapq.heappop(queue)
            if len(values) >= FIRST_TRIES and -rank < max(needed, *values.values()) - GIVE_UP:
                break
            if members := next((each for each in source if each not in values), ()):
                values[members] = self.value(members)
                heapq.heappush(queue, (rank + TRY_COST, origin, source))
                heapq.heappush(queue, (-values[members], members, self.neighbours(members)))
        return max((value, members) for members, value in values.items())

    def beam(self, width: int) -> dict[Members, float]:
        """Guessed values of sets of the last two sizes, each grown from the best smaller ones."""
        sets: list[Members] = [()]
        found: dict[Members, float] = {}
        last = min(USUAL, self.c)
        for k in range(1, last + 1):
            guesses = self.spectrum.additions(sets, USUAL - k)[:, :-1]
            # A larger set takes longer to guess at, and needs fewer rivals.
            level = dict(islice(self._ranked(sets, guesses), width // (1 + (k > SMALLEST))))
            sets = list(level)
            if k >= max(last - 1, SMALLEST):
                found |= {members: guess - self.costs[k] for members, guess in level.items()}
        return found

    def neighbours(self, members: Members) -> Iterator[Members]:
        """The sets with one member dropped, added or exchanged, the most promising first."""
        sets = [members, *(members[:i] + members[i + 1 :] for i in range(len(members)))]
        sizes = np.add.outer([len(each) for each in sets], np.arange(self.c + 1) < self.c)
        ranked = self._ranked(sets, self.spectrum.additions(sets) - self.costs[sizes])
        yield from (neighbour for neighbour, _ in ranked if neighbour != members)

    def _ranked(self, sets: list[Members], guesses: np.ndarray) -> Iterator[tuple[Members, float]]:
        """The distinct sets behind the finite ``guesses`` at additions to ``sets``, best first."""
        seen = set()
        for place in np.argsort(-guesses, axis=None)[: np.isfinite(guesses).sum()].tolist():
            s, new = divmod(place, guesses.shape[1])
            if (members := tuple(sorted({*sets[s], new} - {self.c}))) not in seen:
                seen.add(members)
                yield members, guesses[s, new]
