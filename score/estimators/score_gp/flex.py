"""ScoreGP's way from a table to a graph when the noise is learned."""

import numpy as np

from score.core.contracts import Estimate
from score.core.graphs import causal_order
from score.core.prior import Constraints
from score.estimators.pruning import join_notes
from score.estimators.score_gp.columns import canonical, standardised
from score.estimators.score_gp.joint import add_joint_parents
from score.estimators.score_gp.learned import LearnedModel, LearnedScore, SmoothScore
from score.estimators.score_gp.odds import log_odds
from score.estimators.score_gp.proxies import prefer_sources
from score.estimators.score_gp.search import Search
from score.estimators.score_gp.siblings import part_siblings
from score.estimators.score_gp.stages import Stages, first_order
from score.estimators.score_gp.start import starting_graph


def learned(
    stages: Stages,
    X: np.ndarray,
    known: Constraints,
    categories: np.ndarray,
    scale: bool,
    shape: bool,
) -> Estimate:
    """``categories`` (d,) marks the columns of level codes."""
    X, came_from = canonical(X, np.flatnonzero(categories))
    known, categorical = known.subset(came_from), np.flatnonzero(categories[came_from]).tolist()
    (n, d), m, some = X.shape, len(stages.rows), X[stages.rows]
    smooth = SmoothScore(some, categorical, scale, shape)

    def judge(j: int, parents: tuple[int, ...]) -> float:
        return smooth.regression(j, parents).evidence - stages.penalty * len(parents)

    order = first_order(smooth.columns.y[:, :d], known)
    start, order = starting_graph(some, order, known, categorical, judge, stages.n_jobs)
    score = LearnedScore(some, categorical, smooth)
    search = Search(score, stages.penalty, known, stages.n_jobs)
    search.run(start, order)
    prefer_sources(search, m)
    if stages.joint:
        add_joint_parents(search, standardised(some), ~smooth.columns.discrete)
    order = causal_order(search.graph() | known.before, prefer=order)

    if m < n:
        # With enough rows the slightest misfit would buy an edge, so all costs grow with n.
        smooth = SmoothScore(X, categorical, scale, shape, worth=m / n)
        for model in search.models:
            if isinstance(model, LearnedModel) and model.rough and model.process is not None:
                f = score.predict(model.process, X, stages.rows)
                smooth.functions[model.node] = model.parents, f
        start, search = search.graph(), Search(smooth, stages.penalty, known, stages.n_jobs)
        search.run(start, order)
        prefer_sources(search, m)
        order = causal_order(search.graph() | known.before, prefer=order)

    parted = part_siblings(search, smooth)
    back = np.ix_(np.argsort(came_from), np.argsort(came_from))
    note = stages.note(n) and join_notes(stages.note(n), "regressions on all")
    if parted:
        note = join_notes(note, f"edges put down to shared noise and left out: {parted}")
    return Estimate(search.graph()[back], came_from[order], None, note, log_odds(search)[back])
