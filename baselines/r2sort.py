"""Control: order by increasing R² on the other variables, then prune as SCORE does."""

from functools import partial
from typing import Any

import numpy as np

import score

CITATION = (
    "Reisach, Tami, Seiler, Chambaz and Weichwald (2023). A scale-invariant sorting criterion "
    "to find a causal order in additive noise models. NeurIPS."
)
OPTIONS = partial(score.SortAndPrune, "r2")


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
