"""F1 of the pairs that a method puts down to a hidden common cause."""

import numpy as np

from score import Estimate
from score.evaluation import distances

LABEL = "Confounded F1"
HIGHER_IS_BETTER = True


def measure(
    truth: np.ndarray, estimate: Estimate, *, confounded: np.ndarray | None
) -> float | None:
    return distances.confounded_f1(confounded, estimate.confounded)
