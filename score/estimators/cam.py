"""CAM (Bühlmann, Peters and Ernest 2014)."""

import numpy as np

from score import memory
from score.additive import AdditiveModels
from score.additive.boosting import boosting_neighbours
from score.cam import greedy_search
from score.contracts import Estimate
from score.estimators.base import Estimator
from score.estimators.stages import Pruning
from score.graphs import causal_order
from score.prior import Constraints, Prior


class CAM(Estimator):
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

    def check_params(self) -> None:
        super().check_params()
        self._pruning()

    def _pruning(self) -> Pruning:
        return Pruning(self.cutoff, self.pruner, self.correction, self.neighbours, self.min_effect)

    def _fit(self, X: np.ndarray, known: Constraints, n_jobs: int) -> Estimate:
        n, d = X.shape
        pruning, models = self._pruning(), AdditiveModels(X)
        if pruning.selects(n, d):
            candidates = boosting_neighbours(X, known.allowed, n_jobs)
        else:
            memory.require(8.0 * 9 * d * (9 * d + 2 * n), "CAM's search", "set neighbours=true")
            candidates = known.allowed
        A = greedy_search(models, candidates, known, n_jobs)
        return pruning.of_graph(models, A, causal_order(A | known.before), known, n_jobs)
