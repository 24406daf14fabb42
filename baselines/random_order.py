"""Control: a random order, pruned as SCORE prunes."""

from functools import partial
from typing import Any

import numpy as np

import score

OPTIONS = partial(score.SortAndPrune, "random")


def check(**options: Any) -> None:
    OPTIONS(**options).check_params()


def fit(
    X: np.ndarray,
    *,
    seed: int,
    prior: score.Prior | None = None,
    n_jobs: int | None = None,
    **options: Any,
) -> score.Estimate:
    return OPTIONS(seed=seed, prior=prior, n_jobs=n_jobs, **options).fit(X).estimate_
