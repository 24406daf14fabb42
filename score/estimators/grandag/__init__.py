"""GraN-DAG (Lachapelle et al. 2020)."""

from dataclasses import replace
from functools import partial

import numpy as np

from score.core import memory
from score.core.checks import Samples
from score.core.contracts import Estimate
from score.core.graphs import causal_order
from score.core.options import check_choice, check_count, check_positive
from score.core.prior import Constraints
from score.estimators.grandag.training import learn_jacobian, strongest_dag
from score.estimators.grandag.trees import tree_neighbours
from score.estimators.offsets import without_offsets
from score.estimators.pruning import PruningEstimator
from score.numerics.additive import AdditiveModels


def _check_trees(name: str, value: object) -> None:
    if isinstance(value, str):
        check_choice(name, value, ["auto"])
    else:
        check_count(name, value)


class GraNDAG(PruningEstimator):
    """Train one network a node under an acyclicity constraint, then prune.

    Each network gives the mean of a Gaussian, and an augmented Lagrangian drives their connectivity
    to a DAG [1]_. It takes no prior. The answer depends on the columns' units. A column whose mean
    is over 5 standard deviations from zero is centred, with a warning.

    Parameters
    ----------
    cutoff : float, default 0.001
        An edge stays if its p-value is below this.
    pruner : {"gam", "pygam", None}, default "gam"
        Test each edge with mgcv's kind of additive model, or with pyGAM's uncalibrated test.
        None keeps the networks' own DAG.
    neighbours : bool or "auto", default "auto"
        Select candidate parents with extra-trees first. "auto" does so from 50 variables.
    trees : int or "auto", default 500
        How many extra-trees to grow for each node. "auto" is quicker: it grows 25 at a time,
        until a batch brings no new candidate or there are 500.
    learning_rate : float, default 0.001
        RMSprop's step size.
    max_steps : int, default 100000
        Training stops after this many batches, even if the constraint is not yet met.
    correction : {"auto", "bonferroni", "none"}, default "auto"
        "bonferroni" divides the cutoff by d - 1. "auto" does so past 50 variables.
    min_effect : float or "auto", default "auto"
        Drop an edge whose loss would raise the residual variance by less than this share.
        "auto" is 0.01 past 5,000 rows, and 0 up to there. The "pygam" pruner takes none.
    seed : int, default 0
        For the trees, the held-out rows, the starting weights and the batches.
    n_jobs : int, optional
        The cores for the trees and the pruning: one by default, -1 for all. Training uses one.
        The graph does not depend on it.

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
        With ``pruner=None``, the mean size of ∂ log p_j / ∂x_i in the trained networks.
    estimate_ : Estimate
        The four together, with a ``note`` on any approximation that was chosen.
    n_features_in_ : int
        The number of columns, d.
    feature_names_in_ : ndarray of shape (d,)
        The columns' names. Set only if the table has them.

    References
    ----------
    .. [1] Lachapelle, Brouillard, Deleu and Lacoste-Julien (2020). Gradient-based neural DAG
       learning. ICLR.

    Examples
    --------
    >>> import score
    >>> data = score.simulate("ER1", d=5, n=300, seed=1001)
    >>> model = score.GraNDAG(max_steps=500).fit(data.samples)
    >>> score.evaluate(data, model, metrics=["shd"])
    {'shd': 1}
    """

    _constraints = PruningEstimator._constraints | {
        "trees": _check_trees,
        "learning_rate": check_positive,
        "max_steps": check_count,
        "seed": partial(check_count, least=0),
    }

    def __init__(
        self,
        cutoff: float = 0.001,
        pruner: str | None = "gam",
        *,
        neighbours: bool | str = "auto",
        trees: int | str = 500,
        learning_rate: float = 0.001,
        max_steps: int = 100_000,
        correction: str = "auto",
        min_effect: float | str = "auto",
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        self.cutoff = cutoff
        self.pruner = pruner
        self.neighbours = neighbours
        self.trees = trees
        self.learning_rate = learning_rate
        self.max_steps = max_steps
        self.correction = correction
        self.min_effect = min_effect
        self.seed = seed
        self.n_jobs = n_jobs

    def _fit_samples(self, samples: Samples, known: Constraints) -> Estimate:
        return super()._fit_samples(without_offsets(samples, "GraN-DAG"), known)

    def _fit(self, X: np.ndarray, known: Constraints, n_jobs: int) -> Estimate:
        n, d = X.shape
        memory.require(200.0 * d * d + 150.0 * n * d, "GraN-DAG", "use fewer rows or columns")
        for_trees, for_networks = np.random.default_rng(self.seed).spawn(2)
        candidates = known.allowed
        if d >= 50 if self.neighbours == "auto" else self.neighbours:
            candidates = tree_neighbours(X, self.trees, for_trees, n_jobs)
        J, note = learn_jacobian(X, candidates, self.learning_rate, self.max_steps, for_networks)
        A = strongest_dag(J)
        found = self._prune_graph(AdditiveModels(X), A, causal_order(A), known, n_jobs, note)
        return found if self.pruner else replace(found, scores=J)
