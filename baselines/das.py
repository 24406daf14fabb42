"""DAS: SCORE's order, with parents screened by the Hessian before pruning."""

from functools import partial
from typing import Any

import numpy as np

import score

CITATION = (
    "Montagna, Noceti, Rosasco, Zhang and Locatello (2023). Scalable causal discovery with "
    "score matching. CLeaR."
)
OPTIONS = partial(score.SCORE, pruner="stein")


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
