"""GraN-DAG: one network a node under a smooth acyclicity constraint, then pruning."""

from typing import Any

import numpy as np

import score

CITATION = (
    "Lachapelle, Brouillard, Deleu and Lacoste-Julien (2020). Gradient-based neural DAG "
    "learning. ICLR."
)
OPTIONS = score.GraNDAG


def check(**options: Any) -> None:
    OPTIONS(**options).check_params()


def fit(X: np.ndarray, *, seed: int, n_jobs: int | None = None, **options: Any) -> score.Estimate:
    return OPTIONS(seed=seed, n_jobs=n_jobs, **options).fit(X).estimate_
