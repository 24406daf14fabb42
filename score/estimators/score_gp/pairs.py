"""Sums over all pairs of rows of the kernel K_ab = g · exp(-|u_a - u_b|² / 2), which is not stored.

U (k, n) holds the coordinates, and sets the precision. Only pairs a ≤ b are visited, in strips of
rows that stay in the cache.

Naive twins: the dense formulas in tests/estimators/test_score_gp.py.
"""

from math import factorial

import numpy as np

from score.numerics.compiling import compiled

STRIP = 64
SERIES = np.array([1 / factorial(k) for k in range(13, -1, -1)])
_fast = compiled(fastmath={"contract", "reassoc", "nsz", "nnan"}, error_model="numpy")


@_fast
def _exponentiate(x: np.ndarray) -> None:
    """x ← exp(x), to the precision of its type. The library's exp would not be vectorised."""
    real = x.dtype.type
    single = isinstance(real(0), np.float32)
    for b in range(len(x)):
        power = max(x[b], real(-16 if single else -60))  # smaller ones multiply to slow denormals
        k = np.rint(power * real(1 / np.log(2)))
        r, exp_r = power - k * real(np.log(2)), real(0)
        for term in range(7 if single else 0, len(SERIES)):
            exp_r = exp_r * r + real(SERIES[term])
        x[b] = exp_r * np.int32((np.int32(k) + 127) << 23).view(np.float32)  # times 2^k


@_fast
def _kernel_row(U: np.ndarray, log_g: float, a: int, first: int, room: np.ndarray) -> np.ndarray:
    """K[a, first:], written to the start of ``room``."""
    real, K = U.dtype.type, room[: U.shape[1] - first]
    K[:] = log_g
    for c in range(len(U)):
        u, own = U[c, first:], U[c, a]
        for b in range(len(K)):
            K[b] -= real(0.5) * (u[b] - own) * (u[b] - own)
    _exponentiate(K)
    return K


@_fast
def covariance(U: np.ndarray, log_g: float, Phi: np.ndarray) -> np.ndarray:
    """The upper triangle of I + K + Φ Φᵀ, for Φ (n, p)."""
    n = len(Phi)
    C, room = np.empty((n, n), U.dtype), np.empty(n, U.dtype)
    for s in range(0, n, STRIP):
        additive = Phi[s : s + STRIP] @ Phi[s:].T
        for a in range(s, s + len(additive)):
            K, row, rest = _kernel_row(U, log_g, a, a, room), C[a, a:], additive[a - s, a - s :]
            for b in range(len(K)):
                row[b] = K[b] + rest[b]
            row[0] += 1
    return C


@_fast
def pivoted_factor(U: np.ndarray, log_g: float, tolerance: float, most: int) -> np.ndarray:
    """B (r, n) such that K - BᵀB has a trace under ``tolerance``; or r = ``most`` rows if none."""
    n = U.shape[1]
    B, left = np.empty((most, n), U.dtype), np.full(n, np.exp(log_g), U.dtype)
    weights, known = np.empty(most, U.dtype), np.zeros(n, U.dtype)
    for r in range(most):
        total, a, top = 0.0, 0, left[0]
        for b in range(n):
            total += abs(left[b])
            if left[b] > top:
                a, top = b, left[b]
        if total < tolerance:
            return B[:r]
        row, scale = _kernel_row(U, log_g, a, 0, B[r]), U.dtype.type(1 / np.sqrt(left[a]))
        for m in range(r):
            weights[m] = B[m, a]
        if r:
            known = weights[:r] @ B[:r]
        for b in range(n):
            row[b] = (row[b] - known[b]) * scale
            left[b] -= row[b] * row[b]
    return B


