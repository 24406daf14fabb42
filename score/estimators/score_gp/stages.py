"""ScoreGP's way from a table to a graph, with Gaussian noise, and what learned noise shares."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from score.core.contracts import Estimate
from score.core.graphs import causal_order
from score.core.prior import Constraints
from score.estimators.ordering import KernelRows, hessian_variance, leaf_order
from score.estimators.pruning import join_notes
from score.estimators.score_gp.columns import standardised
from score.estimators.score_gp.evidence import Evidence
from score.estimators.score_gp.joint import add_joint_parents
from score.estimators.score_gp.odds import log_odds
from score.estimators.score_gp.search import Search
from score.estimators.score_gp.start import starting_graph


@dataclass(frozen=True)
class Stages:
    """``rows`` (m,) are those that the Gaussian processes see."""

    rows: np.ndarray
    penalty: float
    joint: bool
    n_jobs: int

    def gaussian(self, X: np.ndarray, known: Constraints) -> Estimate:
        X = standardised(X)
        order, note = self.score_order(X, known)
        start, order = starting_graph(X, order, known)
        search = Search(Evidence(X[self.rows]), self.penalty, known, self.n_jobs)
        search.run(start, order)
        if self.joint:
            add_joint_parents(search, standardised(X[self.rows]), np.ones(len(order), bool))
        A = search.graph()
        order = causal_order(A | known.before, prefer=order)
        return Estimate(A, order, None, join_notes(note, self.note(len(X))), log_odds(search))

    def score_order(self, X: np.ndarray, known: Constraints) -> tuple[np.ndarray, str]:
        """SCORE's order, and a note that names its Stein estimator."""
        rows = KernelRows(eta=0.001, stein="auto")
        blocks, note = rows.split(X)
        criterion = partial(hessian_variance, eta=rows.eta)
        return leaf_order(blocks, criterion, known.before, self.n_jobs), note

    def note(self, n: int) -> str:
        m = len(self.rows)
        return f"Gaussian processes on {m} of the {n} rows" if m < n else ""
