"""Whether data generated here are those that stored rows are about."""

import numpy as np

from score.evaluation import sortability
from score.results import sketch
from score.results.records import StoredData

_SORTABILITY = 0.005  # a share of paths: the last digits of a draw may reorder two close variances


def difference(stored: StoredData, X: np.ndarray, A: np.ndarray) -> str | None:
    """How the samples (n, d) and their graph (d, d) differ from what is stored, if they do."""
    if stored.adjacency is not None and not np.array_equal(stored.adjacency, A):
        return "the true graph differs"
    if stored.sketch:
        return sketch.difference(stored.sketch, sketch.sketch(X))
    # Format 1 kept no sketch, but two numbers that depend on both the samples and the graph.
    for name, then in stored.shared.items():
        now = getattr(sortability, name)(X, A)
        if then is not None and (now is None or abs(now - then) > _SORTABILITY):
            return f"the data differ: their {name} is {now or 0:.3f}, not {then:.3f}"
    return None
