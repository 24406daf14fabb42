"""SCORE refined by Gaussian-process evidence: this project's own method."""

from functools import partial

import numpy as np

from score.core import memory
from score.core.contracts import Estimate
from score.core.graphs import causal_order
from score.core.options import check_count, check_positive
from score.core.prior import Constraints, Prior
from score.estimators.base import Estimator
from score.estimators.ordering import KernelRows, hessian_variance, leaf_order
from score.estimators.pruning import join_notes
from score.estimators.score_gp.search import Search
from score.estimators.score_gp.start import starting_graph
from score.numerics.additive import AdditiveModels


class ScoreGP(Estimator):
    """Improve SCORE's order under an additive score, then search for the DAG whose nodes have the
    highest marginal likelihood as Gaussian processes of their parents. Units do not matter.

    penalty: the evidence, in nats, that an edge must bring. Higher gives fewer edges.
    max_rows: the Gaussian processes, which are cubic in the rows, see at most this many.
    prior, n_jobs: as for SCORE.
    """

    def __init__(
        self,
        penalty: float = 5.0,
        *,
        max_rows: int = 2000,
        prior: Prior | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.max_rows = max_rows
        self.prior = prior
        self.n_jobs = n_jobs

    def check_params(self) -> None:
        super().check_params()
        check_positive("penalty", self.penalty)
        check_count("max_rows", self.max_rows, least=20)

    def _fit(self, X: np.ndarray, known: Constraints, n_jobs: int) -> Estimate:
        n, d = X.shape
        m = min(n, self.max_rows)
        size = 16.0 * m * m * n_jobs + 8.0 * (9 * d) ** 2 + 4000.0 * m * d + 160.0 * n * d
        memory.require(size, "ScoreGP", "lower max_rows, or use fewer columns")
        X = (X - X.mean(axis=0)) / X.std(axis=0)
        rows = KernelRows(eta=0.001, stein="auto")
        blocks, note = rows.split(X)
        order = leaf_order(blocks, partial(hessian_variance, eta=rows.eta), known.before, n_jobs)
        start, order = starting_graph(AdditiveModels(X), order, known)
        if m < n:
            X = X[np.random.default_rng(0).choice(n, m, replace=False)]
            note = join_notes(note, f"Gaussian processes on {m} of the {n} rows")
        A = Search(X, self.penalty, known, n_jobs).run(start, order)
        return Estimate(A, causal_order(A | known.before, prefer=order), None, note)
