"""Structural intervention distance: causal effects that a DAG adjusts for wrongly."""

import numpy as np

from score import Estimate
from score.evaluation import distances

LABEL = "SID"
HIGHER_IS_BETTER = False
CITATION = (
    "Peters and Bühlmann (2015). Structural intervention distance for evaluating causal graphs. "
    "Neural Computation 27(3)."
)


def measure(truth: np.ndarray, estimate: Estimate) -> int | None:
    return distances.sid(truth, estimate.adjacency)
