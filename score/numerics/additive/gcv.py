"""Penalised least squares, with smoothing parameters chosen by Newton's method on GCV.

The model has p coefficients in m terms. G (p, p) is the Gram matrix of the centred columns, b (p,)
their product with the centred response, and yy its sum of squares. Coefficient i belongs to
term[i] and has the penalty S_i = exp(rho[term[i]]) · s[i].

Naive twin of the derivatives: finite differences, in tests/numerics/test_additive.py.
"""

import numpy as np

from score.numerics.compiling import compiled, subroutine
from score.numerics.lapack import (
    mirror,
    unchecked_apply,
    unchecked_factorise,
    unchecked_gram,
    unchecked_invert,
)

# Numba recompiles this file only when its text changes, but the compiled code includes lapack.py's.
# A test compares this checksum with lapack.py, so an edit there forces an edit here.
LAPACK_CRC = "39b779ef"

MAX_STEP = 3.0
MAX_ITERATIONS = 100
TOLERANCE = 1e-7
RIDGE = 1e-10  # keeps G + S positive definite when two terms span the same functions


@compiled()
def solve(
    G: np.ndarray, b: np.ndarray, yy: float, n: int, S: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, float, float]:
    """log GCV, (G + S)⁻¹, the coefficients, RSS, and the residual degrees of freedom."""
    V, beta = G.copy(), np.empty(len(b))
    for i in range(len(b)):
        V[i, i] += S[i] + RIDGE
    unchecked_factorise(V)
    unchecked_invert(V)
    unchecked_apply(V, b, beta)
    rss, df = yy, n - 1.0 - len(b)
    for i in range(len(b)):
        rss -= beta[i] * (b[i] + S[i] * beta[i])
        df += V[i, i] * S[i]
    rss = max(rss, 1e-14 * yy)  # an exact fit leaves only rounding
    return np.log(n * rss / df**2), V, beta, rss, df


# With fastmath, freshly compiled code and cached code round identically only if this is inlined.
@compiled(fastmath=True, forceinline=True)
def derivatives(
    V: np.ndarray, beta: np.ndarray, rss: float, df: float, S: np.ndarray, term: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradient (m,) and Hessian (m, m) of log GCV in rho.

    With P = S^½ V S^½, Q = P - P², γ = S^½ β and u = P γ, each is a sum over a term's block.
    """
    p, m = len(beta), term[-1] + 1
    P, PP = np.empty((p, p)), np.empty((p, p))
    root, gamma, u = np.empty(p), np.empty(p), np.empty(p)
    for i in range(p):
        root[i] = np.sqrt(S[i])
        gamma[i] = root[i] * beta[i]
    for i in range(p):
        for j in range(p):
            P[i, j] = root[i] * V[i, j] * root[j]
    unchecked_gram(P, PP)
    mirror(PP)
    unchecked_apply(P, gamma, u)
    d_rss, d_df = np.zeros(m), np.zeros(m)  # first derivatives of log RSS and log df
    rows = np.zeros((m, p))
    for i in range(p):
        k = term[i]
        d_rss[k] += 2 * u[i] * gamma[i] / rss
        d_df[k] += (P[i, i] - PP[i, i]) / df
        g_i, u_i, c = 2 * gamma[i] / rss, 2 * u[i] / rss, 4 / df
        for j in range(p):
            Q = P[i, j] - PP[i, j]
            rows[k, j] += Q * (g_i * gamma[j] + c * P[i, j]) - P[i, j] * (
                u_i * gamma[j] + g_i * u[j]
            )
    gradient, hessian = np.empty(m), np.zeros((m, m))
    for k in range(m):
        gradient[k] = d_rss[k] - 2 * d_df[k]
        for j in range(p):
            hessian[k, term[j]] += rows[k, j]
        for l in range(m):
            hessian[k, l] += 2 * d_df[k] * d_df[l] - d_rss[k] * d_rss[l]
        hessian[k, k] += gradient[k]
    return gradient, hessian


@compiled()
def minimise(
    G: np.ndarray,
    b: np.ndarray,
    yy: float,
    n: int,
    s: np.ndarray,
    term: np.ndarray,
    rho: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, float, float]:
    """From the start ``rho``, give S, (G + S)⁻¹, the coefficients, RSS and the residual df."""
    S = _penalties(rho, s, term)
    value, V, beta, rss, df = solve(G, b, yy, n, S)
    for _ in range(MAX_ITERATIONS):
        gradient, hessian = derivatives(V, beta, rss, df, S, term)
        step = _newton_step(gradient, hessian)
        while True:
            rho_new, fall = np.empty(len(rho)), 0.0
            for k in range(len(rho)):
                rho_new[k] = rho[k] + step[k]
                fall -= gradient[k] * step[k]
                step[k] /= 2  # for the next try
            if not fall > TOLERANCE:
                return S, V, beta, rss, df
            S_new = _penalties(rho_new, s, term)
            trial = solve(G, b, yy, n, S_new)
            if trial[0] < value:
                break
        rho, S = rho_new, S_new
        value, V, beta, rss, df = trial
    return S, V, beta, rss, df


@subroutine()
def _penalties(rho: np.ndarray, s: np.ndarray, term: np.ndarray) -> np.ndarray:
    S = np.empty(len(s))
    for i in range(len(s)):
        if i == 0 or term[i] != term[i - 1]:
            weight = np.exp(rho[term[i]])
        S[i] = weight * s[i]
    return S


@subroutine()
def _newton_step(gradient: np.ndarray, hessian: np.ndarray) -> np.ndarray:
    """GCV is not convex: reflect negative curvature, and bound the step along flat directions."""
    curvature, E = np.linalg.eigh(hessian)
    step = np.zeros(len(E))
    for k in range(len(E)):
        slope = 0.0
        for l in range(len(E)):
            slope += E[l, k] * gradient[l]
        length = slope / max(max(abs(curvature[k]), abs(slope) / MAX_STEP), 1e-12)
        for l in range(len(E)):
            step[l] -= E[l, k] * length
    return step
