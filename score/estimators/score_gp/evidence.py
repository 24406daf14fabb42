"""The evidence for one node's parents, under a Gaussian process.

With standardised columns, y ~ N(0, σ² C), where

    C = I + g · exp(-½ Σ_c w_c (x_c - x_c')²) + Σ_c a_c Φ_c Φ_cᵀ.

The first part is joint, with a length scale for each parent c. The second is additive, on the
spline features Φ_c. σ² is profiled out. theta = log (g, w, a) has a normal prior under which the
parents are alike, and is integrated out by Laplace's method.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist

from score.estimators.score_gp.columns import indicators, standardised
from score.estimators.score_gp.search import NodeModel
from score.estimators.score_gp.strips import rbf_strips, strip_rows, symmetric_product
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


@dataclass(frozen=True, eq=False)
class Process(NodeModel):
    """A fitted node. Z diag(WEIGHTS) Zᵀ estimates W = ααᵀ/σ² - C⁻¹, where α = C⁻¹y."""

    theta: np.ndarray
    Z: np.ndarray


class Evidence:
    """Fits and screens the nodes of X (n, d), with Gaussian noise.

    Y (n, d): the columns as effects, if not X itself.
    categorical: columns of level codes. As a parent, each enters by its levels' indicators.
    """

    def __init__(
        self, X: np.ndarray, Y: np.ndarray | None = None, categorical: Collection[int] = ()
    ) -> None:
        n, d = X.shape
        self.X = standardised(X)
        self.Y = self.X if Y is None else Y
        splines = AdditiveModels(self.X)
        self.inputs, self.Phi = [self.X[:, [c]] for c in range(d)], []
        self.screen_features = np.zeros((d, SCREEN_FEATURES, n), np.float32)
        for c in range(d):
            if c in categorical:
                self.inputs[c] = indicators(X[:, c])
                Phi = self.inputs[c] - self.inputs[c].mean(axis=0)
            else:
                basis = splines.basis(c, 10)
                Phi = basis.columns.T * np.sqrt(n / np.maximum(basis.penalty, 1))
            self.Phi.append(Phi)
            top = Phi[:, :SCREEN_FEATURES].T
            # A column can be constant in a subsample of the rows.
            size = max(np.sum(top.var(axis=1) ** 2) ** 0.25, 1e-12)
            self.screen_features[c, : len(top)] = top / size
        self.probes = np.random.default_rng(0).choice([-1.0, 1.0], (n, PROBES))

    def root(self, node: int) -> Process:
        Z = np.column_stack([self.Y[:, node], self.probes]).astype(np.float32)
        return Process(node, (), 0.0, -np.inf, np.zeros(1), Z)

    def fit(self, parents: tuple[int, ...], near: Process, bar: float = -np.inf) -> Process:
        """The model of ``near.node`` on ``parents``, by Newton's method from ``near``.

        It is given up once its evidence is plainly going to stay below ``bar``.
        """
        root = self.root(near.node)
        if not parents or not root.Z[:, 0].any():  # constant: there is nothing to explain
            return replace(root, parents=parents, theta=_prior(len(parents))[0])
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
                return Process(near.node, parents, best - occam, ceiling, theta, kept)
        evidence = best + min(promised, SETTLED) - occam
        return Process(near.node, parents, evidence, -np.inf, theta, kept)

    def likelihood(
        self, node: int, parents: tuple[int, ...], theta: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        """The log marginal likelihood over that of a root; its gradient and information; Z.

        The value is exact. The gradient is ½ Σ W ∘ ∂C, with C⁻¹ estimated from the probes, which
        saves an inverse. The information is the average one of Gilmour et al. 1995.
        """
        U, starts, features, strips, C = self._factorised(parents, theta)
        (n, k), dtype = U.shape, C.dtype
        y = self.Y[:, node].astype(dtype)
        white = lapack.half_solve(C, y)
        sigma2 = float(white @ white) / n
        white /= np.sqrt(sigma2)
        Z = lapack.half_solve(C, np.column_stack([white, self.probes]), transposed=True)
        alpha = Z[:, :1]

        # Σ_b K_ab α_b (u_a - u_b)² and Σ_ab W_ab K_ab (u_a - u_b)², with the squares expanded.
        ones_U = np.column_stack([np.ones(n, dtype), U])
        moments = symmetric_product(strips, alpha * np.hstack([ones_U, U**2]))
        K_alpha, KU, KU2 = np.split(moments, [1, k + 1], axis=1)
        for K, (s, e) in zip(strips, strip_rows(n), strict=True):
            K *= (Z[s:e] * WEIGHTS) @ Z[s:].T
        WK = symmetric_product(strips, ones_U)
        projections = [F.T @ Z for F in features]
        gradient = np.concatenate(
            [
                [WK[:, 0].sum()],
                np.add.reduceat((U * WK[:, 1:] - U**2 * WK[:, :1]).sum(axis=0), starts),
                [(p**2).sum(axis=0) @ WEIGHTS for p in projections],
            ]
        )
        dC_alpha = np.column_stack(
            [K_alpha, np.add.reduceat(U * KU - (U**2 * K_alpha + KU2) / 2, starts, axis=1)]
            + [F @ p[:, 0] for F, p in zip(features, projections, strict=True)]
        )
        V = lapack.half_solve(C, dC_alpha).astype(float)
        V -= np.outer(white, white @ V) / n  # σ² takes up this direction
        value = -n * np.log(sigma2) / 2 - np.log(C.diagonal(), dtype=float).sum()
        return value, gradient / 2, V.T @ V / 2, Z.astype(np.float32)

    def leave_one_out(self, model: Process) -> tuple[np.ndarray, np.ndarray]:
        """Each row's residual (n,) from the other rows' prediction, and its variance (n,) in σ²."""
        M = np.triu(self._factorised(model.parents, model.theta)[-1]).astype(float)
        lapack.half_invert(M)  # C⁻¹ = M Mᵀ
        v = 1 / np.einsum("ab,ab->a", M, M)
        return v * (M @ (self.Y[:, model.node] @ M)), v

    def predict(self, model: Process, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The fitted function on all of X (N, d), of which ``rows`` (n,) are this object's own.

        Those rows are predicted without themselves. The additive part is left out: it is the
        joint part that no cheaper model can follow.
        """
        k, own = len(model.parents), X[rows]
        C = self._factorised(model.parents, model.theta)[-1]
        alpha = lapack.solve(C, self.Y[:, model.node]).astype(float)
        inputs = [
            (X[:, [c]] - own[:, c].mean()) / max(own[:, c].std(), 1e-12)
            if self.inputs[c].shape[1] == 1
            else X[:, [c]] == np.unique(own[:, c])
            for c in model.parents
        ]
        U = _scaled(inputs, np.exp(model.theta[1 : k + 1]))
        chunks = np.array_split(U, -(-len(U) // 500))
        f = np.exp(model.theta[0]) * np.concatenate(
            [np.exp(-cdist(chunk, U[rows], "sqeuclidean") / 2) @ alpha for chunk in chunks]
        )
        # A row's fit exceeds its prediction by the gap between its two residuals.
        f[rows] -= self.leave_one_out(model)[0] - alpha
        return f

    def _factorised(
        self, parents: tuple[int, ...], theta: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, list[np.ndarray], list[np.ndarray], np.ndarray]:
        """The scaled inputs, each parent's first one, the features, the kernel and C's factor."""
        n, k = len(self.X), len(parents)
        g, w, a = np.split(np.exp(theta), [1, k + 1])
        dtype = np.float32 if g[0] + 2 * a.sum() < SINGLE_PRECISION_SIGNAL else np.float64
        inputs = [self.inputs[c] for c in parents]
        U, starts = _scaled(inputs, w).astype(dtype), np.cumsum([0, *(x.shape[1] for x in inputs)])
        features = [
            (np.sqrt(a_c) * self.Phi[c]).astype(dtype) for a_c, c in zip(a, parents, strict=True)
        ]
        Phi = np.hstack(features)
        strips = rbf_strips(U, theta[0])
        C = np.empty((n, n), dtype)
        for K, (s, e) in zip(strips, strip_rows(n), strict=True):
            np.add(K, Phi[s:e] @ Phi[s:].T, out=C[s:e, s:])
        C[np.diag_indices(n)] += 1
        lapack.factorise(C)
        return U, starts[:-1], features, strips, C

    def screen(self, model: Process, candidates: np.ndarray) -> np.ndarray:
        """A z-score for each candidate parent, from the fitted model alone.

        It is the larger of two score tests: for a part of C that is the joint kernel times a
        kernel on the candidate, and for one on the candidate alone.
        """
        n, k = len(self.X), len(model.parents)
        Z = model.Z
        F = self.screen_features[candidates].reshape(-1, n).T
        inputs = [self.inputs[c] for c in model.parents]
        U = _scaled(inputs, np.exp(model.theta[1 : k + 1])) if k else np.empty((n, 0))
        joint, norm = np.zeros(F.shape[1]), 0.0
        for K, (s, e) in zip(rbf_strips(U.astype("f4"), 0.0), strip_rows(n), strict=True):
            K *= (Z[s:e] * WEIGHTS) @ Z[s:].T
            K[:, : e - s] = np.triu(K[:, : e - s], 1)
            joint += np.einsum("af,af->f", F[s:e], K @ F[s:])
            norm += float(np.vdot(K, K))
        additive = (F.T @ Z) ** 2 @ WEIGHTS / (np.sqrt(2) * max(Z[:, 0] @ Z[:, 0], 1e-12))
        z = np.stack([joint / np.sqrt(norm), additive])
        return z.reshape(2, len(candidates), -1).sum(axis=2).max(axis=0)


def _scaled(inputs: list[np.ndarray], w: np.ndarray) -> np.ndarray:
    return np.hstack([x * np.sqrt(w_c) for x, w_c in zip(inputs, w, strict=True)])


def _prior(k: int) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of theta for k parents."""
    parts = list(zip(PRIOR, (1, k, k), strict=True))
    mean = np.concatenate([np.full(size, centre) for (centre, _, _), size in parts])
    return mean, block_diag(
        *(shared**2 + own**2 * np.eye(size) for (_, shared, own), size in parts)
    )


def _warm_start(parents: tuple[int, ...], near: Process) -> np.ndarray:
    """Keep what ``near`` has found, and start a new parent at the mean of the others."""
    if not near.parents:
        return _prior(len(parents))[0]
    known = near.theta[1:].reshape(2, -1)
    columns = dict(zip(near.parents, known.T, strict=True))
    start = np.column_stack([columns.get(c, known.mean(axis=1)) for c in parents])
    return np.append(near.theta[0], start)
