"""Order divergence: true edges whose effect comes before their cause in the estimated order."""

import numpy as np

from score import Estimate
from score.evaluation import distances

LABEL = "D_top"
HIGHER_IS_BETTER = False
CITATION = (
    "Rolland et al. (2022). Score matching enables causal discovery of nonlinear additive noise "
    "models. ICML."
)


def measure(truth: np.ndarray, estimate: Estimate) -> int | None:
    return distances.d_top(truth, estimate.order)
