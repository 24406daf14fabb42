"""Sums over all pairs of rows of the kernel K_ab = g · exp(-|u_a - u_b|² / 2).

U (k, n) holds the coordinates, and sets the precision. Only pairs a ≤ b are visited, in strips of
rows that stay in the cache.

Naive twins: the dense formulas in tests/estimators/test_score_gp.py.
"""

from collections.abc import Iterator
from math import factorial

import numpy as np

from score.numerics.compiling import compiled, subroutine

STRIP = 64
SERIES = np.array([1 / factorial(k) for k in range(13, -1, -1)])
_ABOVE = 1 - np.tri(STRIP, dtype=np.float32)
_FAST = {"fastmath": {"contract", "reassoc", "nsz", "nnan"}, "error_model": "numpy"}


# With fastmath, freshly compiled code and cached code round identically only if this is inlined.
@subroutine(forceinline=True, **_FAST)
def _kernel_row(U: np.ndarray, log_g: float, a: int, first: int, K: np.ndarray) -> None:
    """Write the kernel's row a, from column ``first`` on, to K (n - first,).

    The library's exp would not be vectorised, so this sums its series, to the precision of U.
    """
    real = U.dtype.type
    single = real(1 + 1e-10) == 1
    for b in range(len(K)):
        K[b] = log_g
    for c in range(len(U)):
        u, own = U[c, first:], U[c, a]
        for b in range(len(K)):
            K[b] -= real(0.5) * (u[b] - own) * (u[b] - own)
    least = real(-16 if single else -60)  # smaller powers multiply to slow denormals
    for b in range(len(K)):
        power = K[b] if K[b] > least else least
        k = np.rint(power * real(1 / np.log(2)))
        r, exp_r = power - k * real(np.log(2)), real(0)
        for term in range(7 if single else 0, len(SERIES)):
            exp_r = exp_r * r + real(SERIES[term])
        K[b] = exp_r * np.int32((np.int32(k) + 127) << 23).view(np.float32)  # times 2^k


@compiled(**_FAST)
def _kernel_strip(U: np.ndarray, log_g: float, s: int, K: np.ndarray) -> None:
    for a in range(len(K)):
        _kernel_row(U, log_g, s + a, s, K[a])


def _strips(U: np.ndarray, log_g: float) -> Iterator[tuple[slice, slice, np.ndarray]]:
    """Some rows, the columns from the first of those on, and that block of K, which is reused."""
    n = U.shape[1]
    room = np.empty(STRIP * n, U.dtype)
    for s in range(0, n, STRIP):
        K = room[: min(STRIP, n - s) * (n - s)].reshape(-1, n - s)
        _kernel_strip(U, log_g, s, K)
        yield slice(s, s + STRIP), slice(s, n), K


def covariance(U: np.ndarray, log_g: float, Phi: np.ndarray) -> np.ndarray:
    """The upper triangle of I + K + Φ Φᵀ, for Φ (n, p)."""
    C = np.empty((len(Phi), len(Phi)), U.dtype)
    room = np.empty(len(Phi), U.dtype)
    for s in range(0, len(Phi), STRIP):
        _covariance_strip(U, log_g, s, Phi[s : s + STRIP] @ Phi[s:].T, room, C)
    return C


@compiled(**_FAST)
def _covariance_strip(
    U: np.ndarray, log_g: float, s: int, additive: np.ndarray, room: np.ndarray, C: np.ndarray
) -> None:
    for a in range(s, s + len(additive)):
        K, row, rest = room[: len(C) - a], C[a, a:], additive[a - s, a - s :]
        _kernel_row(U, log_g, a, a, K)
        for b in range(len(K)):
            row[b] = K[b] + rest[b]
        row[0] += 1


def pivoted_factor(U: np.ndarray, log_g: float, tolerance: float, most: int) -> np.ndarray:
    """B (r, n) such that K - BᵀB has a trace under ``tolerance``; or r = ``most`` rows if none."""
    B, left = np.empty((most, U.shape[1]), U.dtype), np.full(U.shape[1], np.exp(log_g), U.dtype)
    return B[: _pivoted_rows(U, log_g, tolerance, B, left)]


@compiled(**_FAST)
def _pivoted_rows(
    U: np.ndarray, log_g: float, tolerance: float, B: np.ndarray, left: np.ndarray
) -> int:
    """Fill rows of B, and give their number. ``left`` (n,) follows the diagonal of K - BᵀB."""
    for r in range(len(B)):
        total, a, top = 0.0, 0, left[0]
        for b in range(len(left)):
            total += abs(left[b])
            if left[b] > top:
                a, top = b, left[b]
        if total < tolerance:
            return r
        row, scale = B[r], U.dtype.type(1 / np.sqrt(top))
        _kernel_row(U, log_g, a, 0, row)
        for m in range(0, r, 2):  # Two rows at a time, which halves the writing.
            mate = m + 1 if m + 1 < r else m
            one, other = B[m], B[mate]
            of_one, of_other = one[a], other[a] if mate > m else U.dtype.type(0)
            for b in range(len(row)):
                row[b] -= of_one * one[b] + of_other * other[b]
        for b in range(len(row)):
            row[b] *= scale
            left[b] -= row[b] * row[b]
    return len(B)


def slopes(
    U: np.ndarray, log_g: float, Y: np.ndarray, Z: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Σ W ∘ ∂K (1 + k,) and ∂K α (1 + k, n), in log g and in the log of each coordinate's weight.

    W = Y Zᵀ for Y and Z (n, q), and the first column of Z is α.
    """
    (k, n), alpha = U.shape, Z[:, 0].copy()
    traces, products = np.zeros(1 + k), np.zeros((1 + k, n), U.dtype)
    for rows, columns, K in _strips(U, log_g):
        _add_slopes(U, rows.start, K, Y[rows] @ Z[columns].T, alpha, traces, products)
    return traces, products


@compiled(**_FAST)
def _add_slopes(
    U: np.ndarray,
    s: int,
    K: np.ndarray,
    W: np.ndarray,
    alpha: np.ndarray,
    traces: np.ndarray,
    products: np.ndarray,
) -> None:
    """Add the share of the strips K and W, which start at row and column s."""
    real = U.dtype.type
    for a in range(len(K)):
        row, w, others = K[a, a:], W[a, a:], alpha[s + a :]
        row[0] /= 2  # each pair is counted both ways below
        for c in range(len(traces)):
            u, product, own = U[c - 1 if c else 0, s + a :], products[c, s + a :], others[0]
            trace, along, u_a = real(0), real(0), u[0]
            for b in range(len(row)):
                dK = row[b] * (real(-0.5) * (u[b] - u_a) * (u[b] - u_a) if c else real(1))
                trace += w[b] * dK
                along += others[b] * dK
                product[b] += own * dK
            product[0] += along
            traces[c] += 2 * trace


def alignments(
    U: np.ndarray, Y: np.ndarray, Z: np.ndarray, F: np.ndarray
) -> tuple[np.ndarray, float]:
    """Over a < b: Σ M_ab f_a f_b for each column of F (n, p), and ‖M‖. M = W ∘ K, as above."""
    sums, squares = np.zeros(F.shape[1]), 0.0
    for rows, columns, M in _strips(U, 0.0):
        M *= Y[rows] @ Z[columns].T
        M[:, : len(M)] *= _ABOVE[: len(M), : len(M)]
        squares += float(np.vdot(M, M))
        sums += np.einsum("af,af->f", F[rows], M @ F[columns])
    return sums, np.sqrt(squares)