@_fast
def slopes(
    U: np.ndarray, log_g: float, Y: np.ndarray, Z: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Σ W ∘ ∂K (1 + k,) and ∂K α (1 + k, n), in log g and in the log of each coordinate's weight.

    W = Y Zᵀ for Y and Z (n, q), and the first column of Z is α.
    """
    (k, n), real, alpha = U.shape, U.dtype.type, Z[:, 0].copy()
    traces, products, room = np.zeros(1 + k), np.zeros((1 + k, n), U.dtype), np.empty(n, U.dtype)
    for s in range(0, n, STRIP):
        W = Y[s : s + STRIP] @ Z[s:].T
        for a in range(s, s + len(W)):
            K, w, others = _kernel_row(U, log_g, a, a, room), W[a - s, a - s :], alpha[a:]
            K[0] /= 2  # each pair is counted both ways below
            for c in range(1 + k):
                u, product, own = U[max(c - 1, 0), a:], products[c, a:], others[0]
                trace, along, u_a = real(0), real(0), u[0]
                for b in range(len(K)):
                    dK = K[b] * (real(-0.5) * (u[b] - u_a) * (u[b] - u_a) if c else real(1))
                    trace += w[b] * dK
                    along += others[b] * dK
                    product[b] += own * dK
                product[0] += along
                traces[c] += 2 * trace
    return traces, products


@_fast
def alignments(
    U: np.ndarray, Y: np.ndarray, Z: np.ndarray, F: np.ndarray
) -> tuple[np.ndarray, float]:
    """Over a < b: Σ M_ab f_a f_b for each column of F (n, p), and ‖M‖. M = W ∘ K, as above."""
    n, p = F.shape
    sums, norm, room = np.zeros(p), 0.0, np.empty(n, U.dtype)
    for s in range(0, n, STRIP):
        M = Y[s : s + STRIP] @ Z[s:].T
        for a in range(len(M)):
            K, row, squares = _kernel_row(U, 0.0, s + a, s, room), M[a], U.dtype.type(0)
            K[: a + 1] = 0
            for b in range(len(K)):
                row[b] *= K[b]
                squares += row[b] * row[b]
            norm += squares
        MF = M @ F[s:]
        for a in range(len(M)):
            for f in range(p):
                sums[f] += F[s + a, f] * MF[a, f]
    return sums, np.sqrt(norm)


def dependence(X: np.ndarray, y: np.ndarray, w: np.ndarray) -> tuple[float, np.ndarray]:
    """z = Σ_{a≠b} y_a y_b K_ab / ‖K‖ for u = √w x, and its gradient (c,) in w. X is (n, c).

    By chance, z is about N(0, 1). There are many coordinates, so squares are expanded to products.
    """
    U = X.compress(w > 0, axis=1) * np.sqrt(w[w > 0], dtype=X.dtype)
    T, Q, gradient = _dependence(X, y, U, np.einsum("ak,ak->a", U, U) / 2)
    return T / np.sqrt(Q), gradient / np.sqrt(Q)


@_fast
def _dependence(
    X: np.ndarray, y: np.ndarray, U: np.ndarray, half_norms: np.ndarray
) -> tuple[float, float, np.ndarray]:
    (n, c), real, T, Q = X.shape, X.dtype.type, 0.0, 0.0
    strips = [U[s : s + STRIP] @ U[s:].T for s in range(0, n, STRIP)]
    for s in range(0, n, STRIP):
        for a, K in enumerate(strips[s // STRIP]):
            norms, others, t, q = half_norms[s:], y[s:], real(0), real(0)
            own = norms[a]
            for b in range(len(K)):
                K[b] = min(K[b] - own - norms[b], real(0))
            _exponentiate(K)
            K[: a + 1] = 0
            for b in range(len(K)):
                t += K[b] * others[b]
                q += K[b] * K[b]
            T, Q = T + t * others[a], Q + q
    # The gradient is -½ Σ_{a<b} G_ab (x_a - x_b)² / √Q, where G = K ∘ (y yᵀ - K T / Q).
    ratio, margins, gradient = real(T / Q), np.zeros(n, X.dtype), np.zeros(c)
    for s in range(0, n, STRIP):
        G, others, columns = strips[s // STRIP], y[s:], margins[s:]
        for a, row in enumerate(G):
            own, total = others[a], real(0)
            for b in range(len(row)):
                row[b] *= own * others[b] - ratio * row[b]
                total += row[b]
                columns[b] += row[b]
            columns[a] += total
        GX = G @ X[s:]
        for a in range(len(G)):
            for f in range(c):
                gradient[f] += X[s + a, f] * (GX[a, f] - X[s + a, f] * columns[a] * real(0.5))
    return T, Q, gradient


@_fast
def pair_factors(X: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """(m, c): exp(-(x_a - x_b)² / 2), but at least e⁻⁸, for X (n, c) and the pairs a, b (m,)."""
    factors, real = np.empty((len(a), X.shape[1]), X.dtype), X.dtype.type
    for m in range(len(a)):
        row, one, other = factors[m], X[a[m]], X[b[m]]
        for c in range(len(row)):
            row[c] = max(real(-0.5) * (one[c] - other[c]) * (one[c] - other[c]), real(-8))
    _exponentiate(factors.reshape(-1))
    return factors
