"""Whether data generated here are those that stored rows are about."""

import numpy as np

from score.evaluation import sortability
from score.results import sketch
from score.results.records import StoredData

#: A share of the paths, since a sample's last digits may reorder two close variances.
SORTABILITY_TOLERANCE = 0.005


def difference(
    stored: StoredData, X: np.ndarray, A: np.ndarray, confounded: np.ndarray | None = None
) -> str | None:
    """How the samples (n, d) and their truth (d, d) differ from what is stored, if they do.

    The confounded pairs are compared only where both sides know them.
    """
    if stored.adjacency is not None and not np.array_equal(stored.adjacency, A):
        return "the true graph differs"
    pairs = stored.true_pairs
    if pairs is not None and confounded is not None and not np.array_equal(pairs, confounded):
        return "the true confounded pairs differ"
    if stored.sketch:
        return sketch.difference(stored.sketch, sketch.sketch(X))
    # Format 1 kept no sketch, but two numbers that depend on both the samples and the graph.
    for name, then in stored.shared.items():
        now = getattr(sortability, name)(X, A)
        if then is not None and (now is None or abs(now - then) > SORTABILITY_TOLERANCE):
            return f"the data differ: their {name} is {now or 0:.3f}, not {then:.3f}"
    return None
