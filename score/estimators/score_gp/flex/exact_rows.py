"""Check each arrow on the rows in which its effect's other parents are known exactly.

Where a parent is missing, or hidden behind a floor or a ceiling, anything that is related to it
helps to predict the effect. That is no sign of an edge.
"""

import numpy as np

from score.core.limits import MIN_ROWS
from score.estimators.score_gp.flex.features import Columns
from score.estimators.score_gp.flex.process_score import ProcessScore
from score.estimators.score_gp.flex.regression_score import FittedNode, RegressionScore
from score.estimators.score_gp.search import Search


def check_on_exact_rows(search: Search[FittedNode], regressions: RegressionScore, m: int) -> None:
    """Remove from ``search`` the arrows that do not pay their share of the penalty there.

    At most m of those rows are used.
    """
    columns = regressions.columns

    def surplus(i: int, j: int) -> float:
        others = [k for k in search.models[j].parents if k != i]
        observed = ~columns.gaps[:, j]
        rows = np.flatnonzero(observed & ~columns.gaps[:, i] & ~columns.inexact[:, others].any(1))
        if search.known.required[i, j] or not MIN_ROWS <= len(rows) < observed.sum():
            return np.inf
        family = [j, *others, i]
        table = Columns(columns.X[rows[:m]][:, family], columns.nominal[family])
        score = ProcessScore(RegressionScore(table, regressions.scale, regressions.shape))
        whole = score.fit(tuple(range(1, len(family))), score.root(0), -np.inf)
        gain = whole.evidence - score.fit(whole.parents[:-1], whole, -np.inf).evidence
        return gain - search.penalty * table.n / min(observed.sum(), m)

    for j in range(search.d):
        while surpluses := {i: surplus(i, j) for i in search.models[j].parents}:
            if surpluses[weakest := min(surpluses, key=surpluses.__getitem__)] >= 0:
                break
            search.models[j] = search.changed(search.models[j], weakest)
