"""Parent adjustment distance: SID extended to equivalence classes (CPDAGs)."""

import numpy as np

from score import Estimate
from score.evaluation import distances

LABEL = "Parent AID"
HIGHER_IS_BETTER = False
CITATION = (
    "Henckel, Würtzen and Weichwald (2024). Adjustment identification distance: a gadjid for "
    "causal structure learning. UAI."
)


def measure(truth: np.ndarray, estimate: Estimate) -> int | None:
    return distances.parent_aid(truth, estimate.adjacency)
