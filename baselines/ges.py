"""Greedy equivalence search with the linear Gaussian BIC, from causal-learn. It returns a CPDAG.

Needs the causal-learn extra.
"""

from typing import Any
from unittest import mock

import numpy as np

from score.core.options import check_choice, check_count
from score.plugins.peers import check_given, from_marks, global_seed, importing

DISPLAY = "GES"
CITATION = (
    "Chickering (2002). Optimal structure identification with greedy search. JMLR 3. "
    "Implementation: Zheng et al. (2024). Causal-learn: causal discovery in Python. JMLR 25(60)."
)
MODELS = ("equivalence classes",)
PRELOAD = ["causallearn.search.ScoreBased.GES"]
LOCAL_SCORES = [f"local_score_{name}" for name in ("BIC", "BDeu", "CV_general", "marginal_general")]


def check(*, score_func: str = LOCAL_SCORES[0], max_parents: int | None = None) -> None:
    check_choice("score_func", score_func, LOCAL_SCORES)
    check_given(check_count, max_parents=max_parents)


def fit(
    X: np.ndarray, *, seed: int, score_func: str = LOCAL_SCORES[0], max_parents: int | None = None
) -> np.ndarray:
    with importing("causal-learn"):
        from causallearn.search.ScoreBased import GES

    gain = GES.insert_changed_score_fast

    # causal-learn's own limit counts only the arrows that j has before the step. This counts the
    # parents that the step scores, and equivalent DAGs all have the same greatest in-degree.
    def limited(data: Any, i: int, j: int, T: Any, NA: set, Pa: set, cache: Any, *rest: Any) -> Any:
        if max_parents is not None and len({i, *T, *NA, *Pa}) > max_parents:
            return -np.inf, [], cache
        return gain(data, i, j, T, NA, Pa, cache, *rest)

    with global_seed(seed), mock.patch.object(GES, "insert_changed_score_fast", limited):
        return from_marks(GES.ges(X, score_func)["G"].graph)
