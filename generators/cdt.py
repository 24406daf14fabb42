"""The Causal Discovery Toolbox's acyclic graph generator. Needs the cdt extra."""

from typing import Any

import numpy as np
import pandas as pd

from score import Dataset, InputError
from score.core.options import check_choice, check_count, check_positive
from score.plugins.peers import importing
from score.plugins.torch_state import torch_seed

CITATION = (
    "Kalainathan, Goudet and Dutta (2020). Causal Discovery Toolbox: uncovering causal "
    "relationships in Python. JMLR 21(37)."
)
MECHANISMS = ["linear", "polynomial", "sigmoid_add", "gp_add", "gp_mix", "nn"]


def _arguments(
    mechanism: str = "gp_add",
    d: int = 10,
    n: int = 1000,
    noise: str = "gaussian",
    noise_coeff: float = 0.4,
    dag_type: str = "default",
    parents_max: int = 5,
    expected_degree: float = 1,
) -> dict[str, Any]:
    """The options, checked and under cdt's names."""
    if mechanism == "sigmoid_mix":
        raise InputError("cdt 0.6 crashes on its sigmoid_mix mechanism; use sigmoid_add")
    check_choice("mechanism", mechanism, MECHANISMS)
    check_choice("noise", noise, ["gaussian", "uniform"])
    check_choice("dag_type", dag_type, ["default", "erdos"])
    check_count("d", d, least=2)
    check_count("n", n, least=2)
    check_count("parents_max", parents_max)
    check_positive("noise_coeff", noise_coeff)
    check_positive("expected_degree", expected_degree)
    if dag_type == "erdos" and expected_degree > (d - 1) / 2:
        raise InputError(
            f"expected_degree {expected_degree} means more edges than pairs at d = {d}"
        )
    return {
        "causal_mechanism": mechanism,
        "nodes": d,
        "npoints": n,
        "noise": noise,
        "noise_coeff": noise_coeff,
        "dag_type": dag_type,
        "parents_max": parents_max,
        "expected_degree": expected_degree,
    }


OPTIONS = _arguments


def check(**options: Any) -> None:
    _arguments(**options)


def generate(*, seed: int, **options: Any) -> Dataset:
    arguments = _arguments(**options)
    with importing("cdt"):
        from cdt.data import AcyclicGraphGenerator
        from cdt.data.causal_mechanisms import gmm_cause

    def root(n: int) -> np.ndarray:
        # cdt returns the rows grouped by mixture component, which makes its roots dependent.
        return np.random.permutation(gmm_cause(n))

    with torch_seed(seed, "cdt", "float32"):
        generator = AcyclicGraphGenerator(initial_variable_generator=root, **arguments)
        samples, _ = generator.generate()
    # cdt's columns can come in causal order, where a method that does nothing would score well.
    shuffle = np.random.default_rng(seed).permutation(samples.shape[1])
    X = samples.to_numpy(dtype=float)[:, shuffle]
    A = generator.adjacency_matrix[np.ix_(shuffle, shuffle)].astype(np.int8)
    return Dataset(pd.DataFrame(X, columns=[f"x{j}" for j in range(len(A))]), A)
