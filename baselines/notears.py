"""NOTEARS: least squares under a smooth acyclicity constraint, linear or with MLPs.

From gCastle, and needs the gcastle extra. An option that is left at None has the package's default
for the model.
"""

from typing import Any

import numpy as np

import score
from score.core.options import check_choice, check_count, check_positive
from score.plugins.peers import check_given, check_not_negative, from_weights, importing
from score.plugins.torch_state import torch_seed

DISPLAY = "NOTEARS"
DISPLAY_BY = {"model": {"linear": "linear", "mlp": "MLP"}}
CITATION = (
    "Zheng, Aragam, Ravikumar and Xing (2018). DAGs with NO TEARS: continuous optimization for "
    "structure learning. NeurIPS. With MLPs: Zheng, Dan, Aragam, Ravikumar and Xing (2020). "
    "Learning sparse nonparametric DAGs. AISTATS. Implementation: Zhang et al. (2021). gCastle: a "
    "Python toolbox for causal discovery. arXiv:2111.15155."
)
PRELOAD = ["castle.algorithms"]
SEEDS_PER_JOB = 1


def check(
    *,
    model: str = "linear",
    w_threshold: float = 0.3,
    lambda1: float | None = None,
    lambda2: float | None = None,
    hidden: int | None = None,
    max_iter: int = 100,
    h_tol: float = 1e-8,
    rho_max: float = 1e16,
) -> None:
    check_choice("model", model, ["linear", "mlp"])
    if model == "linear" and (lambda2, hidden) != (None, None):
        raise score.InputError("lambda2 and hidden need `model: mlp`")
    check_not_negative("w_threshold", w_threshold)
    check_given(check_not_negative, lambda1=lambda1, lambda2=lambda2)
    check_given(check_count, hidden=hidden)
    check_count("max_iter", max_iter)
    check_positive("h_tol", h_tol)
    check_positive("rho_max", rho_max)
    if rho_max <= 1:
        raise score.InputError(f"rho_max must be above 1, where the penalty starts, not {rho_max}")


OPTIONS = check


def fit(
    X: np.ndarray, *, seed: int, model: str = "linear", w_threshold: float = 0.3, **options: Any
) -> score.Estimate:
    given = {key: value for key, value in options.items() if value is not None}
    if "hidden" in given:
        given["hidden_layers"] = (given.pop("hidden"), 1)
    with torch_seed(seed, "gcastle", "float64"):
        with importing("gcastle"):
            from castle.algorithms import Notears, NotearsNonlinear

        learner = (Notears if model == "linear" else NotearsNonlinear)(**given)
        learner.learn(X)
    return from_weights(learner.weight_causal_matrix, w_threshold)
