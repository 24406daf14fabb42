"""A graph method of the Causal Discovery Toolbox, by class name. Needs the cdt extra.

Other options go to the class, or else to its ``predict``. Where the method returns weights, an
edge is kept if its absolute weight exceeds ``min_weight``: by default 0.5 for SAM, and otherwise 0.
"""

import inspect
import shutil
from collections.abc import Callable
from typing import Any

import numpy as np

from score import InputError
from score.core.errors import unknown
from score.core.options import check_choice
from score.plugins.peers import global_seed, importing

DISPLAY = "cdt"
CITATION = (
    "Kalainathan, Goudet and Dutta (2020). Causal Discovery Toolbox: uncovering causal "
    "relationships in Python. JMLR 21(37)."
)
R_PACKAGES = {
    "CAM": "CAM",
    "CCDr": "sparsebn",
    "PC": "pcalg, kpcalg or RCIT",
    **dict.fromkeys(("GES", "GIES", "LiNGAM"), "pcalg"),
    **dict.fromkeys(("GS", "IAMB", "Fast_IAMB", "Inter_IAMB", "MMPC"), "bnlearn"),
}
DIRECTED = ["SAM", "SAMv1", "CGNN", *R_PACKAGES]
# HSICLasso is left out: it crashes on current NumPy.
SKELETONS = ["Glasso", "ARD", "DecisionTreeRegression", "LinearSVRL2", "FSGNN"]


def check(*, algorithm: str, min_weight: float | None = None, **options: Any) -> None:
    check_choice("algorithm", algorithm, DIRECTED + SKELETONS)
    if min_weight is not None and not (isinstance(min_weight, int | float) and min_weight >= 0):
        raise InputError(f"min_weight must be a number of at least 0, not {min_weight!r}")


def fit(
    X: np.ndarray, *, seed: int, algorithm: str, min_weight: float | None = None, **options: Any
) -> np.ndarray:
    check(algorithm=algorithm, min_weight=min_weight)
    with importing("cdt"):
        import cdt
        import networkx as nx
        import pandas as pd
        import torch

    cdt.SETTINGS.NJOBS = 1  # its worker processes would not be seeded
    family = cdt.causality.graph if algorithm in DIRECTED else cdt.independence.graph
    cls = getattr(family, algorithm)
    for_class, for_predict = _keywords(cls), _keywords(cls.predict)
    for_predict += _keywords(cls.predict_features) if hasattr(cls, "predict_features") else []
    for key in options:  # predict would swallow a misspelt one
        if key not in for_class + for_predict:
            raise InputError(
                f"cdt's {algorithm}: {unknown('option', key, for_class + for_predict)}"
            )
    # Padded, because SAMv1 labels its answer with the sorted names.
    names = [f"x{j:06d}" for j in range(X.shape[1])]
    with global_seed(seed), torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        try:
            model = cls(**{key: options.pop(key) for key in for_class if key in options})
        except (ImportError, FileNotFoundError) as error:
            if algorithm not in R_PACKAGES:
                raise
            lacking = "" if shutil.which("Rscript") else "R (Rscript is not on the PATH) and "
            raise InputError(
                f"cdt's {algorithm} lacks {lacking}the R package {R_PACKAGES[algorithm]}"
            ) from error
        graph = model.predict(pd.DataFrame(X, columns=names), **options)
    graph.add_nodes_from(names)
    weights = nx.to_numpy_array(graph, nodelist=names)
    if np.isnan(weights).any():
        raise InputError(f"cdt's {algorithm} returned NaN weights")
    if min_weight is None:
        min_weight = 0.5 if algorithm == "SAM" else 0
    return (abs(weights) > min_weight) & ~np.eye(len(names), dtype=bool)


def _keywords(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    internal = ("graph", "idx", "return_list_results")
    return [p.name for p in parameters if p.default is not p.empty and p.name not in internal]
