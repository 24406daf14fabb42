"""The evidence for one node's parents, under a Gaussian process.

With standardised columns, y ~ N(0, σ² C), where

    C = I + g · exp(-½ Σ_c w_c (x_c - x_c')²) + Σ_c a_c Φ_c Φ_cᵀ.

The first part is joint, with a length scale for each parent c. The second is additive, on the
spline features Φ_c. σ² is profiled out. theta = log (g, w, a) has a normal prior under which the
parents are alike, and is integrated out by Laplace's method.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from score.numerics import lapack
from score.numerics.additive import AdditiveModels

# For log g, log w and log a: the mean, the sd that a node's parents share, and each one's own.
PRIOR = ((0.0, 3.0, 0.0), (0.0, 1.5, 0.5), (-3.0, 3.0, 1.0))
PROBES = 24
WEIGHTS = np.append(1, np.full(PROBES, -1 / PROBES)).astype(np.float32)
SETTLED = 0.5  # stop when Newton's method promises fewer nats than this
OPTIMISM = 3.0  # far from the optimum, it can gain this many times what it promises
MAX_ITERATIONS = 12
MAX_STEP = 2.0
MAX_THETA = 14.0
SINGLE_PRECISION_SIGNAL = 50.0  # past this ratio to the noise, C is too ill-conditioned for float32
SCREEN_FEATURES = 5
STRIP = 64


@dataclass(frozen=True, eq=False)
class NodeModel:
    """A fitted node. Z diag(WEIGHTS) Zᵀ estimates W = ααᵀ/σ² - C⁻¹, where α = C⁻¹y."""

    node: int
    parents: tuple[int, ...]
    theta: np.ndarray
    evidence: float
    Z: np.ndarray
    ceiling: float = -np.inf  # of a fit given up early: about the most it could have reached


class Evidence:
    """Fits and screens the nodes of X (n, d)."""

    def __init__(self, X: np.ndarray) -> None:
        n, d = X.shape
        self.X = (X - X.mean(axis=0)) / np.maximum(X.std(axis=0), 1e-12)
        splines = AdditiveModels(self.X)
        self.Phi = []
        for c in range(d):
            basis = splines.basis(c, 10)
            self.Phi.append(basis.columns.T * np.sqrt(n / np.maximum(basis.penalty, 1)))
        self.screen_features = np.zeros((d, SCREEN_FEATURES, n), np.float32)
        for c, Phi in enumerate(self.Phi):
            top = Phi[:, :SCREEN_FEATURES].T
            self.screen_features[c, : len(top)] = top / np.sqrt(np.sum(top.var(axis=1) ** 2)) ** 0.5
        self.probes = np.random.default_rng(0).choice([-1.0, 1.0], (n, PROBES))

    def root(self, node: int) -> NodeModel:
        Z = np.column_stack([self.X[:, node], self.probes]).astype(np.float32)
        return NodeModel(node, (), np.zeros(1), 0.0, Z)

    def fit(self, parents: tuple[int, ...], near: NodeModel, bar: float = -np.inf) -> NodeModel:
        """The model of ``near.node`` on ``parents``, by Newton's method from ``near``.

        It is given up once its evidence is plainly going to stay below ``bar``.
        """
        if not parents:
            return self.root(near.node)
        mean, covariance = _prior(len(parents))
        precision = np.linalg.inv(covariance)
        theta = _warm_start(parents, near)
        best, step, promised = -np.inf, np.zeros_like(theta), 0.0
        for _ in range(MAX_ITERATIONS):
            trial = np.minimum(theta + step, MAX_THETA)
            value, gradient, information, Z = self.likelihood(near.node, parents, trial)
            pull = precision @ (trial - mean)
            value -= pull @ (trial - mean) / 2
            if value < best:
                step, promised = step / 3, promised / 3
            else:
                theta, best, kept = trial, value, Z
                occam = np.linalg.slogdet(np.eye(len(theta)) + covariance @ information)[1] / 2
                step = np.linalg.solve(information + precision, gradient - pull)
                promised = step @ (gradient - pull) / 2
                step *= MAX_STEP / max(MAX_STEP, np.abs(step).max())
            if promised < SETTLED:
                break
            if (ceiling := best - occam + OPTIMISM * promised) < bar:
                return NodeModel(near.node, parents, theta, best - occam, kept, ceiling)
        return NodeModel(near.node, parents, theta, best + min(promised, SETTLED) - occam, kept)

    def likelihood(
        self, node: int, parents: tuple[int, ...], theta: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        """The log marginal likelihood over that of a root; its gradient and information; Z.

        The value is exact. The gradient is ½ Σ W ∘ ∂C, with C⁻¹ estimated from the probes, which
        saves an inverse. The information is the average one of Gilmour et al. 1995.
        """
        n, k = len(self.X), len(parents)
        g, w, a = np.split(np.exp(theta), [1, k + 1])
        dtype = np.float32 if g[0] + 2 * a.sum() < SINGLE_PRECISION_SIGNAL else np.float64
        y, U = self.X[:, node].astype(dtype), (self.X[:, parents] * np.sqrt(w)).astype(dtype)
        features = [
            (np.sqrt(a_c) * self.Phi[c]).astype(dtype) for a_c, c in zip(a, parents, strict=True)
        ]
        Phi = np.hstack(features)
        strips = _rbf_strips(U, theta[0])
        C = np.empty((n, n), dtype)
        for K, (s, e) in zip(strips, _blocks(n), strict=True):
            np.add(K, Phi[s:e] @ Phi[s:].T, out=C[s:e, s:])
        C[np.diag_indices(n)] += 1
        lapack.factorise(C)
        white = lapack.half_solve(C, y)
        sigma2 = float(white @ white) / n
        white /= np.sqrt(sigma2)
        Z = lapack.half_solve(C, np.column_stack([white, self.probes]), transposed=True)
        alpha = Z[:, :1]

        # Σ_b K_ab α_b (u_a - u_b)² and Σ_ab W_ab K_ab (u_a - u_b)², with the squares expanded.
        ones_U = np.column_stack([np.ones(n, dtype), U])
        moments = _symmetric_product(strips, alpha * np.hstack([ones_U, U**2]))
        K_alpha, KU, KU2 = np.split(moments, [1, k + 1], axis=1)
        for K, (s, e) in zip(strips, _blocks(n), strict=True):
            K *= (Z[s:e] * WEIGHTS) @ Z[s:].T
        WK = _symmetric_product(strips, ones_U)
        projections = [F.T @ Z for F in features]
        gradient = np.concatenate(
            [
                [WK[:, 0].sum()],
                (U * WK[:, 1:] - U**2 * WK[:, :1]).sum(axis=0),
                [(p**2).sum(axis=0) @ WEIGHTS for p in projections],
            ]
        )
        dC_alpha = np.column_stack(
            [K_alpha, U * KU - (U**2 * K_alpha + KU2) / 2]
            + [F @ p[:, 0] for F, p in zip(features, projections, strict=True)]
        )
        V = lapack.half_solve(C, dC_alpha).astype(float)
        V -= np.outer(white, white @ V) / n  # σ² takes up this direction
        value = -n * np.log(sigma2) / 2 - np.log(C.diagonal(), dtype=float).sum()
        return value, gradient / 2, V.T @ V / 2, Z.astype(np.float32)

    def screen(self, model: NodeModel, candidates: np.ndarray) -> np.ndarray:
        """A z-score for each candidate parent, from the fitted model alone.

        It is the larger of two score tests: for a part of C that is the joint kernel times a
        kernel on the candidate, and for one on the candidate alone.
        """
        n, k = len(self.X), len(model.parents)
        Z = model.Z
        F = self.screen_features[candidates].reshape(-1, n).T
        U = self.X[:, model.parents] * np.exp(model.theta[1 : k + 1] / 2)
        joint, norm = np.zeros(F.shape[1]), 0.0
        for K, (s, e) in zip(_rbf_strips(U.astype("f4"), 0.0), _blocks(n), strict=True):
            K *= (Z[s:e] * WEIGHTS) @ Z[s:].T
            K[:, : e - s] = np.triu(K[:, : e - s], 1)
            joint += np.einsum("af,af->f", F[s:e], K @ F[s:])
            norm += float(np.vdot(K, K))
        additive = (F.T @ Z) ** 2 @ WEIGHTS / (np.sqrt(2) * (Z[:, 0] @ Z[:, 0]))
        z = np.stack([joint / np.sqrt(norm), additive])
        return z.reshape(2, len(candidates), -1).sum(axis=2).max(axis=0)


def _prior(k: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of theta for k parents."""
    parts = list(zip(PRIOR, (1, k, k), strict=True))
    mean = np.concatenate([np.full(size, centre) for (centre, _, _), size in parts])
    return mean, block_diag(
        *(shared**2 + own**2 * np.eye(size) for (_, shared, own), size in parts)
    )


