"""FCI, from causal-learn. An edge with two arrowheads is a confounded pair, and no edge.

One with one arrowhead counts as directed, and one with none as undirected.
Needs the causal-learn extra.
"""

import sys
from contextlib import redirect_stdout

import numpy as np

from score import Estimate
from score.core.options import check_choice, check_positive
from score.plugins.peers import from_marks, global_seed, importing

DISPLAY = "FCI"
DISPLAY_BY = {"indep_test": {"fisherz": "linear", "rcit": "RCIT", "kci": "KCI"}}
CITATION = (
    "Spirtes, Glymour and Scheines (2000). Causation, Prediction, and Search. MIT Press. "
    "Implementation: Zheng et al. (2024). Causal-learn: causal discovery in Python. JMLR 25(60)."
)
MODELS = ("equivalence classes",)
PRELOAD = ["causallearn.search.ConstraintBased.FCI"]


def check(*, alpha: float = 0.05, indep_test: str = "fisherz") -> None:
    check_positive("alpha", alpha, most=1)
    check_choice("indep_test", indep_test, ["fisherz", "rcit", "kci", "chisq", "gsq"])


def fit(X: np.ndarray, *, seed: int, alpha: float = 0.05, indep_test: str = "fisherz") -> Estimate:
    with importing("causal-learn"):
        from causallearn.search.ConstraintBased.FCI import fci

    with global_seed(seed), redirect_stdout(sys.stderr):  # it prints some of its edges
        graph, _ = fci(X, indep_test, alpha, show_progress=False)
    confounded = (graph.graph == 1) & (graph.graph.T == 1)
    return Estimate(from_marks(graph.graph * ~confounded), confounded=confounded)
