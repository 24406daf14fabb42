"""A graph method of the Causal Discovery Toolbox, by class name. Needs the cdt extra.

Other options go to the class, or else to its ``predict``. Where the method returns weights, an
edge is kept if its absolute weight exceeds ``min_weight``: by default 0.5 for SAM, and otherwise 0.
SAMv1 has no default, since its weights have no natural scale and none is 0.
"""

import inspect
import shutil
from typing import Any

import numpy as np

from score import Estimate, InputError
from score.core.errors import unknown
from score.core.options import check_choice, check_count, check_positive
from score.plugins.peers import check_given, check_not_negative, from_weights, importing
from score.plugins.torch_state import torch_seed

DISPLAY = "cdt"
CITATION = (
    "Kalainathan, Goudet and Dutta (2020). Causal Discovery Toolbox: uncovering causal "
    "relationships in Python. JMLR 21(37)."
)
PRELOAD = ["cdt"]
SEEDS_PER_JOB = 1
BNLEARN = ("GS", "IAMB", "Fast_IAMB", "Inter_IAMB", "MMPC")
PERMUTATION_TESTS = [f"{kind}-{test}" for kind in ("mc", "smc") for test in ("cor", "zf", "mi-g")]
BNLEARN_TESTS = ["cor", "zf", "mi-g", "mi-g-sh", *PERMUTATION_TESTS]
R_PACKAGES = {
    "CAM": "CAM",
    "CCDr": "sparsebn",
    "PC": "pcalg, kpcalg or RCIT",
    **dict.fromkeys(("GES", "GIES", "LiNGAM"), "pcalg"),
    **dict.fromkeys(BNLEARN, "bnlearn"),
}
# Each class's options, so that a study can be checked without importing PyTorch.
_TRAINING = "lr nh train_epochs test_epochs batch_size nruns njobs gpus verbose"
DIRECTED = {
    "SAM": f"{_TRAINING} dlr dnh mixed_data lambda1 lambda2 losstype dagloss dagstart linear "
    "dagpenalization dagpenalization_increase functional_complexity hlayers dhlayers sampling_type",
    "SAMv1": f"{_TRAINING} dlr dnh l1",
    "CGNN": f"{_TRAINING} dataloader_workers",
    "CAM": "score cutoff variablesel selmethod pruning prunmethod njobs verbose",
    "PC": "CItest method_indep alpha njobs verbose",
    **dict.fromkeys(("CCDr", "LiNGAM"), "verbose"),
    **dict.fromkeys(("GES", "GIES"), "score verbose"),
    **dict.fromkeys(BNLEARN, "score alpha beta optim verbose"),
}
# HSICLasso is left out: it crashes on current NumPy.
SKELETONS = {
    "Glasso": "alpha max_iter",
    "ARD": "threshold",
    "DecisionTreeRegression": "threshold",
    "LinearSVRL2": "threshold C",
    "FSGNN": f"{_TRAINING} dropout activation_function l1 dataloader_workers threshold "
    "datasetclass device",
}
# cdt accepts these options, and then does not use them.
IGNORED = {"PC": ["method_indep"], "FSGNN": ["lr", "l1"], **dict.fromkeys(BNLEARN, ["optim"])}


def check(*, algorithm: str, min_weight: float | None = None, **options: Any) -> None:
    check_choice("algorithm", algorithm, [*DIRECTED, *SKELETONS])
    check_given(check_not_negative, min_weight=min_weight)
    if algorithm == "SAMv1" and min_weight is None:
        raise InputError("cdt's SAMv1 gives every edge a weight, so it needs a `min_weight`")
    ignored = IGNORED.get(algorithm, [])
    valid = [key for key in (DIRECTED | SKELETONS)[algorithm].split() if key not in ignored]
    for key in options:
        if key in ignored:
            raise InputError(f"cdt's {algorithm} ignores its option {key!r}, so leave it out")
        if key not in valid:
            raise InputError(f"cdt's {algorithm}: {unknown('option', key, ['min_weight', *valid])}")
    if algorithm in (*BNLEARN, "PC") and "alpha" in options:
        check_positive("alpha", options["alpha"], most=1)
    if algorithm in BNLEARN and "score" in options:
        check_choice("score", options["score"], BNLEARN_TESTS)
    if "beta" in options:
        check_count("beta", options["beta"])
        if options.get("score") not in PERMUTATION_TESTS:
            raise InputError("beta counts permutations, so it needs a `score` such as mc-cor")


def fit(
    X: np.ndarray, *, seed: int, algorithm: str, min_weight: float | None = None, **options: Any
) -> Estimate:
    check(algorithm=algorithm, min_weight=min_weight, **options)  # predict swallows a misspelling
    with torch_seed(seed, "cdt", "float32"):
        weights = _weights(X, algorithm, options)
    if np.isnan(weights).any():
        raise InputError(f"cdt's {algorithm} returned NaN weights")
    if algorithm == "LiNGAM":
        weights = weights.T  # cdt passes on pcalg's coefficients, which have effects as rows
    if min_weight is None:
        min_weight = 0.5 if algorithm == "SAM" else 0
    found = from_weights(weights, min_weight)
    unpruned = algorithm == "CAM" and not options.get("pruning")
    return Estimate(
        found.adjacency,
        note="not pruned, as is cdt's default; set `pruning: true` for the paper's CAM" * unpruned,
        scores=None if np.isin(weights, (0, 1)).all() else found.scores,
    )


def _weights(X: np.ndarray, algorithm: str, options: dict[str, Any]) -> np.ndarray:
    with importing("cdt"):
        import cdt
        import networkx as nx
        import pandas as pd

    cdt.SETTINGS.NJOBS = 1  # its worker processes would not be seeded
    family = cdt.causality.graph if algorithm in DIRECTED else cdt.independence.graph
    cls = getattr(family, algorithm)
    for_class = inspect.signature(cls).parameters
    try:
        model = cls(**{key: value for key, value in options.items() if key in for_class})
    except (ImportError, FileNotFoundError) as error:
        if algorithm not in R_PACKAGES:
            raise
        lacking = "" if shutil.which("Rscript") else "R (Rscript is not on the PATH) and "
        raise InputError(
            f"cdt's {algorithm} lacks {lacking}the R package {R_PACKAGES[algorithm]}"
        ) from error
    if algorithm in BNLEARN:
        # These constructors drop their options. cdt pastes the test's name into R without quotes.
        for key, value in options.items():
            setattr(model, key, f'"{value}"' if key == "score" else value)
    # Padded, because SAMv1 labels its answer with the sorted names.
    names = [f"x{j:06d}" for j in range(X.shape[1])]
    rest = {key: value for key, value in options.items() if key not in for_class}
    graph = model.predict(pd.DataFrame(X, columns=names), **rest)
    graph.add_nodes_from(names)
    return nx.to_numpy_array(graph, nodelist=names)
