"""FLOP: search over orders with the linear Gaussian BIC. It returns a CPDAG.

From flopsearch, and needs the flop extra. The package takes no seed, so its restarts can differ
from run to run.
"""

import numpy as np

import score
from score.core.options import check_count, check_positive
from score.plugins.peers import importing

DISPLAY = "FLOP"
CITATION = (
    "Wienöbst, Henckel and Weichwald (2026). Embracing discrete search: a reasonable approach to "
    "causal structure learning. ICLR. arXiv:2510.04970."
)
MODELS = ("equivalence classes",)
PRELOAD = ["flopsearch"]


def check(*, lambda_bic: float = 2.0, restarts: int = 50) -> None:
    check_positive("lambda_bic", lambda_bic)
    check_count("restarts", restarts, least=0)


def fit(X: np.ndarray, *, seed: int, lambda_bic: float = 2.0, restarts: int = 50) -> np.ndarray:
    with importing("flop"):
        from flopsearch import flop

    if not np.ptp(X, axis=0).all():
        raise score.InputError("FLOP cannot use a constant column")
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    if np.linalg.matrix_rank(Z.T @ Z, hermitian=True) < Z.shape[1]:
        raise score.InputError("FLOP needs more rows than columns, and no collinear columns")
    return flop(Z, lambda_bic, restarts=restarts) != 0  # an undirected edge is a 2 both ways
