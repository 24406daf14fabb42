"""CAM-UV: additive models with unobserved variables. It names the pairs that it finds confounded.

From lingam, which `make lingam` installs in an environment of its own.
"""

import numpy as np

import score
from score.core.options import check_count, check_positive
from score.plugins.peers import importing

DISPLAY = "CAM-UV"
CITATION = (
    "Maeda and Shimizu (2021). Causal additive models with unobserved variables. UAI. "
    "Implementation: Ikeuchi, Ide, Zeng, Maeda and Shimizu (2023). Python package for causal "
    "discovery based on LiNGAM. JMLR 24(14)."
)
MODELS = ("non-Gaussian noise",)
PRELOAD = ["lingam"]
SEEDS_PER_JOB = 1


def check(*, alpha: float = 0.01, num_explanatory_vals: int = 2) -> None:
    check_positive("alpha", alpha, most=1)
    check_count("num_explanatory_vals", num_explanatory_vals, least=2)


def fit(
    X: np.ndarray, *, seed: int, alpha: float = 0.01, num_explanatory_vals: int = 2
) -> score.Estimate:
    with importing("lingam"):
        from lingam import CAMUV

    B = CAMUV(alpha, num_explanatory_vals).fit(X).adjacency_matrix_.T  # lingam has effects as rows
    return score.Estimate(B == 1, confounded=np.isnan(B))
