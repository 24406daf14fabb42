"""ScoreFlex: ScoreGP's way from a table to a graph when the noise is learned.

docs/methods.md gives the model on one page.
"""

from dataclasses import replace

import numpy as np

from score.core.contracts import Estimate
from score.core.graphs import causal_order
from score.core.prior import Constraints
from score.estimators.pruning import join_notes
from score.estimators.score_gp.columns import standardised
from score.estimators.score_gp.flex.canonical import canonical
from score.estimators.score_gp.flex.confounding import find_confounded
from score.estimators.score_gp.flex.exact_rows import check_on_exact_rows
from score.estimators.score_gp.flex.features import Columns
from score.estimators.score_gp.flex.intervals import wild_rows
from score.estimators.score_gp.flex.process_score import ProcessNode, ProcessScore
from score.estimators.score_gp.flex.regression_score import FittedNode, RegressionScore
from score.estimators.score_gp.flex.sources import prefer_sources
from score.estimators.score_gp.flex.verdicts import settled_arrows
from score.estimators.score_gp.joint import add_joint_parents
from score.estimators.score_gp.odds import log_odds
from score.estimators.score_gp.search import Search
from score.estimators.score_gp.stages import Stages, first_order
from score.estimators.score_gp.start import starting_graph


def learned(
    stages: Stages,
    X: np.ndarray,
    known: Constraints,
    categorical: np.ndarray,
    scale: bool,
    shape: bool,
) -> Estimate:
    """For X (n, d) with NaN in its gaps. ``categorical`` (d,) marks the columns of level codes."""
    X, came_from = canonical(X, categorical)
    known, categorical = known.subset(came_from), categorical[came_from]
    wild = wild_rows(X[:, ~categorical])
    whole = Columns(X[~wild], categorical)
    n, m = whole.n, min(whole.n, stages.m)
    known = replace(known, allowed=known.allowed & ~whole.grouping)

    some = whole if m == n else Columns(whole.X[:m], categorical)
    regressions = RegressionScore(some, scale, shape)
    processes = ProcessScore(regressions)
    search, order = _first_search(stages, processes, known)
    if m < n:
        # With enough rows the slightest misfit would buy an edge, so all costs grow with n.
        regressions = RegressionScore(whole, scale, shape, temper=m / n)
        for model in search.models:
            if isinstance(model, ProcessNode) and model.used and model.process is not None:
                f = processes.predict(model.process, whole)
                regressions.functions[model.node] = model.parents, f
        start, search = search.graph(), Search(regressions, stages.penalty, known, stages.n_jobs)
        search.run(start, order)
        prefer_sources(search, m)

    check_on_exact_rows(search, regressions, m)
    confounded = find_confounded(search, regressions)
    A, back = search.graph(), np.ix_(np.argsort(came_from), np.argsort(came_from))
    note = stages.note(n) and join_notes(stages.note(n), "regressions on all")
    if wild.any():
        note = join_notes(note, f"rows left out for wild values in several columns: {wild.sum()}")
    return Estimate(
        adjacency=A[back],
        order=came_from[causal_order(A | known.before, prefer=order)],
        note=note,
        scores=log_odds(search)[back],
        confounded=confounded[back],
        settled=settled_arrows(search, regressions)[back],
    )


def _first_search(
    stages: Stages, processes: ProcessScore, known: Constraints
) -> tuple[Search[FittedNode], np.ndarray]:
    """The search on the rows that the processes see, and an order that its graph follows."""
    columns, X = processes.columns, processes.columns.inputs()

    def judge(j: int, parents: tuple[int, ...]) -> float:
        return processes.regressions.sketch(j, parents) - stages.penalty * len(parents)

    order = first_order(columns.points[:, : columns.d], known)
    categories = np.flatnonzero(columns.nominal & ~columns.grouping).tolist()
    start, order = starting_graph(X, order, known, categories, judge, stages.n_jobs)
    search: Search[FittedNode] = Search(processes, stages.penalty, known, stages.n_jobs)
    search.run(start, order)
    prefer_sources(search, columns.n)
    if stages.joint:
        add_joint_parents(search, standardised(X), ~columns.nominal & (columns.levels > 2))
    return search, causal_order(search.graph() | known.before, prefer=order)
