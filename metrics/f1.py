"""The harmonic mean of precision and recall."""

import numpy as np

from score import Estimate
from score.evaluation import distances

LABEL = "F1"
HIGHER_IS_BETTER = True


def measure(truth: np.ndarray, estimate: Estimate) -> float | None:
    return distances.f1(truth, estimate.adjacency)
