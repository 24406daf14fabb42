"""RESIT: order by independence of regression residuals, then drop the parents not needed for it.

From lingam, which `make lingam` installs in an environment of its own. It regresses with random
forests.
"""

import numpy as np

import score
from score.core.options import check_count, check_positive
from score.plugins.peers import check_given, importing

DISPLAY = "RESIT"
CITATION = (
    "Peters, Mooij, Janzing and Schölkopf (2014). Causal discovery with continuous additive noise "
    "models. JMLR 15. Implementation: Ikeuchi, Ide, Zeng, Maeda and Shimizu (2023). Python "
    "package for causal discovery based on LiNGAM. JMLR 24(14)."
)
MODELS = ("non-Gaussian noise",)
PRELOAD = ["lingam", "sklearn.ensemble"]
SEEDS_PER_JOB = 1


def check(*, alpha: float = 0.01, trees: int = 100, max_depth: int | None = 4) -> None:
    check_positive("alpha", alpha, most=1)
    check_count("trees", trees)
    check_given(check_count, max_depth=max_depth)


def fit(
    X: np.ndarray,
    *,
    seed: int,
    n_jobs: int | None = None,
    alpha: float = 0.01,
    trees: int = 100,
    max_depth: int | None = 4,
) -> score.Estimate:
    with importing("lingam"):
        from lingam import RESIT
        from sklearn.ensemble import RandomForestRegressor

    forest = RandomForestRegressor(trees, max_depth=max_depth, random_state=seed, n_jobs=n_jobs)
    model = RESIT(forest, random_state=seed, alpha=alpha).fit(X)
    return score.Estimate(model.adjacency_matrix_.T, model.causal_order_)  # effects were rows
