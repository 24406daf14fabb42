"""The share of the estimated edges that are true, direction included."""

import numpy as np

from score import Estimate
from score.evaluation import distances

LABEL = "Precision"
HIGHER_IS_BETTER = True


def measure(truth: np.ndarray, estimate: Estimate) -> float | None:
    return distances.precision(truth, estimate.adjacency)
