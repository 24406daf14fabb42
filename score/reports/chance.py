"""What a random DAG would score, given as many edges as a method's graph has."""

import numpy as np

from score.reports.summary import Method, Scenario, Spread
from score.results.records import matrix


def expected(truth: np.ndarray, graph: np.ndarray) -> dict[str, float]:
    """The mean SHD and F1 of m edges on random pairs, each as likely either way round.

    Each of the t true pairs is drawn with probability m / P, and a drawn arrow is right half of the
    time. A pair in both graphs counts once if it is wrong, and not at all if it is right.
    """
    t, m = (np.count_nonzero(A | A.T) // 2 for A in (truth, graph))
    P = len(truth) * (len(truth) - 1) // 2
    share = m / max(P, 1)
    right = share * np.count_nonzero(truth > truth.T) / 2
    return {"shd": t + m - share * t - right} | ({"f1": 2 * right / (t + m)} if t + m else {})


def spread(scenario: Scenario, method: Method, metric: str) -> Spread | None:
    """Chance on the seeds where the method has a value, or None unless all those are stored."""
    own, values = scenario.spreads[method.label][metric], {}
    for data in scenario.data_sets:
        if data.seed in own.values:
            truth, edges = data.adjacency, data.fits[method.label].edges
            if truth is None or edges is None:
                return None
            values[data.seed] = expected(truth, matrix(edges, len(truth))).get(metric, 0.0)
    return Spread(values, own.weights, own.finished, own.seeds)
