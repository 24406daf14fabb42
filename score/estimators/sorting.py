"""Orders that need no causal reasoning, followed by SCORE's pruning."""

from copy import copy
from functools import partial

import numpy as np

from score.core.checks import Samples
from score.core.contracts import Estimate
from score.core.graphs import causal_order, check_order
from score.core.options import check_choice, check_count
from score.core.prior import Constraints, Prior
from score.estimators.ordering import SteinBlocks, leaf_order, r2_order
from score.estimators.pruning import PruningEstimator
from score.numerics.stein import Stein


def _check_rule(name: str, value: object) -> None:
    if isinstance(value, str):  # an order is checked against the table
        check_choice("sorting rule", value, ["variance", "r2", "score", "random"])


class SortAndPrune(PruningEstimator):
    """Sort the variables by a simple statistic, then prune the order's complete DAG.

    These orders use no causal reasoning, so they show how much of a data set's graph is given away
    by its scales. The prior overrides the order where the two disagree.

    Parameters
    ----------
    by : {"variance", "r2", "score", "random"} or array of int, default "variance"
        Increasing variance [1]_; increasing R² on all other columns [2]_; repeatedly taking as the
        leaf the variable whose score varies least [3]_; at random; or positions, roots first.
    cutoff : float, default 0.001
        An edge stays if its p-value is below this.
    pruner : {"gam", "pygam", None}, default "gam"
        Test each edge with mgcv's kind of additive model, or with pyGAM's uncalibrated test.
        None keeps the complete DAG.
    neighbours : bool or "auto", default "auto"
        Select candidate parents by boosting before pruning. "auto" does so past 50 variables, or
        with under 8/3 rows a variable.
    correction : {"auto", "bonferroni", "none"}, default "auto"
        "bonferroni" divides the cutoff by d - 1. "auto" does so past 50 variables.
    min_effect : float or "auto", default "auto"
        Drop an edge whose loss would raise the residual variance by less than this share.
        "auto" is 0.01 past 5,000 rows, and 0 up to there. The "pygam" pruner takes none.
    seed : int, default 0
        For the random order, and for ties in variance.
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
    .. [1] Reisach, Seiler and Weichwald (2021). Beware of the simulated DAG! Causal discovery
       benchmarks may be easy to game. NeurIPS.
    .. [2] Reisach, Tami, Seiler, Chambaz and Weichwald (2023). A scale-invariant sorting criterion
       to find a causal order in additive noise models. NeurIPS.
    .. [3] Montagna, Noceti, Rosasco and Locatello (2023). Shortcuts for causal discovery of
       nonlinear models by score matching. arXiv.

    Examples
    --------
    >>> import score
    >>> data = score.simulate("ER1", d=5, n=300, seed=1001)
    >>> model = score.SortAndPrune("r2").fit(data.samples)
    >>> score.evaluate(data, model, metrics=["shd", "d_top"])
    {'shd': 4, 'd_top': 4}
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
            rows = SteinBlocks(eta=0.001, stein="auto")
            blocks = rows.split(X)[0]
            return leaf_order(
                blocks, lambda B: Stein(B, rows.eta).G.var(axis=0), known.before, n_jobs
            )
        shuffle = np.random.default_rng(self.seed).permutation(d)
        if self.by == "random":
            return shuffle
        if self.by == "r2":
            return r2_order(X)
        # Standardised variances differ only by rounding, so round them and break ties at random.
        return shuffle[np.argsort(np.log(X.var(axis=0)).round(9)[shuffle], kind="stable")]
