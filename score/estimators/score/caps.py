"""CaPS (Xu et al. 2024)."""

from dataclasses import replace

import numpy as np

from score.core.contracts import Estimate
from score.core.graphs import reachable
from score.core.options import check_positive, one_of
from score.core.parallel import thread_map
from score.core.prior import Constraints, Prior
from score.estimators.ordering import SteinBlocks, leaf_order
from score.estimators.pruning import PruningEstimator
from score.numerics.stein import Stein


class CaPS(PruningEstimator):
    """Order the variables by the mean of the score's Jacobian, and prune with its parent scores.

    Let h be the mean over the rows of the diagonal of the Hessian of log p. CaPS [1]_ takes the
    variable with the largest h for a leaf, removes it, and repeats. The answer depends on the
    columns' units.

    Parameters
    ----------
    eta, cutoff, neighbours, correction, min_effect, stein, prior, n_jobs
        As for `SCORE`.
    rigor : float, default 50
        The paper's λ. An edge is tested only if its parent score is at least 1/λ of the largest
        into its effect. After the tests, an edge is added if its parent score is at least λ/d²
        times the total of those kept. An added edge may run against ``order_``.

    References
    ----------
    .. [1] Xu, Li, Liu and Gui (2024). Ordering-based causal discovery for linear and nonlinear
       relations. NeurIPS.
    """

    _constraints = PruningEstimator._constraints | {
        "eta": check_positive,
        "rigor": check_positive,
        "stein": one_of("auto", "exact", "blocks"),
    }
    pruner = "gam"

    def __init__(
        self,
        eta: float = 0.001,
        cutoff: float = 0.001,
        rigor: float = 50,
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
        self.rigor = rigor
        self.neighbours = neighbours
        self.correction = correction
        self.min_effect = min_effect
        self.stein = stein
        self.prior = prior
        self.n_jobs = n_jobs

    def _fit(self, X: np.ndarray, known: Constraints, n_jobs: int) -> Estimate:
        blocks, note = SteinBlocks(self.eta, self.stein).split(X)
        self._check_size(*X.shape)
        order = leaf_order(blocks, lambda B: -hessian_mean(B, self.eta), known.before, n_jobs)
        P = parent_scores(blocks, self.eta, n_jobs)
        strong = P.max(axis=0) / self.rigor <= P
        screened = replace(known, allowed=known.allowed & strong)
        pruned = self._prune_order(X, order, screened, n_jobs, note)
        kept, evidence = np.asarray(pruned.adjacency, bool), np.asarray(pruned.scores)
        A = supplemented(kept, P * known.allowed, P[kept].sum() * self.rigor / P.size)
        # An added edge passed no test, so it ranks with the weakest edge that could have.
        scores = np.where(A & ~kept, -np.log(self.cutoff), evidence)
        return replace(pruned, adjacency=A, scores=scores)


def hessian_mean(X: np.ndarray, eta: float) -> np.ndarray:
    """h (d,): the mean over the rows of X (n, d) of the Hessian's diagonal."""
    return Stein(X, eta).H.mean(axis=0)


def parent_scores(blocks: list[np.ndarray], eta: float, n_jobs: int = 1) -> np.ndarray:
    """P (d, d), where P[j, i] says how far h_j moves when column i is left out: j → i's score."""
    d = blocks[0].shape[1]

    def h(columns: np.ndarray) -> np.ndarray:
        return np.mean([hessian_mean(B[:, columns], eta) for B in blocks], axis=0)

    whole, P = h(np.arange(d)), np.zeros((d, d))
    others = [np.delete(np.arange(d), i) for i in range(d) if d > 1]
    for i, without in enumerate(thread_map(h, others, n_jobs, "parent scores")):
        P[others[i], i] = np.abs(without - whole[others[i]])
    return P


def supplemented(A: np.ndarray, P: np.ndarray, least: float) -> np.ndarray:
    """A (d, d) with the edges that score at least ``least`` in P and close no cycle, highest first.

    A threshold of 0 comes from an empty graph. It adds no edge here, and not every edge.
    """
    A = A.copy()
    if least > 0:
        for j, i in sorted(np.argwhere(~A & (least <= P)), key=lambda edge: -P[tuple(edge)]):
            A[j, i] = not reachable(A)[i, j]
    return A
