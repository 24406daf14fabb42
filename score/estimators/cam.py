"""CAM (Bühlmann, Peters and Ernest 2014)."""

from itertools import count

import numpy as np

from score.core import memory
from score.core.contracts import Estimate
from score.core.graphs import causal_order
from score.core.parallel import thread_map
from score.core.prior import Constraints, Prior
from score.core.progress import track
from score.estimators.pruning import PruningEstimator
from score.numerics.additive import AdditiveModels
from score.numerics.additive.boosting import boosting_neighbours


class CAM(PruningEstimator):
    """Select neighbours by boosting, add edges greedily by additive likelihood, then prune.

    cutoff, correction, min_effect, prior, n_jobs: as for SCORE.
    pruner: "gam", "pygam", or None for the greedy search's graph.
    neighbours: False lets the search try every edge, which is slow past 20 variables.
    """

    def __init__(
        self,
        cutoff: float = 0.001,
        pruner: str | None = "gam",
        *,
        neighbours: bool = True,
        correction: str = "auto",
        min_effect: float | str = "auto",
        prior: Prior | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.cutoff = cutoff
        self.pruner = pruner
        self.neighbours = neighbours
        self.correction = correction
        self.min_effect = min_effect
        self.prior = prior
        self.n_jobs = n_jobs

    def _fit(self, X: np.ndarray, known: Constraints, n_jobs: int) -> Estimate:
        n, d = X.shape
        models = AdditiveModels(X)
        if self._selects(n, d):
            candidates = boosting_neighbours(X, known.allowed, n_jobs)
        else:
            memory.require(8.0 * 9 * d * (9 * d + 2 * n), "CAM's search", "set neighbours=true")
            candidates = known.allowed
        A = greedy_search(models, candidates, known, n_jobs)
        return self._prune_graph(models, A, causal_order(A | known.before), known, n_jobs)


def greedy_search(
    models: AdditiveModels, candidates: np.ndarray, known: Constraints, n_jobs: int = 1
) -> np.ndarray:
    """Boolean (d, d): add the best of the candidate edges, until each would close a cycle."""
    n, d = models.X.shape
    most_parents = max(1, round(n / 20))
    A = known.required.copy()
    path = known.before | np.eye(d, dtype=bool)  # path[i, j]: i comes no later than j
    gain = np.where(candidates & ~A & ~path.T, 0.0, -np.inf)
    log_rss = np.log([models.fit(j, np.flatnonzero(A[:, j])).rss for j in range(d)])

    def rescore(j: int, threads: int = 1) -> None:
        parents, open_ = np.flatnonzero(A[:, j]).tolist(), np.flatnonzero(gain[:, j] > -np.inf)
        if len(parents) >= most_parents or not len(open_):
            gain[:, j] = -np.inf
            return
        regression = models.regression(j, [*parents, *open_], len(parents) + 1)
        rss = thread_map(lambda i: regression.fit([*parents, i]).rss, open_.tolist(), threads)
        gain[open_, j] = log_rss[j] - np.log(rss)

    thread_map(rescore, range(d), n_jobs, "first scores")
    for _ in track(count(), "edges added"):
        i, j = np.unravel_index(gain.argmax(), gain.shape)
        if gain[i, j] == -np.inf:
            break
        A[i, j] = True
        log_rss[j] -= gain[i, j]
        gain[i, j] = -np.inf
        ancestors, descendants = np.flatnonzero(path[:, i]), np.flatnonzero(path[j])
        path[np.ix_(ancestors, descendants)] = True
        gain[np.ix_(descendants, ancestors)] = -np.inf
        rescore(int(j), n_jobs if A[:, j].sum() > 5 else 1)  # small fits cost less than a thread
    return A
