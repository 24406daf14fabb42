"""SCORE: order by the Jacobian of the score, then prune with additive models."""

from typing import Any

import numpy as np

import score

CITATION = (
    "Rolland, Cevher, Kleindessner, Russell, Janzing, Schölkopf and Locatello (2022). Score "
    "matching enables causal discovery of nonlinear additive noise models. ICML."
)
OPTIONS = score.SCORE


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
