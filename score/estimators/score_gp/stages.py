"""ScoreGP's way from a table to a graph, with Gaussian noise, and what learned noise shares."""

from dataclasses import dataclass
from functools import partial
from operator import call
from typing import Any

import numpy as np

from score.core.contracts import Estimate
from score.core.graphs import causal_order
from score.core.parallel import thread_map
from score.core.prior import Constraints
from score.estimators.ordering import hessian_variance, leaf_order
from score.estimators.score_gp.columns import standardised
from score.estimators.score_gp.evidence import Evidence
from score.estimators.score_gp.joint import add_joint_parents
from score.estimators.score_gp.odds import log_odds
from score.estimators.score_gp.search import MANY_VARIABLES, Search
from score.estimators.score_gp.start import starting_graph

ORDER_ROWS = 400


@dataclass(frozen=True)
class Stages:
    """``m`` is the number of rows that the Gaussian processes see."""

    m: int
    penalty: float
    joint: bool
    n_jobs: int

    def gaussian(self, X: np.ndarray, known: Constraints) -> Estimate:
        n, X = len(X), standardised(X)
        some = X[np.random.default_rng(0).choice(n, self.m, replace=False)] if self.m < n else X
        # Neither of these can share its own work among threads, so they run side by side.
        first: list[Any] = [partial(first_order, X, known), partial(Evidence, some)]
        order, evidence = thread_map(call, first, self.n_jobs)
        start, order = starting_graph(X, order, known, n_jobs=self.n_jobs)
        search = Search(evidence, self.penalty, known, self.n_jobs)
        search.run(start, order)
        if self.joint:
            add_joint_parents(search, standardised(some), np.ones(len(order), bool))
        A = search.graph()
        order = causal_order(A | known.before, prefer=order)
        return Estimate(A, order, None, self.note(len(X)), log_odds(search))

    def note(self, n: int) -> str:
        return f"Gaussian processes on {self.m} of the {n} rows" if self.m < n else ""


def first_order(X: np.ndarray, known: Constraints) -> np.ndarray:
    """SCORE's order on a few of the rows. It is only one start of several."""
    if X.shape[1] > MANY_VARIABLES:  # its cost grows as d²
        return np.arange(X.shape[1])
    rows = np.sort(np.random.default_rng(0).permutation(len(X))[:ORDER_ROWS])
    return leaf_order([X[rows]], partial(hessian_variance, eta=0.001), known.before)
