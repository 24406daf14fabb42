"""DAGMA: least squares under a log-determinant acyclicity constraint, linear or with MLPs.

Needs the dagma extra. An option that is left at None has the package's default for the model.
"""

from functools import partial
from typing import Any
from unittest import mock

import numpy as np

import score
from score.core.options import check_choice, check_count, check_positive
from score.plugins.peers import check_given, check_not_negative, from_weights, importing
from score.plugins.torch_state import torch_seed

DISPLAY = "DAGMA"
DISPLAY_BY = {"model": {"linear": "linear", "mlp": "MLP"}}
CITATION = (
    "Bello, Aragam and Ravikumar (2022). DAGMA: learning DAGs via M-matrices and a "
    "log-determinant acyclicity characterization. NeurIPS."
)
PRELOAD = ["dagma.linear"]


def check(
    *,
    model: str = "linear",
    w_threshold: float = 0.3,
    lambda1: float | None = None,
    lambda2: float | None = None,
    hidden: int | None = None,
    T: int | None = None,
    warm_iter: int | None = None,
    max_iter: int | None = None,
    lr: float | None = None,
    mu_init: float | None = None,
    mu_factor: float | None = None,
) -> None:
    check_choice("model", model, ["linear", "mlp"])
    if model == "linear" and (lambda2, hidden) != (None, None):
        raise score.InputError("lambda2 and hidden need `model: mlp`")
    check_not_negative("w_threshold", w_threshold)
    check_given(check_not_negative, lambda1=lambda1, lambda2=lambda2)
    check_given(check_count, hidden=hidden, T=T, warm_iter=warm_iter, max_iter=max_iter)
    check_given(check_positive, lr=lr, mu_init=mu_init, mu_factor=mu_factor)


OPTIONS = check


def fit(
    X: np.ndarray, *, seed: int, model: str = "linear", w_threshold: float = 0.3, **options: Any
) -> score.Estimate:
    given = {key: value for key, value in options.items() if value is not None}
    weights = _linear(X, **given) if model == "linear" else _mlp(X, seed, **given)
    return from_weights(weights, w_threshold)


def _linear(X: np.ndarray, **options: Any) -> np.ndarray:
    with importing("dagma"):
        from dagma import linear

    # Pass a new copy of the default, because a retry changes that list for every later fit.
    s = [1.0, 0.9, 0.8, 0.7, 0.6]
    with _quiet(linear):
        return linear.DagmaLinear("l2").fit(X, w_threshold=0, s=s, **options)


def _mlp(X: np.ndarray, seed: int, hidden: int = 10, **options: Any) -> np.ndarray:
    with torch_seed(seed, "dagma", "float64"):
        with importing("dagma"):
            from dagma import nonlinear

        networks = nonlinear.DagmaMLP([X.shape[1], hidden, 1])
        with _quiet(nonlinear):
            return nonlinear.DagmaNonlinear(networks).fit(X, w_threshold=0, **options)


def _quiet(module: Any) -> Any:
    """Keep the progress bar to a terminal, and out of a study's logs."""
    return mock.patch.object(module, "tqdm", partial(module.tqdm, disable=None))
