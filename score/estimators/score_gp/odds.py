"""The evidence for each arrow, with the rest of the graph that a search found held fixed."""

import numpy as np

from score.core.parallel import thread_map
from score.estimators.score_gp.search import NEAR_MISS, SLACK, Search


def log_odds(search: Search) -> np.ndarray:
    """(d, d): the log odds of i → j against both no edge and j → i, or a rank where not fitted.

    Each state of a pair is worth its score over that of no edge. An edge's removal and reversal
    are fitted if they are in any doubt, and so are each node's promising candidates. The rest are
    judged by their z-scores.
    """
    A, d = search.graph(), search.d

    def worths(j: int) -> np.ndarray:
        model, possible = search.models[j], search.possible(A, j)
        z = search.screened(model, possible)
        # The search has turned these down, so none is worth more than nothing.
        worth = -search.penalty * np.exp(-np.clip(z, -5, 20) / 4)
        worth[~possible] = -np.inf
        now = search.score(model)
        for i in search.promising(model, possible):
            worth[i] = min(search.score(search.changed(model, i, bar=now - SLACK)) - now, 0)
        for i in model.parents:
            worth[i] = max(now - search.score(search.changed(model, i, bar=now - NEAR_MISS)), 0)
        return worth

    W = np.column_stack(thread_map(worths, range(d), search.n_jobs, "edge scores"))
    for i, j in np.argwhere(A).tolist():
        if search.reversible(A, i, j):
            gain = search.reversal_gain(i, j, at_most=True)
            W[j, i] = W[i, j] + min(search.reversal_gain(i, j) if gain > -NEAR_MISS else gain, 0)
    odds = W - np.logaddexp(0, W.T)
    # An arrow that would close a cycle, or that the prior forbids, comes after all others.
    possible = np.isfinite(odds)
    return np.where(possible, odds, odds[possible].min(initial=0) - 1)
