"""SCORE (Rolland et al. 2022)."""

from functools import partial
from typing import Any

import numpy as np

from score.core.contracts import Estimate
from score.core.options import check_positive, one_of
from score.core.prior import Constraints, Prior
from score.estimators.ordering import SteinBlocks, hessian_variance, leaf_order
from score.estimators.pruning import PruningEstimator, join_notes
from score.estimators.score.das import SCREENS
from score.numerics.additive import AdditiveModels


class SCORE(PruningEstimator):
    """Order the variables by the Jacobian of the score, then prune the order's complete DAG.

    With additive Gaussian noise, a diagonal entry of the Hessian of log p is constant exactly at a
    leaf [1]_. SCORE removes the variable whose estimated entry varies least, and repeats. The
    answer depends on the columns' units.

    Parameters
    ----------
    eta : float, default 0.001
        The ridge of the Stein estimator.
    cutoff : float, default 0.001
        An edge stays if its p-value is below this.
    pruner : {"gam", "pygam", "stein", None}, default "gam"
        Test each edge with mgcv's kind of additive model, or with pyGAM's uncalibrated test.
        "stein" is DAS [2]_: screen by the Hessian, then "gam". None keeps the complete DAG.
    neighbours : bool or "auto", default "auto"
        Select candidate parents by boosting before pruning. "auto" does so past 50 variables, or
        with under 8/3 rows a variable. The "stein" pruner has its own selection, and ignores this.
    correction : {"auto", "bonferroni", "none"}, default "auto"
        "bonferroni" divides the cutoff by d - 1. "auto" does so past 50 variables.
    min_effect : float or "auto", default "auto"
        Drop an edge whose loss would raise the residual variance by less than this share.
        "auto" is 0.01 past 5,000 rows, and 0 up to there. The "pygam" pruner takes none.
    stein : {"auto", "exact", "blocks"}, default "auto"
        The Stein estimator sees all rows at once, or blocks of 1,000, which is linear in n.
        "auto" is exact up to 5,000 rows.
    screen : {"median", "mean"}, default "median"
        The rule of the "stein" pruner. "median" is the DAS authors'. "mean" estimates the Hessian
        anew for each leaf and tests every candidate, which loses more parents.
    prior : Prior, optional
        Required edges, forbidden edges and tiers.
    n_jobs : int, optional
        The cores to use: one by default, -1 for all. The graph does not depend on it.

    Attributes
    ----------
    adjacency_ : ndarray of shape (d, d)
        The DAG, where ``[i, j] = 1`` means i → j.
    order_ : ndarray of shape (d,)
        Column positions, roots first.
    p_values_ : ndarray of shape (d, d) or None
        Of each edge that pruning tested, and NaN elsewhere. None with ``pruner=None``.
    scores_ : ndarray of shape (d, d) or None
        Higher means surer of i → j: -log p, finite where p underflows, and -1 if untested.
        None with ``pruner=None``.
    estimate_ : Estimate
        The four together, with a ``note`` on any approximation that was chosen.
    n_features_in_ : int
        The number of columns, d.
    feature_names_in_ : ndarray of shape (d,)
        The columns' names. Set only if the table has them.

    References
    ----------
    .. [1] Rolland, Cevher, Kleindessner, Russell, Janzing, Schölkopf and Locatello (2022). Score
       matching enables causal discovery of nonlinear additive noise models. ICML.
    .. [2] Montagna, Noceti, Rosasco, Zhang and Locatello (2023). Scalable causal discovery with
       score matching. CLeaR.

    Examples
    --------
    >>> import score
    >>> data = score.simulate("ER1", d=5, n=300, seed=1001)
    >>> model = score.SCORE().fit(data.samples)
    >>> score.evaluate(data, model, metrics=["shd", "d_top"])
    {'shd': 1, 'd_top': 0}
    """

    _constraints = PruningEstimator._constraints | {
        "eta": check_positive,
        "pruner": one_of("gam", "pygam", "stein", None),
        "stein": one_of("auto", "exact", "blocks"),
        "screen": one_of(*SCREENS),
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
        screen: str = "median",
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
        self.screen = screen
        self.prior = prior
        self.n_jobs = n_jobs

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A DAS pickled before there was a choice of screen keeps the one that it had."""
        super().__setstate__({"screen": "mean"} | state if state["pruner"] == "stein" else state)

    def _fit(self, X: np.ndarray, known: Constraints, n_jobs: int) -> Estimate:
        blocks, note = SteinBlocks(self.eta, self.stein).split(X)
        if self.pruner != "stein":
            self._check_size(*X.shape)
        order = leaf_order(blocks, partial(self._criterion, eta=self.eta), known.before, n_jobs)
        if self.pruner != "stein":
            return self._prune_order(X, order, known, n_jobs, note)
        candidates = SCREENS[self.screen](blocks, order, known.allowed, self.eta, n_jobs)
        note = join_notes(note, "Hessian screening")
        return self._prune_graph(AdditiveModels(X), candidates, order, known, n_jobs, note)
