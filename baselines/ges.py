"""Greedy equivalence search with the linear Gaussian BIC, from causal-learn. It returns a CPDAG.

Needs the causal-learn extra.
"""

import numpy as np

from score.core.options import check_choice, check_count
from score.plugins.peers import from_marks, global_seed, importing

DISPLAY = "GES"
CITATION = (
    "Chickering (2002). Optimal structure identification with greedy search. JMLR 3. "
    "Implementation: Zheng et al. (2024). Causal-learn: causal discovery in Python. JMLR 25(60)."
)
SCORES = [f"local_score_{name}" for name in ("BIC", "BDeu", "CV_general", "marginal_general")]


def check(*, score_func: str = SCORES[0], max_parents: int | None = None) -> None:
    check_choice("score_func", score_func, SCORES)
    if max_parents is not None:
        check_count("max_parents", max_parents)


def fit(
    X: np.ndarray, *, seed: int, score_func: str = SCORES[0], max_parents: int | None = None
) -> np.ndarray:
    with importing("causal-learn"):
        from causallearn.search.ScoreBased.GES import ges

    with global_seed(seed):
        return from_marks(ges(X, score_func, max_parents)["G"].graph)
