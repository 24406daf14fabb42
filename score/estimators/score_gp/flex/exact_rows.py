"""Check arrows on the rows in which the other variables concerned are known exactly.

Where a parent is missing, or hidden behind a floor or a ceiling, anything that is related to it
helps to predict the effect. That is no sign of an edge.
"""

from collections.abc import Sequence

import numpy as np

from score.core.limits import MIN_ROWS
from score.estimators.score_gp.flex.features import Columns
from score.estimators.score_gp.flex.process_score import ProcessScore
from score.estimators.score_gp.flex.regression_score import FittedNode, RegressionScore
from score.estimators.score_gp.search import Search


def check_on_exact_rows(search: Search[FittedNode], regressions: RegressionScore, m: int) -> None:
    """Mend the graph of ``search`` in place. Each check uses at most m rows."""
    columns = regressions.columns

    def surplus(i: int, j: int, others: Sequence[int], exact: Sequence[int]) -> float:
        """What i → j gains beyond its share of the penalty, on the rows that have ``exact``."""
        observed = ~columns.gaps[:, j]
        rows = np.flatnonzero(observed & ~columns.gaps[:, i] & ~columns.inexact[:, exact].any(1))
        if search.known.required[i, j] or not MIN_ROWS <= len(rows) < observed.sum():
            return np.inf
        family = [j, *others, i]
        table = Columns(columns.X[rows[:m]][:, family], columns.nominal[family])
        score = ProcessScore(RegressionScore(table, regressions.scale, regressions.shape))
        whole = score.fit(tuple(range(1, len(family))), score.root(0), -np.inf)
        gain = whole.evidence - score.fit(whole.parents[:-1], whole, -np.inf).evidence
        return gain - search.penalty * table.n / min(observed.sum(), m)

    def other_parents(j: int, i: int) -> list[int]:
        return [k for k in search.models[j].parents if k != i]

    def mediates(k: int, i: int, j: int) -> bool:
        """Whether k, where it is exact, leaves i nothing to say of j."""
        others = other_parents(j, i)
        exact = [*others, k]
        return surplus(i, j, exact, exact) < 0 <= surplus(i, j, others, exact)

    # A censored variable is fitted better as an effect than as a cause. So the chain i → k → j
    # tends to be found as the triangle i → j → k, i → k, and its arrow j → k has to be turned.
    for k in np.flatnonzero(columns.inexact.any(axis=0)).tolist():
        for j in search.models[k].parents:
            A = search.graph()
            A[j, k] = False
            can_turn = search.possible(A, j)[k] and not search.known.required[j, k]
            shared = np.flatnonzero(A[:, j] & A[:, k]).tolist()
            if can_turn and any(mediates(k, i, j) for i in shared):
                search.models[k] = search.changed(search.models[k], j)
                search.models[j] = search.changed(search.models[j], k)

    for j in range(search.d):
        while rest := {i: other_parents(j, i) for i in search.models[j].parents}:
            surpluses = {i: surplus(i, j, others, others) for i, others in rest.items()}
            if surpluses[weakest := min(surpluses, key=surpluses.__getitem__)] >= 0:
                break
            search.models[j] = search.changed(search.models[j], weakest)
