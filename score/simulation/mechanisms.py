"""Random functions f_j. Each maps the parents' values P (n, m) to f_j(P) (n,)."""

from collections.abc import Callable

import numpy as np
from scipy.linalg import cholesky
from scipy.spatial.distance import cdist

EXACT_ROWS = 3000
FOURIER_FEATURES = 2048
HIDDEN_UNITS = 20

Mechanism = Callable[[np.ndarray, np.random.Generator], np.ndarray]


def gaussian_process(P: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One joint sample over all parents, with kernel exp(-|a - b|² / 2)."""
    n = len(P)
    if n > EXACT_ROWS:
        return fourier_features(P, rng)
    K = np.exp(-cdist(P, P, "sqeuclidean") / 2)
    K[np.diag_indices(n)] += 1e-6  # K is singular to rounding
    return cholesky(K, lower=True, overwrite_a=True) @ rng.standard_normal(n)


def fourier_features(
    P: np.ndarray, rng: np.random.Generator, features: int = FOURIER_FEATURES
) -> np.ndarray:
    """The same process in time linear in n (Rahimi and Recht 2007)."""
    omega = rng.standard_normal((P.shape[1], features))
    phase = rng.uniform(0, 2 * np.pi, features)
    weight = rng.standard_normal(features) * np.sqrt(2 / features)
    chunks = np.array_split(P, -(-len(P) // 64))
    # A single-precision cosine is several times faster, and its error is far below the noise.
    return np.concatenate([np.cos(rows @ omega + phase, dtype="f4") @ weight for rows in chunks])


def cheap_gaussian_process(P: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A rough approximation with few features, for a node that needs many functions."""
    return fourier_features(P, rng, features=64)


def additive_sine(P: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Σ a_i sin(b_i x_i), with |a_i| in [0.5, 2] and b_i in [1, 2]."""
    m = P.shape[1]
    return np.sin(P * rng.uniform(1, 2, m)) @ _weights(m, rng)


def neural_network(P: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """One hidden layer of tanh units with standard normal weights and biases."""
    W = rng.standard_normal((P.shape[1], HIDDEN_UNITS))
    bias, output = rng.standard_normal((2, HIDDEN_UNITS))
    return np.tanh(P @ W + bias) @ output * np.sqrt(2 / HIDDEN_UNITS)


def linear(P: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Σ a_i x_i, with |a_i| in [0.5, 2]."""
    return P @ _weights(P.shape[1], rng)


def _weights(m: int, rng: np.random.Generator) -> np.ndarray:
    return rng.uniform(0.5, 2, m) * rng.choice([-1, 1], m)


MECHANISMS: dict[str, Mechanism] = {
    "gp": gaussian_process,
    "sine": additive_sine,
    "mlp": neural_network,
    "linear": linear,
}
