"""Where several methods' graphs agree."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

# The index is 1 for this arrow, plus 2 for the opposite one.
_VERDICTS = np.array(["no", "yes", "reversed", "undirected"])


def compare(graphs: Mapping[str, Any], names: Sequence[str], order: np.ndarray) -> pd.DataFrame:
    """A row for each edge of the first graph, and then for each other pair that any graph joins.

    ``agreement`` is the share of the graphs that have the arrow, or leave the pair undirected.
    """
    A = np.array([np.asarray(graph)[np.ix_(order, order)] != 0 for graph in graphs.values()])
    votes = A.sum(axis=0)
    # A pair that the first graph lacks is listed once, the way that most of the others have it.
    leads = (votes > votes.T) | np.triu(votes == votes.T)
    i, j = np.vstack([np.argwhere(A[0]), np.argwhere((votes > 0) & leads & ~(A[0] | A[0].T))]).T
    labels = np.array(names, dtype=object)[order]
    edges = pd.DataFrame(
        {"cause": labels[i], "effect": labels[j], "agreement": votes[i, j] / len(A)}
    )
    verdicts = pd.DataFrame(_VERDICTS[A[:, i, j] + 2 * A[:, j, i]].T, columns=list(graphs))
    return pd.concat([edges, verdicts], axis=1)
