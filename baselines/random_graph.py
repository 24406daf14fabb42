"""Control: a random DAG with as many edges as asked for, by default one a variable."""

import numpy as np

import score
from score.core.options import check_count

DISPLAY = "Random graph"


def check(*, edges: int | None = None) -> None:
    if edges is not None:
        check_count("edges", edges, least=0)


def fit(X: np.ndarray, *, seed: int, edges: int | None = None) -> score.Estimate:
    d = X.shape[1]
    earlier, later = np.triu_indices(d, k=1)
    pairs = len(earlier)
    if edges is None:
        edges = min(d, pairs)
    if edges > pairs:
        raise score.InputError(f"a DAG on {d} variables has at most {pairs} edges, not {edges}")
    # Use a separate stream, because the seed's first numbers may have made the true graph.
    rng = np.random.default_rng([seed, *b"random_graph"])
    order = rng.permutation(d)
    scores = np.zeros((d, d))
    scores[order[earlier], order[later]] = 1 + rng.permutation(pairs)
    return score.Estimate(scores > pairs - edges, order, scores=scores)
