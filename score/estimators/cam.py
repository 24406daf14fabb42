"""CAM (Bühlmann, Peters and Ernest 2014)."""

from dataclasses import replace
from itertools import count

import numpy as np

from score.core import memory
from score.core.contracts import Estimate
from score.core.graphs import causal_order
from score.core.parallel import thread_map
from score.core.prior import Constraints, Prior
from score.core.progress import track
from score.estimators.pruning import PruningEstimator, edge_scores
from score.numerics.additive import AdditiveModels
from score.numerics.additive.boosting import boosting_neighbours


class CAM(PruningEstimator):
    """Select neighbours by boosting, add edges greedily by additive likelihood, then prune.

    Each variable is modelled as a sum of smooth functions, one of each parent, plus Gaussian
    noise [1]_. The columns' units do not matter.

    Parameters
    ----------
    cutoff : float, default 0.001
        An edge stays if its p-value is below this.
    pruner : {"gam", "pygam", None}, default "gam"
        Test each edge with mgcv's kind of additive model, or with pyGAM's uncalibrated test.
        None keeps the greedy search's graph.
    neighbours : bool or "auto", default True
        Select candidate parents by boosting first. False lets the search try every edge, which is
        slow past 20 variables. "auto" selects past 50, or with under 8/3 rows a variable.
    correction : {"auto", "bonferroni", "none"}, default "auto"
        "bonferroni" divides the cutoff by d - 1. "auto" does so past 50 variables.
    min_effect : float or "auto", default "auto"
        Drop an edge whose loss would raise the residual variance by less than this share.
        "auto" is 0.01 past 5,000 rows, and 0 up to there. The "pygam" pruner takes none.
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
    scores_ : ndarray of shape (d, d)
        Higher means surer of i → j: -log p, finite where p underflows, and -1 if untested.
        With ``pruner=None``, what the edge took off its child's log residual variance.
    estimate_ : Estimate
        The four together, with a ``note`` on any approximation that was chosen.
    n_features_in_ : int
        The number of columns, d.
    feature_names_in_ : ndarray of shape (d,)
        The columns' names. Set only if the table has them.

    References
    ----------
    .. [1] Bühlmann, Peters and Ernest (2014). CAM: causal additive models, high-dimensional order
       search and penalized regression. Annals of Statistics 42(6).

    Examples
    --------
    >>> import score
    >>> data = score.simulate("ER1", d=5, n=300, seed=1001)
    >>> model = score.CAM().fit(data.samples)
    >>> score.evaluate(data, model, metrics=["shd", "d_top"])
    {'shd': 1, 'd_top': 0}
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
        if self._selects_neighbours(n, d):
            candidates = boosting_neighbours(X, known.allowed, n_jobs)
        else:
            memory.require(8.0 * 9 * d * (9 * d + 2 * n), "CAM's search", "set neighbours=true")
            candidates = known.allowed
        A, gains = greedy_search(models, candidates, known, n_jobs)
        found = self._prune_graph(models, A, causal_order(A | known.before), known, n_jobs)
        return found if self.pruner else replace(found, scores=edge_scores(gains, known))


def greedy_search(
    models: AdditiveModels, candidates: np.ndarray, known: Constraints, n_jobs: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """Add the best of the candidate edges, until each would close a cycle.

    Gives the boolean (d, d) graph, and what each added edge took off its child's log RSS (or NaN).
    """
    n, d = models.X.shape
    most_parents = max(1, round(n / 20))
    A, gained = known.required.copy(), np.full((d, d), np.nan)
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
        A[i, j], gained[i, j] = True, gain[i, j]
        log_rss[j] -= gain[i, j]
        gain[i, j] = -np.inf
        ancestors, descendants = np.flatnonzero(path[:, i]), np.flatnonzero(path[j])
        path[np.ix_(ancestors, descendants)] = True
        gain[np.ix_(descendants, ancestors)] = -np.inf
        rescore(int(j), n_jobs if A[:, j].sum() > 5 else 1)  # threads only pay for large fits
    return A, gained
