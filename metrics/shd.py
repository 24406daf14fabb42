"""Structural Hamming distance: pairs whose edge is missing, extra, reversed or undirected."""

import numpy as np

from score import Estimate
from score.evaluation import distances

LABEL = "SHD"
HIGHER_IS_BETTER = False


def measure(truth: np.ndarray, estimate: Estimate) -> int | None:
    return distances.shd(truth, estimate.adjacency)
