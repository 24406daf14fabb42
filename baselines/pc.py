"""The PC algorithm (stable), from causal-learn. Its graph is partly directed.

Needs the causal-learn extra.
"""

import numpy as np

from score.core.options import check_choice, check_positive
from score.plugins.peers import from_marks, global_seed, importing

DISPLAY = "PC"
DISPLAY_BY = {"indep_test": {"fisherz": "linear", "rcit": "RCIT", "kci": "KCI"}}
CITATION = (
    "Spirtes, Glymour and Scheines (2000). Causation, Prediction, and Search. MIT Press. "
    "Implementation: Zheng et al. (2024). Causal-learn: causal discovery in Python. JMLR 25(60)."
)
MODELS = ("equivalence classes",)
PRELOAD = ["causallearn.search.ConstraintBased.PC"]


def check(*, alpha: float = 0.05, indep_test: str = "fisherz") -> None:
    check_positive("alpha", alpha, most=1)
    check_choice("indep_test", indep_test, ["fisherz", "rcit", "kci", "chisq", "gsq"])


def fit(
    X: np.ndarray, *, seed: int, alpha: float = 0.05, indep_test: str = "fisherz"
) -> np.ndarray:
    with importing("causal-learn"):
        from causallearn.search.ConstraintBased.PC import pc

    with global_seed(seed):
        return from_marks(pc(X, alpha, indep_test, show_progress=False).G.graph)
