"""NoGAM: order by how well its residual predicts each score, then prune."""

from typing import Any

import numpy as np

import score

CITATION = (
    "Montagna, Noceti, Rosasco, Zhang and Locatello (2023). Causal discovery with score "
    "matching on additive models with arbitrary noise. CLeaR."
)
OPTIONS = score.NoGAM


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
