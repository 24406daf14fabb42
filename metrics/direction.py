"""For two variables only: whether a forced choice finds the cause. A tie counts half."""

import numpy as np

from score import Estimate
from score.evaluation import ranking

LABEL = "Direction accuracy"
HIGHER_IS_BETTER = True


def measure(truth: np.ndarray, estimate: Estimate) -> float | None:
    return ranking.direction(truth, estimate)
