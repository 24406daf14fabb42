"""Part two effects of the same causes, where shared noise explains them better than an edge."""

import numpy as np

from score.estimators.score_gp.learned import SmoothScore
from score.estimators.score_gp.search import Search

ONE_SIDED = 0.1  # an edge stays if its direction is worth this share of its evidence


def part_siblings(search: Search, smooth: SmoothScore) -> int:
    """Remove such edges from ``search``, and count them. ``smooth`` is on the same rows.

    Two sensors in one flickering light depend on each other, whatever is held fixed. But each
    then follows the other's noise rather than its value, and either direction fits as well.
    """
    parted = 0
    while edge := next(
        ((i, j) for i, j in np.argwhere(search.graph()).tolist() if _shared(search, smooth, i, j)),
        None,
    ):
        model = search.changed(search.models[edge[1]], edge[0])
        while (smaller := search.shrunk(model)) is not model:
            model = smaller
        search.models[model.node] = model
        parted += 1
    return parted


def _shared(search: Search, smooth: SmoothScore, i: int, j: int) -> bool:
    cause, effect = search.models[i], search.models[j]
    others = tuple(c for c in effect.parents if c != i)
    if not (cause.parents and {*cause.parents} <= {*others}):
        return False
    if search.known.required[i, j] or smooth.columns.discrete[[i, j]].any():
        return False
    if smooth.with_noise_of(cause, j, others) < effect.evidence / smooth.worth + search.penalty:
        return False

    def gain(node: int, parent: int) -> float:
        more = smooth.regression(node, tuple(sorted((*others, parent))))
        return more.evidence - smooth.regression(node, others).evidence

    return gain(i, j) > (1 - ONE_SIDED) * gain(j, i)
