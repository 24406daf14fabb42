"""GraN-DAG (Lachapelle et al. 2020)."""

from functools import partial

import numpy as np

from score.core import memory
from score.core.contracts import Estimate
from score.core.graphs import causal_order
from score.core.options import check_count, check_positive
from score.core.prior import Constraints
from score.estimators.grandag.training import learn_dag
from score.estimators.grandag.trees import tree_neighbours
from score.estimators.pruning import PruningEstimator
from score.numerics.additive import AdditiveModels


class GraNDAG(PruningEstimator):
    """Train one network a node under an acyclicity constraint, then prune. It takes no prior.

    cutoff, correction, min_effect: as for SCORE.
    pruner: "gam", "pygam", or None for the networks' own DAG.
    neighbours: select candidate parents with extra-trees first. "auto" does so from 50 variables.
    trees: how many extra-trees for each node.
    learning_rate, max_steps: of RMSprop.
    seed: for the trees, the split, the starting weights and the batches.
    n_jobs: the cores for the trees and the pruning. Training uses one.
    """

    _constraints = PruningEstimator._constraints | {
        "trees": check_count,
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
        trees: int = 500,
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

    def _fit(self, X: np.ndarray, known: Constraints, n_jobs: int) -> Estimate:
        n, d = X.shape
        memory.require(200.0 * d * d + 150.0 * n * d, "GraN-DAG", "use fewer rows or columns")
        for_trees, for_networks = np.random.default_rng(self.seed).spawn(2)
        candidates = known.allowed
        if d >= 50 if self.neighbours == "auto" else self.neighbours:
            candidates = tree_neighbours(X, self.trees, for_trees, n_jobs)
        A, note = learn_dag(X, candidates, self.learning_rate, self.max_steps, for_networks)
        return self._prune_graph(AdditiveModels(X), A, causal_order(A), known, n_jobs, note)
