"""The share of the true edges that were found, direction included."""

import numpy as np

from score import Estimate
from score.evaluation import distances

LABEL = "Recall"
HIGHER_IS_BETTER = True


def measure(truth: np.ndarray, estimate: Estimate) -> float | None:
    return distances.recall(truth, estimate.adjacency)