def _warm_start(parents: tuple[int, ...], near: NodeModel) -> np.ndarray:
    """Keep what ``near`` has found, and start a new parent at the mean of the others."""
    if not near.parents:
        return _prior(len(parents))[0]
    known = near.theta[1:].reshape(2, -1)
    columns = dict(zip(near.parents, known.T, strict=True))
    start = np.column_stack([columns.get(c, known.mean(axis=1)) for c in parents])
    return np.append(near.theta[0], start)


def _blocks(n: int) -> list[tuple[int, int]]:
    """The rows [s:e] of each strip. The strips [s:e, s:] cover the triangle, and little more."""
    return [(start, min(start + STRIP, n)) for start in range(0, n, STRIP)]


def _rbf_strips(U: np.ndarray, log_g: float) -> list[np.ndarray]:
    """The upper triangle of g · exp(-|u_a - u_b|² / 2), as strips of rows [s:e, s:]."""
    half_norms, ones = np.einsum("ak,ak->a", U, U) / 2, np.ones(len(U), U.dtype)
    left = np.column_stack([U, float(log_g) - half_norms, ones])
    right = np.column_stack([U, ones, -half_norms])
    strips = [left[s:e] @ right[s:].T for s, e in _blocks(len(U))]
    floor = -16 if U.dtype == np.float32 else -60  # products of smaller values are slow denormals
    for strip in strips:
        np.exp(np.clip(strip, floor, float(log_g), out=strip), out=strip)
    return strips


def _symmetric_product(strips: list[np.ndarray], B: np.ndarray) -> np.ndarray:
    out = np.zeros_like(B)
    for strip, (s, e) in zip(strips, _blocks(len(B)), strict=True):
        out[s:e] += strip @ B[s:]
        out[e:] += strip[:, e - s :].T @ B[s:e]
    return out
