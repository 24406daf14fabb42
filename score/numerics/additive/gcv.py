"""Penalised least squares, with smoothing parameters chosen by Newton's method on GCV.

The model has p coefficients in m terms. G (p, p) is the Gram matrix of the centred columns, b (p,)
their product with the centred response, and yy its sum of squares. Coefficient i belongs to
term[i] and has the penalty S_i = exp(rho[term[i]]) · s[i].

Naive twin of the derivatives: finite differences, in tests/numerics/test_additive.py.
"""

import numpy as np

from score.numerics.compiling import compiled
from score.numerics.lapack import factorise, invert, square

# Numba recompiles this file only when its text changes, but the compiled code includes lapack.py's.
# A test compares this checksum with lapack.py, so an edit there forces an edit here.
LAPACK_CRC = "fb73d7dc"

MAX_STEP = 3.0
MAX_ITERATIONS = 100
TOLERANCE = 1e-7
RIDGE = 1e-10  # keeps G + S positive definite when two terms span the same functions


@compiled()
def penalised_inverse(G: np.ndarray, S: np.ndarray) -> np.ndarray:
    """(G + diag(S))⁻¹, through its Cholesky factor."""
    A = G.copy()
    for i in range(len(G)):
        A[i, i] += S[i] + RIDGE
    factorise(A)
    invert(A)
    return A


@compiled()
def solve(
    G: np.ndarray, b: np.ndarray, yy: float, n: int, S: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray, float, float]:
    """log GCV, (G + S)⁻¹, the coefficients, RSS, and the residual degrees of freedom."""
    V = penalised_inverse(G, S)
    beta = V @ b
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
    root = np.sqrt(S)
    P, gamma = np.empty((p, p)), root * beta
    for i in range(p):
        for j in range(p):
            P[i, j] = root[i] * V[i, j] * root[j]
    PP, u = square(P), P @ gamma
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
    gradient, hessian = d_rss - 2 * d_df, np.zeros((m, m))
    for k in range(m):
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
    S = np.exp(rho)[term] * s
    value, V, beta, rss, df = solve(G, b, yy, n, S)
    for _ in range(MAX_ITERATIONS):
        gradient, hessian = derivatives(V, beta, rss, df, S, term)
        # GCV is not convex: reflect negative curvature, and bound the step along flat directions.
        curvature, E = np.linalg.eigh(hessian)
        step = np.zeros(len(rho))
        for k in range(len(rho)):
            slope = (E[:, k] * gradient).sum()
            step -= E[:, k] * (slope / max(abs(curvature[k]), abs(slope) / MAX_STEP, 1e-12))
        while -(gradient * step).sum() > TOLERANCE:
            S_new = np.exp(rho + step)[term] * s
            trial = solve(G, b, yy, n, S_new)
            if trial[0] < value:
                rho, S = rho + step, S_new
                value, V, beta, rss, df = trial
                break
            step /= 2
        else:
            break
    return S, V, beta, rss, df
