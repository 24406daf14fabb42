"""The evidence for one node's parents, under a Gaussian process.

With standardised columns, y ~ N(0, σ² C), where

    C = I + g · exp(-½ Σ_c w_c (x_c - x_c')²) + Σ_c a_c Φ_c Φ_cᵀ.

The first part is joint, with a length scale for each parent c. The second is additive, on the
spline features Φ_c. σ² is profiled out. theta = log (g, w, a) has a normal prior under which the
parents are alike, and is integrated out by Laplace's method.

Naive twins: ``naive_likelihood``, and an integral over the hyperparameters, in
tests/estimators/test_score_gp.py.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import block_diag
from scipy.spatial.distance import cdist

from score.estimators.score_gp import pairs
from score.estimators.score_gp.columns import indicators, standardised
from score.estimators.score_gp.factors import LowRank, Whole, factorised
from score.estimators.score_gp.search import NodeModel
from score.numerics.additive import AdditiveModels

# For log g, log w and log a: the mean, the sd that a node's parents share, and each one's own.
PRIOR = ((0.0, 3.0, 0.0), (0.0, 1.5, 0.5), (-3.0, 3.0, 1.0))
PROBES = 24
WEIGHTS = np.append(1, np.full(PROBES, -1 / PROBES)).astype(np.float32)
TOLERANCE = 1.5  # Newton's method stops when it predicts a gain of fewer nats than this.
USUAL_GAIN, LARGEST_GAIN = 0.8, 1.8  # What it goes on to gain, as multiples of that prediction.
MAX_ITERATIONS = 12
MAX_STEP = 2.0
MAX_THETA = 14.0
SINGLE_PRECISION_SIGNAL = 50.0  # past this ratio to the noise, C is too ill-conditioned for float32
SCREEN_FEATURES = 5
# Beside parents with this much evidence, a real one shows plainly. So z is lowered by this much.
Z_DISCOUNT = (70.0, 120.0), (0.0, 2.0)


@dataclass(frozen=True, eq=False)
class Process(NodeModel):
    """A fitted node. Z diag(WEIGHTS) Zᵀ estimates W = ααᵀ/σ² - C⁻¹, where α = C⁻¹y."""

    theta: np.ndarray
    Z: np.ndarray

    def length_weights(self) -> dict[int, float]:
        return dict(zip(self.parents, np.exp(self.theta[1:]).tolist(), strict=False))


class Evidence:
    """Fits and screens the nodes of X (n, d), with Gaussian noise.

    Y (n, k d): the columns as effects, in k forms side by side, if not X itself.
    gaps (n, d): the cells that were missing. A node is fitted where it and its parents have none.
    categorical: columns of level codes. As a parent, each enters by its levels' indicators.
    """

    def __init__(
        self,
        X: np.ndarray,
        Y: np.ndarray | None = None,
        categorical: Collection[int] = (),
        gaps: np.ndarray | None = None,
    ) -> None:
        n, d = X.shape
        self.gaps = np.zeros((n, d), bool) if gaps is None else gaps
        self.X = standardised(X)
        self.Y = self.X if Y is None else Y
        splines = AdditiveModels(self.X)
        self.inputs, self.Phi = [self.X[:, [c]] for c in range(d)], []
        self.screen_features = np.zeros((n, d, SCREEN_FEATURES), np.float32)
        for c in range(d):
            if c in categorical:
                self.inputs[c] = indicators(X[:, c])
                Phi = self.inputs[c] - self.inputs[c].mean(axis=0)
            else:
                basis = splines.basis(c, 10)
                Phi = basis.columns.T * np.sqrt(n / np.maximum(basis.penalty, 1))
            self.Phi.append(Phi)
            top = Phi[:, :SCREEN_FEATURES]
            # A column can be constant in a subsample of the rows.
            size = max(np.sum(top.var(axis=0) ** 2) ** 0.25, 1e-12)
            self.screen_features[:, c, : top.shape[1]] = top / size
        self.probes = np.random.default_rng(0).choice([-1.0, 1.0], (2 * n, PROBES))

    def rows(self, node: int, parents: tuple[int, ...]) -> np.ndarray | slice:
        """The rows in which the node and its parents were all observed."""
        gaps = self.gaps[:, [node % self.X.shape[1], *parents]].any(axis=1)
        return np.flatnonzero(~gaps) if gaps.any() else slice(None)

    def root(self, node: int) -> Process:
        Z = np.column_stack([self.Y[:, node], self.probes[: len(self.Y)]]).astype(np.float32)
        return Process(node, (), 0.0, -np.inf, np.zeros(1), Z)

    def fit(self, parents: tuple[int, ...], near: Process, bar: float = -np.inf) -> Process:
        """The model of ``near.node`` on ``parents``, by Newton's method from ``near``.

        It is given up once its evidence is plainly going to stay below ``bar``.
        """
        root = self.root(near.node)
        if not parents or not root.Z[self.rows(near.node, parents), 0].any():  # Nothing to explain.
            return replace(root, parents=parents, theta=_prior(len(parents))[0])
        mean, covariance = _prior(len(parents))
        precision = np.linalg.inv(covariance)
        theta = _warm_start(parents, near)
        best, step, promised = -np.inf, np.zeros_like(theta), 0.0
        for _ in range(MAX_ITERATIONS):
            trial = np.minimum(theta + step, MAX_THETA)
            value, gradient, information, tried = self.likelihood(near.node, parents, trial)
            pull = precision @ (trial - mean)
            value -= pull @ (trial - mean) / 2
            if value < best:
                step, promised = step / 3, promised / 3
            else:
                theta, best, Z = trial, value, tried
                occam = np.linalg.slogdet(np.eye(len(theta)) + covariance @ information)[1] / 2
                step = np.linalg.solve(information + precision, gradient - pull)
                promised = step @ (gradient - pull) / 2
                step *= MAX_STEP / max(MAX_STEP, np.abs(step).max())
            ceiling = best - occam + LARGEST_GAIN * promised
            if promised < TOLERANCE or ceiling < bar:
                break
        theta = np.minimum(theta + step, MAX_THETA)
        if promised >= TOLERANCE and ceiling < bar:
            evidence = best - occam + USUAL_GAIN * promised
            return Process(near.node, parents, evidence, ceiling, theta, Z)
        evidence = best - occam + USUAL_GAIN * min(promised, TOLERANCE)
        return Process(near.node, parents, evidence, -np.inf, theta, Z)

    def likelihood(
        self, node: int, parents: tuple[int, ...], theta: np.ndarray
    ) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
        """The log marginal likelihood over that of a root; its gradient and information; Z.

        The value is exact. The gradient is ½ Σ W ∘ ∂C, with C⁻¹ estimated from the probes, which
        saves an inverse. The information is the average one of Gilmour et al. 1995.
        """
        rows = self.rows(node, parents)
        U, features, C = self._factorised(parents, theta, rows)
        y = self.Y[rows, node, None]
        white = C.whiten(y).astype(float)
        sigma2 = float(np.vdot(white, white)) / len(y)
        white /= np.sqrt(sigma2)
        Z = np.ascontiguousarray(C.back(np.hstack([white, self.probes[: C.m]])), U.dtype)

        traces, products = pairs.slopes(U, theta[0], Z * WEIGHTS, Z)
        starts = np.cumsum([0, 1, *(self.inputs[c].shape[1] for c in parents[:-1])])
        projections = [F.T @ Z for F in features]
        gradient = np.append(
            np.add.reduceat(traces, starts), [(p**2).sum(axis=0) @ WEIGHTS for p in projections]
        )
        dC_alpha = np.vstack(
            [np.add.reduceat(products, starts)]
            + [F @ p[:, 0] for F, p in zip(features, projections, strict=True)]
        )
        V = C.whiten(dC_alpha.T).astype(float)
        V -= white @ (white.T @ V) / len(y)  # σ² takes up this direction
        value = -(len(y) * np.log(sigma2) + C.log_determinant) / 2
        whole = np.zeros((len(self.Y), Z.shape[1]), np.float32)
        whole[rows] = Z
        return value, gradient / 2, V.T @ V / 2, whole

    def leave_one_out(self, model: Process) -> tuple[np.ndarray, np.ndarray]:
        """On the model's m rows: each one's residual from the others, and its variance in σ²."""
        alpha, v = self._solved(model)
        return v * alpha, v

    def _solved(self, model: Process) -> tuple[np.ndarray, np.ndarray]:
        """α (m,), and the reciprocals (m,) of the diagonal of C⁻¹."""
        rows = self.rows(model.node, model.parents)
        C = self._factorised(model.parents, model.theta, rows)[-1]
        return C.back(C.whiten(self.Y[rows, model.node, None]))[:, 0], 1 / C.inverse_diagonal()

    def predict(self, model: Process, X: np.ndarray) -> np.ndarray:
        """The fitted function on all of X (N, d), whose first n rows are this object's own.

        Those rows are predicted without themselves. The additive part is left out: it is the
        joint part that no cheaper model can follow.
        """
        k, own = len(model.parents), X[: len(self.X)]
        rows = np.arange(len(own))[self.rows(model.node, model.parents)]
        alpha, v = self._solved(model)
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
        f[rows] -= v * alpha - alpha
        return f

    def _factorised(
        self, parents: tuple[int, ...], theta: np.ndarray, rows: np.ndarray | slice = slice(None)
    ) -> tuple[np.ndarray, list[np.ndarray], Whole | LowRank]:
        """The scaled inputs (k, n), each parent's scaled features, and C."""
        g, w, a = np.split(np.exp(theta), [1, len(parents) + 1])
        dtype = np.float32 if g[0] + 2 * a.sum() < SINGLE_PRECISION_SIGNAL else np.float64
        U = np.ascontiguousarray(_scaled([self.inputs[c][rows] for c in parents], w).T, dtype)
        features = [
            (np.sqrt(a_c) * self.Phi[c][rows]).astype(dtype)
            for a_c, c in zip(a, parents, strict=True)
        ]
        return U, features, factorised(U, theta[0], np.ascontiguousarray(np.hstack(features)))

    def screen(self, model: Process, candidates: np.ndarray) -> np.ndarray:
        """A z-score for each candidate parent, from the fitted model alone.

        It is the larger of two score tests: for a part of C that is the joint kernel times a
        kernel on the candidate, and for one on the candidate alone.
        """
        Z, k = model.Z, len(model.parents)
        F = self.screen_features.take(candidates, axis=1).reshape(len(Z), -1)
        quadratic = (F.T @ Z) ** 2 @ WEIGHTS
        if k:
            U = _scaled([self.inputs[c] for c in model.parents], np.exp(model.theta[1 : k + 1]))
            joint, norm = pairs.alignments(np.ascontiguousarray(U.T, "f4"), Z * WEIGHTS, Z, F)
        else:  # K is all ones, so the same sums follow from Z alone
            diagonal, G = Z**2 @ WEIGHTS, (Z.T @ Z) * WEIGHTS
            norm = np.sqrt(2 * (np.vdot(G, G.T) - diagonal @ diagonal))
            joint = quadratic - diagonal @ F**2
        z = np.stack([joint / norm, quadratic / (np.sqrt(2) * max(Z[:, 0] @ Z[:, 0], 1e-12))])
        discount = np.interp(model.evidence, *Z_DISCOUNT)
        return z.reshape(2, len(candidates), -1).sum(axis=2).max(axis=0) - discount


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
    """Keep what ``near`` has found, and start a new parent a little under the others' mean."""
    if not near.parents:
        return _prior(len(parents))[0]
    known = near.theta[1:].reshape(2, -1)
    columns, new = dict(zip(near.parents, known.T, strict=True)), known.mean(axis=1) - [0.4, 0]
    start = np.column_stack([columns.get(c, new) for c in parents])
    # The signal grows with the parents, and falls without one.
    return np.append(near.theta[0] + np.clip(len(parents) - len(near.parents), -0.8, 0.3), start)
