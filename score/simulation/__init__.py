"""Additive noise models: X_j = f_j(parents of j) + noise_j."""

import numpy as np

from score.core import memory
from score.core.contracts import Dataset
from score.core.options import check_choice, check_count
from score.core.parallel import blas_threads
from score.simulation.mechanisms import MECHANISMS
from score.simulation.random_graphs import parse_graph, random_dag

# Each has mean 0 and variance 1.
NOISES = {
    "gauss": lambda rng, n: rng.standard_normal(n),
    "laplace": lambda rng, n: rng.laplace(0, np.sqrt(0.5), n),
    "gumbel": lambda rng, n: (rng.gumbel(0, 1, n) - np.euler_gamma) * np.sqrt(6) / np.pi,
}


def check_simulation(
    graph: str = "ER1",
    d: int = 10,
    n: int = 1000,
    noise: str = "gauss",
    mechanism: str = "gp",
    variance: str = "uniform",
    standardize: str = "none",
) -> None:
    """Refuse options that ``simulate`` cannot use, without drawing anything."""
    check_count("d", d, least=2)
    check_count("n", n, least=2)
    parse_graph(graph, d)
    check_choice("noise", noise, list(NOISES))
    check_choice("mechanism", mechanism, list(MECHANISMS))
    check_choice("variance", variance, ["uniform", "unit", "roots"])
    check_choice("standardize", standardize, ["none", "after", "during"])
    memory.require(24.0 * n * d + 12.0 * d * d, f"a {n:,} × {d:,} data set", "lower n or d")


def simulate(
    graph: str = "ER1",
    d: int = 10,
    n: int = 1000,
    noise: str = "gauss",
    seed: int = 0,
    *,
    mechanism: str = "gp",
    variance: str = "uniform",
    standardize: str = "none",
) -> Dataset:
    """Draw a random DAG on d variables and n samples from it, with the columns shuffled.

    graph: "ERk" (exactly k·d edges) or "SFk" (scale-free, k parents for each new node).
    noise: "gauss", "laplace" or "gumbel".
    mechanism: "gp", "sine", "mlp" or "linear".
    variance: of the noise. "uniform" is U[0.4, 0.8], "unit" is 1, and "roots" is U[1, 2] at the
        roots and U[0.4, 0.8] elsewhere.
    standardize: "none", "after" (the finished columns) or "during" (each variable before its
        children see it: the iSCM of Ormaniec et al. 2025).
    """
    import pandas as pd

    check_simulation(graph, d, n, noise, mechanism, variance, standardize)
    check_count("seed", seed, least=0)
    # Separate streams: changing the noise or the mechanism leaves the graph as it was.
    for_graph, for_variance, for_noise, for_f, for_shuffle = np.random.default_rng(seed).spawn(5)
    A = random_dag(graph, d, for_graph)
    sigma2 = np.ones(d) if variance == "unit" else for_variance.uniform(0.4, 0.8, d)
    if variance == "roots":
        sigma2 = np.where(A.any(axis=0), sigma2, for_variance.uniform(1, 2, d))

    X = np.empty((n, d), order="F")
    with blas_threads(1):  # threads change the rounding, and so the data
        for j in range(d):
            X[:, j] = np.sqrt(sigma2[j]) * NOISES[noise](for_noise, n)
            if A[:, j].any():
                X[:, j] += MECHANISMS[mechanism](X[:, A[:, j] == 1], for_f)
            if standardize == "during":
                X[:, j] = (X[:, j] - X[:, j].mean()) / X[:, j].std()
    if standardize == "after":
        X = (X - X.mean(axis=0)) / X.std(axis=0)

    # In causal order, any method that breaks ties by position would score perfectly.
    shuffle = for_shuffle.permutation(d)
    samples = pd.DataFrame(X[:, shuffle], columns=[f"x{j}" for j in range(d)])
    return Dataset(samples, A[np.ix_(shuffle, shuffle)].astype(int))
