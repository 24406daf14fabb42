"""GraN-DAG as gCastle implements it, with gCastle's defaults. Needs the gcastle extra.

Options go to ``castle.algorithms.GraNDAG``. It does not prune its graph with additive models.
"""

from typing import Any

import numpy as np

import score
from score.core.options import check_choice
from score.plugins.peers import importing
from score.plugins.torch_state import torch_seed

DISPLAY = "GraN-DAG (gCastle)"
CITATION = (
    "Lachapelle, Brouillard, Deleu and Lacoste-Julien (2020). Gradient-based neural DAG learning. "
    "ICLR. Implementation: Zhang et al. (2021). gCastle: a Python toolbox for causal discovery. "
    "arXiv:2111.15155."
)
PRELOAD = ["castle.algorithms"]
SEEDS_PER_JOB = 1
# Listed here, so that a study can be checked without importing PyTorch.
NAMES = (
    "hidden_num hidden_dim batch_size lr iterations model_name nonlinear optimizer h_threshold "
    "device_type device_ids use_pns pns_thresh num_neighbors normalize precision jac_thresh "
    "lambda_init mu_init omega_lambda omega_mu stop_crit_win edge_clamp_range norm_prod square_prod"
)
CHOICES = {
    "model_name": ["NonLinGaussANM", "NonLinGauss"],
    "nonlinear": ["leaky-relu", "sigmoid"],
    "optimizer": ["rmsprop", "sgd"],
    "norm_prod": ["paths", "none"],
    "device_type": ["cpu", "gpu"],
}


def check(**options: Any) -> None:
    for key, value in options.items():
        check_choice("option", key, NAMES.split())
        if key in CHOICES:
            check_choice(key, value, CHOICES[key])


def fit(X: np.ndarray, *, seed: int, **options: Any) -> score.Estimate:
    with torch_seed(seed, "gcastle", "float64"):
        with importing("gcastle"):
            from castle.algorithms import GraNDAG

        learner = GraNDAG(input_dim=X.shape[1], random_seed=seed, **options)
        learner.learn(X)
        paths = learner.model.get_w_adj().detach().cpu().numpy()  # 0 where an edge was cut
    return score.Estimate(np.asarray(learner.causal_matrix), scores=paths)
