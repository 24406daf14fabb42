"""Join correlated variables, from the one with less variance to the one with more."""

import numpy as np

import score


def fit(X, *, seed, threshold=0.3):
    variance, strength = X.var(axis=0), np.abs(np.corrcoef(X.T))
    forward = variance[:, None] < variance
    return score.Estimate((strength > threshold) & forward, scores=strength * forward)
