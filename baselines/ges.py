"""Greedy equivalence search with the linear Gaussian BIC, from causal-learn. It returns a CPDAG.

Needs the causal-learn extra. Each edge costs ``lambda_value`` times log n, by default 0.5.
"""

from collections.abc import Sequence
from typing import Any
from unittest import mock

import numpy as np

from score import InputError
from score.core.options import check_choice, check_count, check_positive
from score.plugins.peers import check_given, from_marks, global_seed, importing

DISPLAY = "GES"
DISPLAY_BY = {"score_func": {"local_score_BIC": "linear"}}
CITATION = (
    "Chickering (2002). Optimal structure identification with greedy search. JMLR 3. "
    "Implementation: Zheng et al. (2024). Causal-learn: causal discovery in Python. JMLR 25(60)."
)
MODELS = ("equivalence classes",)
PRELOAD = ["causallearn.search.ScoreBased.GES"]
LOCAL_SCORES = [f"local_score_{name}" for name in ("BIC", "BDeu", "CV_general", "marginal_general")]


def check(
    *,
    score_func: str = LOCAL_SCORES[0],
    max_parents: int | None = None,
    lambda_value: float | None = None,
) -> None:
    check_choice("score_func", score_func, LOCAL_SCORES)
    check_given(check_count, max_parents=max_parents)
    check_given(check_positive, lambda_value=lambda_value)
    if lambda_value is not None and score_func != LOCAL_SCORES[0]:
        raise InputError(f"lambda_value needs `score_func: {LOCAL_SCORES[0]}`")


def fit(
    X: np.ndarray,
    *,
    seed: int,
    score_func: str = LOCAL_SCORES[0],
    max_parents: int | None = None,
    lambda_value: float | None = None,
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

    # Two of causal-learn's helpers take exponential time, and hours on a dense graph of 50
    # variables. The last two here give the same answers.
    patched = mock.patch.multiple(
        GES,
        insert_changed_score_fast=limited,
        insert_vc2_fast=_blocks_all_paths,
        find_subset_include=_Supersets(),
    )
    with global_seed(seed), patched:
        return from_marks(GES.ges(X, score_func, lambda_value=lambda_value)["G"].graph)


def _blocks_all_paths(j: int, i: int, blockers: set[int], successors: dict[int, set[int]]) -> bool:
    """Whether every semi-directed path from j to i passes through one of ``blockers``."""
    seen, waiting = {j, *blockers}, [j]
    while waiting:
        reached = successors[waiting.pop()] - seen
        if i in reached:
            return False
        seen |= reached
        waiting += reached
    return True


class _Supersets:
    """Which of many sets contain a given one. The sets are kept as bit masks between calls."""

    def __init__(self) -> None:
        self.sets: Sequence[Sequence[int]] = ()

    def __call__(self, subset: Sequence[int], sets: Sequence[Sequence[int]]) -> np.ndarray:
        if sets is not self.sets:
            # The last set is the one with every element.
            self.sets, self.bits = sets, {node: 1 << k for k, node in enumerate(sets[-1])}
            self.masks = np.array([sum(map(self.bits.__getitem__, each)) for each in sets])
        mask = sum(map(self.bits.__getitem__, subset))
        return self.masks & mask == mask
