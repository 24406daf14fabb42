"""BOSS: best order score search with the linear Gaussian BIC. It returns a CPDAG.

From causal-learn, and needs that extra. Each edge costs ``lambda_value`` times log n.
"""

import numpy as np

from score.core.options import check_positive
from score.plugins.peers import from_marks, global_seed, importing

DISPLAY = "BOSS (linear)"
CITATION = (
    "Andrews, Ramsey, Sanchez-Romero, Camchong and Kummerfeld (2023). Fast scalable and accurate "
    "discovery of DAGs using the best order score search and grow-shrink trees. NeurIPS. "
    "Implementation: Zheng et al. (2024). Causal-learn: causal discovery in Python. JMLR 25(60)."
)
MODELS = ("equivalence classes",)
PRELOAD = ["causallearn.search.PermutationBased.BOSS"]


def check(*, lambda_value: float = 2) -> None:
    check_positive("lambda_value", lambda_value)


def fit(X: np.ndarray, *, seed: int, lambda_value: float = 2) -> np.ndarray:
    with importing("causal-learn"):
        from causallearn.search.PermutationBased.BOSS import boss

    with global_seed(seed):
        graph = boss(X, parameters={"lambda_value": lambda_value}, verbose=False)
    return from_marks(graph.graph)
