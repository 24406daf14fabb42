"""Noise distributions. Each samples n values of mean 0 and variance 1."""

import numpy as np

NOISES = {
    "gauss": lambda rng, n: rng.standard_normal(n),
    "laplace": lambda rng, n: rng.laplace(0, np.sqrt(0.5), n),
    "gumbel": lambda rng, n: (rng.gumbel(0, 1, n) - np.euler_gamma) * np.sqrt(6) / np.pi,
    "uniform": lambda rng, n: rng.uniform(-np.sqrt(3), np.sqrt(3), n),
    "exponential": lambda rng, n: rng.standard_exponential(n) - 1,
    "student": lambda rng, n: rng.standard_t(3, n) / np.sqrt(3),
}
