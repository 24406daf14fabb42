"""Control: order by the variance of the score, then prune as SCORE does."""

from functools import partial
from typing import Any

import numpy as np

import score

CITATION = (
    "Montagna, Noceti, Rosasco and Locatello (2023). Shortcuts for causal discovery of "
    "nonlinear models by score matching. arXiv."
)
OPTIONS = partial(score.SortAndPrune, "score")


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
    return OPTIONS(prior=prior, n_jobs=n_jobs, **options).fit(X).estimate_
