"""CAM: neighbour selection, greedy search by additive likelihood, then pruning."""

from typing import Any

import numpy as np

import score

CITATION = (
    "Bühlmann, Peters and Ernest (2014). CAM: causal additive models, high-dimensional order "
    "search and penalized regression. Annals of Statistics 42(6)."
)
OPTIONS = score.CAM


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
