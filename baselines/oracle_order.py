"""Control that sees the true graph: a true order, pruned as SCORE prunes."""

from functools import partial
from typing import Any

import numpy as np

import score
from score.core.graphs import causal_order

DISPLAY = "Oracle order"
OPTIONS = partial(score.SortAndPrune, "random")


def check(**options: Any) -> None:
    OPTIONS(**options).check_params()


def fit(
    X: np.ndarray, *, seed: int, truth: np.ndarray, n_jobs: int | None = None, **options: Any
) -> score.Estimate:
    order = causal_order(truth)
    return score.SortAndPrune(order, n_jobs=n_jobs, **options).fit(X).estimate_
