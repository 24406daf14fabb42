"""Additive noise models: X_j = f_j(parents of j) + noise_j."""

from typing import Any

import numpy as np

from score.core import memory
from score.core.contracts import Dataset
from score.core.options import check_choice, check_count
from score.core.parallel import blas_threads
from score.simulation import violations
from score.simulation.equations import solve
from score.simulation.mechanisms import MECHANISMS
from score.simulation.noises import NOISES
from score.simulation.random_graphs import parse_graph, random_dag
from score.simulation.violations import Violations

# Each purpose has its own random stream, so changing one option leaves the others' numbers alone.
# A stream's numbers depend on its position in this list, so add new ones at the end.
_STREAMS = ["graph", "variance", "noise", "f", "shuffle", *violations.NAMES]


def check_simulation(
    graph: str = "ER1",
    d: int = 10,
    n: int = 1000,
    noise: str = "gauss",
    mechanism: str = "gp",
    variance: str = "uniform",
    standardize: str = "none",
    **broken: Any,
) -> None:
    """Refuse options that ``simulate`` cannot use, without sampling anything.

    Parameters
    ----------
    graph, d, n, noise, mechanism, variance, standardize
        The options of `simulate` with these names.
    **broken
        Its options that break an assumption, from ``hidden`` to ``levels``.

    Raises
    ------
    InputError
        If a value is not valid, or the data would not fit in memory.
    """
    check_count("d", d, least=2)
    check_count("n", n, least=2)
    parse_graph(graph, d)
    check_choice("noise", noise, list(NOISES))
    check_choice("mechanism", mechanism, list(MECHANISMS))
    check_choice("variance", variance, ["uniform", "unit", "roots"])
    check_choice("standardize", standardize, ["none", "after", "during"])
    copies = 5 if Violations(**broken) != Violations() else 3
    memory.require(8.0 * copies * n * d + 12.0 * d * d, f"a {n:,} × {d:,} data set", "lower n or d")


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
    hidden: float = 0,
    measurement_error: float = 0,
    heteroscedastic: float = 0,
    post_nonlinear: float = 0,
    unfaithful: float = 0,
    autocorrelation: float = 0,
    linear_share: float = 0,
    levels: int = 0,
) -> Dataset:
    """Sample a random DAG, and data from an additive noise model on it.

    The defaults follow the protocol of [1]_. The options from ``hidden`` on each break one
    assumption, after [2]_, and are off at 0. Each has a random stream of its own, so the graph,
    the noise and the functions' random numbers stay those of the clean data with that seed.

    Parameters
    ----------
    graph : str, default "ER1"
        "ERk" has exactly k·d edges. "SFk" is scale-free, with k parents for each new node.
    d : int, default 10
        The number of variables.
    n : int, default 1000
        The number of rows.
    noise : {"gauss", "laplace", "gumbel", "uniform", "exponential", "student"}, default "gauss"
        Centred, and scaled to the node's variance. "student" has 3 degrees of freedom.
    seed : int, default 0
        The same seed gives the same data, whatever the number of threads.
    mechanism : {"gp", "sine", "mlp", "linear"}, default "gp"
        A Gaussian process over all parents, a sum of sines, a small network, or a weighted sum.
    variance : {"uniform", "unit", "roots"}, default "uniform"
        Of each node's noise: U[0.4, 0.8]; 1; or U[1, 2] at the roots and U[0.4, 0.8] elsewhere.
    standardize : {"none", "after", "during"}, default "none"
        Standardise the finished columns, or each variable before its children see it (the iSCM of
        Ormaniec et al. 2025).
    hidden : float, default 0
        The probability that a pair of variables shares one of d hidden roots as a parent.
    measurement_error : float, default 0
        Afterwards, add Gaussian noise with this multiple of each column's variance.
    heteroscedastic : float, default 0
        h, up to 10: multiply a node's noise by exp(h·g(parents)), for a random smooth g in (-2, 2).
    post_nonlinear : float, default 0
        The probability that a node passes through a random increasing function.
    unfaithful : float, default 0
        The probability that i → k cancels the path i → j → k, in each such triangle that does not
        clash with one already chosen.
    autocorrelation : float, default 0
        Below 1: each variable adds this multiple of its own previous row.
    linear_share : float, default 0
        The share of the nodes with parents whose mechanism is linear.
    levels : int, default 0
        From 2: afterwards, round each column to this many equally spaced values.

    Returns
    -------
    Dataset
        The samples, in shuffled columns named x0, x1, …, and the DAG among those columns. No
        option that breaks an assumption changes the DAG. ``confounded`` marks every pair that
        shares a hidden root, whether or not an edge joins it too, and is all 0 without ``hidden``.

    Raises
    ------
    InputError
        If a value is not valid, or the data would not fit in memory.

    References
    ----------
    .. [1] Rolland et al. (2022). Score matching enables causal discovery of nonlinear additive
       noise models. ICML.
    .. [2] Montagna et al. (2023). Assumption violations in causal discovery and the robustness of
       score matching.

    Examples
    --------
    >>> import score
    >>> clean = score.simulate("ER2", d=8, n=200, seed=1)
    >>> coarse = score.simulate("ER2", d=8, n=200, seed=1, levels=5)
    >>> int(coarse.samples.nunique().max()), bool((coarse.adjacency == clean.adjacency).all())
    (5, True)
    """
    import pandas as pd

    broken = Violations(
        hidden,
        measurement_error,
        heteroscedastic,
        post_nonlinear,
        unfaithful,
        autocorrelation,
        linear_share,
        levels,
    )
    check_simulation(graph, d, n, noise, mechanism, variance, standardize, **vars(broken))
    check_count("seed", seed, least=0)
    rng = dict(zip(_STREAMS, np.random.default_rng(seed).spawn(len(_STREAMS)), strict=True))
    A = random_dag(graph, d, rng["graph"])
    sigma2 = np.ones(d) if variance == "unit" else rng["variance"].uniform(0.4, 0.8, d)
    if variance == "roots":
        sigma2 = np.where(A.any(axis=0), sigma2, rng["variance"].uniform(1, 2, d))
    confounders = violations.hidden_parents(d, hidden, rng["hidden"])

    with blas_threads(1):  # threads change the rounding, and so the data
        X = solve(A, confounders, sigma2, n, noise, mechanism, standardize == "during", broken, rng)
    if measurement_error:
        X = violations.add_measurement_error(X, measurement_error, rng["measurement_error"])
    if levels:
        X = violations.discretize(X, levels)
    if standardize == "after":
        X = violations.z_score(X)

    # Shuffle the columns. In causal order, a method that breaks ties by position would be perfect.
    shuffle = rng["shuffle"].permutation(d)
    samples = pd.DataFrame(X[:, shuffle], columns=[f"x{j}" for j in range(d)])
    pairs = violations.confounded_pairs(confounders[:, shuffle])
    return Dataset(samples, A[np.ix_(shuffle, shuffle)].astype(int), confounded=pairs)
