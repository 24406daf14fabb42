"""DirectLiNGAM: order by independence of linear residuals, then select by the adaptive lasso.

From lingam, which `make lingam` installs in an environment of its own.
"""

import numpy as np

import score
from score.core.options import check_choice
from score.plugins.peers import importing

DISPLAY = "DirectLiNGAM"
CITATION = (
    "Shimizu, Inazumi, Sogawa, Hyvärinen, Kawahara, Washio, Hoyer and Bollen (2011). "
    "DirectLiNGAM: a direct method for learning a linear non-Gaussian structural equation model. "
    "JMLR 12. Implementation: Ikeuchi, Ide, Zeng, Maeda and Shimizu (2023). Python package for "
    "causal discovery based on LiNGAM. JMLR 24(14)."
)
MODELS = ("non-Gaussian noise",)
PRELOAD = ["lingam"]


def check(*, measure: str = "pwling") -> None:
    check_choice("measure", measure, ["pwling", "kernel"])


def fit(X: np.ndarray, *, seed: int, measure: str = "pwling") -> score.Estimate:
    with importing("lingam"):
        from lingam import DirectLiNGAM

    model = DirectLiNGAM(random_state=seed, measure=measure).fit(X)
    B = model.adjacency_matrix_.T  # lingam has effects as rows
    spread = X.std(axis=0)
    standardized = np.abs(B) * spread[:, None] / spread  # so that units do not rank the edges
    return score.Estimate(B != 0, model.causal_order_, scores=standardized)
