"""The area under the ROC curve of the edge scores, over ordered pairs."""

import numpy as np

from score import Estimate
from score.evaluation import ranking

LABEL = "AUROC"
HIGHER_IS_BETTER = True


def measure(truth: np.ndarray, estimate: Estimate) -> float | None:
    return ranking.auroc(truth, estimate.scores)
