"""Simple transformations of a table's columns."""

import numpy as np
from scipy.special import ndtri
from scipy.stats import rankdata


def standardised(X: np.ndarray) -> np.ndarray:
    """Columns at mean 0 and variance 1. A constant one becomes 0."""
    Z = X - X[0].astype(float)  # This makes a constant column exactly 0.
    Z -= Z.sum(axis=0) / len(Z)
    return Z / np.maximum(np.sqrt(np.einsum("a...,a...", Z, Z) / len(Z)), 1e-300)


def normal_scores(x: np.ndarray) -> np.ndarray:
    """The increasing function of x (n,) that makes it a standard Gaussian."""
    return standardised(ndtri((rankdata(x) - 0.5) / len(x)))


def indicators(codes: np.ndarray) -> np.ndarray:
    """(n, levels) of 0 and 1."""
    return (codes[:, None] == np.unique(codes)).astype(float)
