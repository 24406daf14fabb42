"""Keep the forecasts of time series from deciding more than they can.

A forecast is only a guess at the past, and rows can be alike for other reasons, such as batches. To
the method it is a known cause of one column alone, which is strong evidence on directions.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from score.core.checks import Samples
from score.core.contracts import Estimate
from score.core.prior import Prior
from score.discovery.preparation.constraints import working_prior
from score.discovery.preparation.steps import Prepared
from score.discovery.table import subset

LIKELY = 3.0  # log odds, or 20 to 1


def cross_checked(
    prepared: Prepared, found: Estimate, fit: Callable[[Samples, Prior | None], Estimate]
) -> Estimate:
    """``found``, with an arrow settled if it is likely, and a ``fit`` with no forecasts settles it.

    The fit with forecasts shows that the edge is more than two series drifting together.
    """
    names, pasts = prepared.samples.names, prepared.draft.pasts
    if not pasts:
        return found
    found = _with_lagged_pairs_joined(found, prepared)
    if found.settled is None:
        return found
    kept = [j for j, name in enumerate(names) if name not in pasts.values()]
    block, settled = np.ix_(kept, kept), np.asarray(found.settled) != 0
    if found.scores is not None:
        settled[block] |= (np.asarray(found.adjacency) * found.scores > LIKELY)[block]
    if settled[block].any():
        plain = subset(prepared.samples, kept)
        settled[block] &= (
            np.asarray(fit(plain, working_prior(prepared.draft, plain.names)).settled) != 0
        )
    return replace(found, settled=settled)


def _with_lagged_pairs_joined(found: Estimate, prepared: Prepared) -> Estimate:
    """Turn a confounded pair into a doubtful edge, where one's past is a cause of the other.

    Following a series and its past is the same as following its noise, so an arrow fits as well.
    """
    if found.confounded is None:
        return found
    names, A = prepared.samples.names, np.asarray(found.adjacency) != 0
    lagged, rank = np.zeros_like(A), np.argsort(np.asarray(found.order))
    for name, past in prepared.draft.pasts.items():
        if name in names and past in names:
            lagged[names.index(name)] = A[names.index(past)]
    allowed = (prepared.prior or Prior()).constraints(names).allowed
    arrows = (found.confounded != 0) & (lagged | lagged.T) & (rank[:, None] < rank) & allowed
    return replace(found, adjacency=A | arrows, confounded=found.confounded * ~(arrows | arrows.T))
