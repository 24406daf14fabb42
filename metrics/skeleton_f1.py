"""F1 of which pairs are joined, whatever the direction."""

import numpy as np

from score import Estimate
from score.evaluation import distances

LABEL = "Skeleton F1"
HIGHER_IS_BETTER = True


def measure(truth: np.ndarray, estimate: Estimate) -> float | None:
    return distances.skeleton_f1(truth, estimate.adjacency)
