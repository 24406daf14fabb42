"""A symmetric kernel matrix as strips of its upper triangle, which halves the work on it."""

import numpy as np

STRIP = 64


def strip_rows(n: int) -> list[tuple[int, int]]:
    """The rows [s:e] of each strip. The strips [s:e, s:] cover the triangle, and little more."""
    return [(start, min(start + STRIP, n)) for start in range(0, n, STRIP)]


def rbf_strips(U: np.ndarray, log_g: float) -> list[np.ndarray]:
    """The upper triangle of g · exp(-|u_a - u_b|² / 2), as strips of rows [s:e, s:]."""
    half_norms, ones = np.einsum("ak,ak->a", U, U) / 2, np.ones(len(U), U.dtype)
    left = np.column_stack([U, float(log_g) - half_norms, ones])
    right = np.column_stack([U, ones, -half_norms])
    strips = [left[s:e] @ right[s:].T for s, e in strip_rows(len(U))]
    floor = -16 if U.dtype == np.float32 else -60  # products of smaller values are slow denormals
    for strip in strips:
        np.exp(np.clip(strip, floor, float(log_g), out=strip), out=strip)
    return strips


def symmetric_product(strips: list[np.ndarray], B: np.ndarray) -> np.ndarray:
    out = np.zeros_like(B)
    for strip, (s, e) in zip(strips, strip_rows(len(B)), strict=True):
        out[s:e] += strip @ B[s:]
        out[e:] += strip[:, e - s :].T @ B[s:e]
    return out
