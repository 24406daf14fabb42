"""VarSort: order by increasing variance, then prune as SCORE does."""

from functools import partial
from typing import Any

import numpy as np

import score

CITATION = (
    "Reisach, Seiler and Weichwald (2021). Beware of the simulated DAG! Causal discovery "
    "benchmarks may be easy to game. NeurIPS."
)
OPTIONS = partial(score.SortAndPrune, "variance")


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
