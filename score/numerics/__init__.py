"""Linear algebra, kernels, Stein estimates and additive models."""
