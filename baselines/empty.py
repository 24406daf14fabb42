"""Control: the graph with no edges."""

import numpy as np

DISPLAY = "Empty graph"


def fit(X: np.ndarray, *, seed: int) -> np.ndarray:
    return np.zeros((X.shape[1], X.shape[1]), dtype=int)
