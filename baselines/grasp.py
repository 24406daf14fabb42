"""GRaSP: greedy relaxations of the sparsest permutation, by linear BIC. It returns a CPDAG.

From causal-learn, and needs that extra. Each edge costs ``lambda_value`` times log n.
"""

import numpy as np

from score.core.options import check_count, check_positive
from score.plugins.peers import from_marks, global_seed, importing

DISPLAY = "GRaSP (linear)"
CITATION = (
    "Lam, Andrews and Ramsey (2022). Greedy relaxations of the sparsest permutation algorithm. "
    "UAI. "
    "Implementation: Zheng et al. (2024). Causal-learn: causal discovery in Python. JMLR 25(60)."
)
MODELS = ("equivalence classes",)
PRELOAD = ["causallearn.search.PermutationBased.GRaSP"]


def check(*, lambda_value: float = 2, depth: int = 3) -> None:
    check_positive("lambda_value", lambda_value)
    check_count("depth", depth)


def fit(X: np.ndarray, *, seed: int, lambda_value: float = 2, depth: int = 3) -> np.ndarray:
    with importing("causal-learn"):
        from causallearn.search.PermutationBased.GRaSP import grasp

    with global_seed(seed):
        graph = grasp(X, depth=depth, parameters={"lambda_value": lambda_value}, verbose=False)
    return from_marks(graph.graph)
