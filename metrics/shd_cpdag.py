"""SHD between the equivalence classes (CPDAGs) of the two graphs."""

import numpy as np

from score import Estimate
from score.evaluation import distances

LABEL = "SHD (CPDAG)"
HIGHER_IS_BETTER = False


def measure(truth: np.ndarray, estimate: Estimate) -> int | None:
    return distances.shd_cpdag(truth, estimate.adjacency)
