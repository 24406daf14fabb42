"""The structural equations, solved node by node in causal order."""

from collections.abc import Callable, Mapping

import numpy as np

from score.simulation import violations
from score.simulation.mechanisms import (
    MECHANISMS,
    Mechanism,
    cheap_gaussian_process,
    gaussian_process,
    linear,
)
from score.simulation.noises import NOISES
from score.simulation.violations import Violations, z_score


def solve(
    A: np.ndarray,
    confounders: np.ndarray,
    sigma2: np.ndarray,
    n: int,
    noise: str,
    mechanism: str,
    rescale: bool,
    broken: Violations,
    rng: Mapping[str, np.random.Generator],
) -> np.ndarray:
    """Samples (n, d) from an upper triangular A (d, d), with noise variances sigma2 (d,).

    ``confounders`` (d, d) is true at [h, j] where the hidden root h is a parent of j. ``rescale``
    standardises each variable before its children see it. ``rng`` has a stream for "noise", for
    "f" and for each violation.

    Where i → k cancels i → j → k, j is additive in i: X_j = u_ij(X_i) + the rest. Then k responds
    to X_j - u_ij(X_i), which is a function of its parents i and j that i does not move.
    """
    d = len(A)
    X = np.empty((n, d), order="F")
    if broken.hidden:
        H = NOISES[noise](rng["hidden"], (n, d))
    warped = rng["post_nonlinear"].random(d) < broken.post_nonlinear
    for_warp = rng["post_nonlinear"].spawn(d)
    linear_nodes = violations.linear_nodes(A, broken.linear_share, rng["linear_share"])
    for_linear = rng["linear_share"].spawn(d)
    cancelled = violations.cancellations(A, broken.unfaithful, rng["unfaithful"])
    inputs: dict[tuple[int, int], np.ndarray] = {}  # k's input from j, if that is not X_j

    for j in range(d):
        parents, children = np.flatnonzero(A[:, j]).tolist(), np.flatnonzero(A[j]).tolist()
        P = X[:, parents]
        for place, i in enumerate(parents):
            P[:, place] = inputs.pop((i, j), X[:, i])
        onward = {k: cancelled[j, k] for k in children if (j, k) in cancelled}
        apart = sorted({i for sources in onward.values() for i in sources})
        silent = [i for parent in parents for i in cancelled.get((parent, j), [])]
        joint = ~np.isin(parents, apart + silent)

        sample_function = MECHANISMS[mechanism]
        f = _with_fixed_randomness(sample_function, rng["f"])
        if j in linear_nodes:
            f(P)  # use up this node's random numbers, so that later nodes' do not change
            sample_function, f = linear, _with_fixed_randomness(linear, for_linear[j])
        # A parent that is left out is held at 0, so that f uses the same random numbers.
        u = {i: f(P * np.equal(parents, i)) for i in apart}
        rest = np.sqrt(sigma2[j]) * NOISES[noise](rng["noise"], n)
        if joint.any():
            if h := broken.heteroscedastic:
                rest *= violations.noise_scale(P[:, joint], h, rng["heteroscedastic"])
            rest += f(P * joint)
        if confounders[:, j].any():
            g = cheap_gaussian_process if sample_function is gaussian_process else sample_function
            rest += violations.confounding(H[:, confounders[:, j]], g, rng["hidden"])

        x = sum(u.values(), rest)
        if warped[j]:
            x = violations.warp(x, for_warp[j])
        if broken.autocorrelation:
            x = violations.autoregressive(x, broken.autocorrelation)
        X[:, j] = z_score(x) if rescale else x
        for k, sources in onward.items():
            remainder = sum((u[i] for i in apart if i not in sources), rest)
            inputs[j, k] = z_score(remainder) if rescale else remainder
    return X


def _with_fixed_randomness(
    sample_function: Mechanism, rng: np.random.Generator
) -> Callable[[np.ndarray], np.ndarray]:
    """A function that uses the same random numbers at every call. ``rng`` advances only once."""
    start = rng.bit_generator.state

    def f(P: np.ndarray) -> np.ndarray:
        rng.bit_generator.state = start
        return sample_function(P, rng)

    return f
