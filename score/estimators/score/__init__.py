"""SCORE (Rolland et al. 2022)."""

from functools import partial

import numpy as np

from score.core.contracts import Estimate
from score.core.options import check_positive, one_of
from score.core.prior import Constraints, Prior
from score.estimators.ordering import KernelRows, hessian_variance, leaf_order
from score.estimators.pruning import PruningEstimator, join_notes
from score.estimators.score.das import stein_candidates
from score.numerics.additive import AdditiveModels


class SCORE(PruningEstimator):
    """Order the variables by the Jacobian of the score, then prune the order's complete DAG.

    eta: the ridge of the Stein estimator.
    cutoff: an edge stays if its p-value is below this.
    pruner: "gam", "pygam", "stein" (DAS: screen by the Hessian, then "gam"), or None for the
        complete DAG.
    neighbours: select candidate parents by boosting first. "auto" does so past 50 variables, or
        with under 8/3 rows a variable. The "stein" pruner has its own selection, and ignores this.
    correction: "bonferroni" divides the cutoff by d - 1; "auto" does so past 50 variables; "none".
    min_effect: drop an edge whose loss would raise the residual variance by less than this share.
        "auto" is 0.01 past 5,000 rows, and 0 up to there.
    stein: "exact", or "blocks" of 1,000 rows, which is linear in n; "auto" is exact to 5,000 rows.
    prior: a score.Prior.
    n_jobs: the cores to use; -1 for all.
    """

    _constraints = PruningEstimator._constraints | {
        "eta": check_positive,
        "pruner": one_of("gam", "pygam", "stein", None),
        "stein": one_of("auto", "exact", "blocks"),
    }
    _criterion = staticmethod(hessian_variance)

    def __init__(
        self,
        eta: float = 0.001,
        cutoff: float = 0.001,
        pruner: str | None = "gam",
        *,
        neighbours: bool | str = "auto",
        correction: str = "auto",
        min_effect: float | str = "auto",
        stein: str = "auto",
        prior: Prior | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.eta = eta
        self.cutoff = cutoff
        self.pruner = pruner
        self.neighbours = neighbours
        self.correction = correction
        self.min_effect = min_effect
        self.stein = stein
        self.prior = prior
        self.n_jobs = n_jobs

    def _fit(self, X: np.ndarray, known: Constraints, n_jobs: int) -> Estimate:
        blocks, note = KernelRows(self.eta, self.stein).split(X)
        if self.pruner != "stein":
            self._check_size(*X.shape)
        order = leaf_order(blocks, partial(self._criterion, eta=self.eta), known.before, n_jobs)
        if self.pruner != "stein":
            return self._prune_order(X, order, known, n_jobs, note)
        candidates = stein_candidates(blocks, order, known.allowed, self.eta, n_jobs)
        note = join_notes(note, "Hessian screening")
        return self._prune_graph(AdditiveModels(X), candidates, order, known, n_jobs, note)
