"""GraN-DAG as gCastle implements it, with gCastle's defaults. Needs the gcastle extra.

Options go to ``castle.algorithms.GraNDAG``. It does not prune its graph with additive models.
"""

import inspect
from typing import Any

import numpy as np

from score import InputError
from score.core.errors import unknown
from score.plugins.peers import global_seed, importing

DISPLAY = "GraN-DAG (gCastle)"
CITATION = (
    "Lachapelle, Brouillard, Deleu and Lacoste-Julien (2020). Gradient-based neural DAG learning. "
    "ICLR. Implementation: Zhang et al. (2021). gCastle: a Python toolbox for causal discovery. "
    "arXiv:2111.15155."
)


def fit(X: np.ndarray, *, seed: int, **options: Any) -> np.ndarray:
    with importing("gcastle"):
        import torch

    dtype = torch.get_default_dtype()
    try:
        with global_seed(seed), torch.random.fork_rng(devices=[]):
            return _learn(X, seed, options)
    finally:
        torch.set_default_dtype(dtype)  # even importing gCastle changes it for the whole process


def _learn(X: np.ndarray, seed: int, options: dict[str, Any]) -> np.ndarray:
    with importing("gcastle"):
        from castle.algorithms import GraNDAG

    supplied = {"input_dim": X.shape[1], "random_seed": seed}
    valid = [key for key in inspect.signature(GraNDAG).parameters if key not in supplied]
    for key in options:
        if key not in valid:
            raise InputError(f"gCastle's GraN-DAG: {unknown('option', key, valid)}")
    model = GraNDAG(**supplied, **options)
    model.learn(X)
    return np.asarray(model.causal_matrix)
