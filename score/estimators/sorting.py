"""Orders that need no causal reasoning, followed by SCORE's pruning."""

from copy import copy
from functools import partial

import numpy as np

from score.core.checks import Samples
from score.core.contracts import Estimate
from score.core.graphs import causal_order, check_order
from score.core.options import check_choice, check_count
from score.core.prior import Constraints, Prior
from score.estimators.ordering import KernelRows, leaf_order, r2_order
from score.estimators.pruning import PruningEstimator
from score.numerics.stein import Stein


def _check_rule(name: str, value: object) -> None:
    if isinstance(value, str):  # an order is checked against the table
        check_choice("sorting rule", value, ["variance", "r2", "score", "random"])


class SortAndPrune(PruningEstimator):
    """Sort the variables by a simple statistic, then prune as SCORE does.

    by: "variance" (VarSort), "r2" (R² on all other columns), "score" (repeatedly take as the leaf
        the variable whose score varies least), "random", or an order of column positions.
    seed: for the random order.
    cutoff, pruner, neighbours, correction, min_effect, prior, n_jobs: as for SCORE, but with no
        "stein" pruner.
    """

    _constraints = PruningEstimator._constraints | {
        "by": _check_rule,
        "seed": partial(check_count, least=0),
    }

    def __init__(
        self,
        by: str | np.ndarray = "variance",
        *,
        cutoff: float = 0.001,
        pruner: str | None = "gam",
        neighbours: bool | str = "auto",
        correction: str = "auto",
        min_effect: float | str = "auto",
        seed: int = 0,
        prior: Prior | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.by = by
        self.cutoff = cutoff
        self.pruner = pruner
        self.neighbours = neighbours
        self.correction = correction
        self.min_effect = min_effect
        self.seed = seed
        self.prior = prior
        self.n_jobs = n_jobs

    def _fit_samples(self, samples: Samples, known: Constraints) -> Estimate:
        varies = ~samples.constant
        if isinstance(self.by, str):
            return super()._fit_samples(samples, known)
        # An order lists every column, or else counts only those that vary.
        order = np.asarray(self.by, dtype=object)
        if order.size != varies.sum():
            order = check_order(self.by, len(varies))
            order = (np.cumsum(varies) - 1)[order[varies[order]]]
        reduced = copy(self).set_params(by=check_order(order, varies.sum()))
        return PruningEstimator._fit_samples(reduced, samples, known)

    def _fit(self, X: np.ndarray, known: Constraints, n_jobs: int) -> Estimate:
        self._check_size(*X.shape)
        order = causal_order(known.before, prefer=self._sorted(X, known, n_jobs))
        return self._prune_order(X, order, known, n_jobs)

    def _sorted(self, X: np.ndarray, known: Constraints, n_jobs: int) -> np.ndarray:
        d = X.shape[1]
        if not isinstance(self.by, str):
            return self.by
        if self.by == "score":
            rows = KernelRows(eta=0.001, stein="auto")
            blocks = rows.split(X)[0]
            return leaf_order(
                blocks, lambda B: Stein(B, rows.eta).G.var(axis=0), known.before, n_jobs
            )
        shuffle = np.random.default_rng(self.seed).permutation(d)
        if self.by == "random":
            return shuffle
        if self.by == "r2":
            return r2_order(X)
        # Standardised variances differ only by rounding, which must not decide: break ties by lot.
        return shuffle[np.argsort(np.log(X.var(axis=0)).round(9)[shuffle], kind="stable")]
