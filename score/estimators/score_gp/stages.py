"""ScoreGP's way from a table to a graph, under each model of the noise."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from score.core.contracts import Estimate
from score.core.graphs import causal_order
from score.core.prior import Constraints
from score.estimators.ordering import KernelRows, hessian_variance, leaf_order
from score.estimators.pruning import join_notes
from score.estimators.score_gp.columns import canonical, standardised
from score.estimators.score_gp.evidence import Evidence
from score.estimators.score_gp.joint import add_joint_parents
from score.estimators.score_gp.learned import LearnedModel, LearnedScore, SmoothScore
from score.estimators.score_gp.odds import log_odds
from score.estimators.score_gp.proxies import prefer_sources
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
        order, note = self._score_order(X, known)
        start, order = starting_graph(X, order, known)
        search = Search(Evidence(X[self.rows]), self.penalty, known, self.n_jobs)
        search.run(start, order)
        if self.joint:
            add_joint_parents(search, standardised(X[self.rows]), np.ones(len(order), bool))
        A = search.graph()
        order = causal_order(A | known.before, prefer=order)
        return Estimate(A, order, None, join_notes(note, self._note(len(X))), log_odds(search))

    def learned(
        self, X: np.ndarray, known: Constraints, categories: np.ndarray, scale: bool, shape: bool
    ) -> Estimate:
        """``categories`` (d,) marks the columns of level codes."""
        X, came_from = canonical(X, np.flatnonzero(categories))
        known, categorical = known.subset(came_from), np.flatnonzero(categories[came_from]).tolist()
        (n, d), m, some = X.shape, len(self.rows), X[self.rows]
        smooth = SmoothScore(some, categorical, scale, shape)

        def judge(j: int, parents: tuple[int, ...]) -> float:
            return smooth.regression(j, parents).evidence - self.penalty * len(parents)

        order, _ = self._score_order(smooth.columns.y[:, :d], known)
        start, order = starting_graph(some, order, known, categorical, judge)
        score = LearnedScore(some, categorical, smooth)
        search = Search(score, self.penalty, known, self.n_jobs)
        search.run(start, order)
        prefer_sources(search, m)
        if self.joint:
            add_joint_parents(search, standardised(some), ~smooth.columns.discrete)
        order = causal_order(search.graph() | known.before, prefer=order)

        if m < n:
            # With enough rows the slightest misfit would buy an edge, so all costs grow with n.
            everything = SmoothScore(X, categorical, scale, shape, worth=m / n)
            for model in search.models:
                if isinstance(model, LearnedModel) and model.rough and model.process is not None:
                    f = score.processes.predict(model.process, X, self.rows)
                    everything.functions[model.node] = model.parents, f
            start, search = search.graph(), Search(everything, self.penalty, known, self.n_jobs)
            search.run(start, order)
            prefer_sources(search, m)
            order = causal_order(search.graph() | known.before, prefer=order)

        back = np.ix_(np.argsort(came_from), np.argsort(came_from))
        note = self._note(n) and join_notes(self._note(n), "regressions on all")
        return Estimate(search.graph()[back], came_from[order], None, note, log_odds(search)[back])

    def _score_order(self, X: np.ndarray, known: Constraints) -> tuple[np.ndarray, str]:
        """SCORE's order, and a note that names its Stein estimator."""
        rows = KernelRows(eta=0.001, stein="auto")
        blocks, note = rows.split(X)
        criterion = partial(hessian_variance, eta=rows.eta)
        return leaf_order(blocks, criterion, known.before, self.n_jobs), note

    def _note(self, n: int) -> str:
        m = len(self.rows)
        return f"Gaussian processes on {m} of the {n} rows" if m < n else ""
