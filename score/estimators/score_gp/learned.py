"""The evidence for a node's parents when its noise is learned: X_j = f_j + σ_j · ε_j.

f_j is a smooth regression or a Gaussian process, whichever has more evidence. The noise's scale and
shape are learned from that model's leave-one-out residuals.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from score.estimators.score_gp.columns import Columns, standardised
from score.estimators.score_gp.evidence import Evidence, Process
from score.estimators.score_gp.noise import learn_scale, noise_gain, scale_features
from score.estimators.score_gp.ridge import explained
from score.estimators.score_gp.search import NodeModel
from score.estimators.score_gp.smooth import SmoothFit, classify, regress
from score.estimators.score_gp.tolls import tolls

WARP_COST = 5.0  # nats
CLASS_COST = 50.0  # for a number as classes, which fit either direction about as well
PARENT_COST = 2.0  # a regression can switch a parent off for nothing, where a process pays this
HOPE = 5.0  # nats by which a process's noise may gain more than the regression's did
SCREEN_FEATURES = 5
BLUR = 0.05


@dataclass(frozen=True, eq=False)
class LearnedModel(NodeModel):
    """``rough`` says that the evidence is the process's, and ``gain`` is its noise's part."""

    regression: SmoothFit
    process: Process | None = None
    rough: bool = False
    gain: float = 0.0


class SmoothScore:
    """The regressions alone, on all rows of X (n, d).

    scale, shape: whether to learn those parts of the noise.
    worth: a factor on all evidence. Under 1, it makes every penalty grow with n.
    functions: for some nodes, a set of parents and a function (n,) of them that is known to fit.
    """

    def __init__(
        self,
        X: np.ndarray,
        categorical: Collection[int],
        scale: bool = True,
        shape: bool = True,
        worth: float = 1.0,
    ) -> None:
        self.columns = Columns(X, categorical)
        self.scale, self.shape, self.worth = scale, shape, worth
        self.tolls = tolls(self.columns)
        self.functions: dict[int, tuple[tuple[int, ...], np.ndarray]] = {}
        self._leading = [
            F[:, : None if discrete else SCREEN_FEATURES].astype("f4")
            for F, discrete in zip(self.columns.smooth, self.columns.discrete, strict=True)
        ]
        self._fits: dict[tuple[int, tuple[int, ...]], SmoothFit] = {}

    def regression(self, node: int, parents: tuple[int, ...]) -> SmoothFit:
        if (node, parents) not in self._fits:
            self._fits[node, parents] = self._best_fit(node, parents, [])
        return self._fits[node, parents]

    def with_noise_of(self, other: NodeModel, node: int, parents: tuple[int, ...]) -> float:
        """The evidence of ``node`` on ``parents`` and on the residuals of ``other``.

        The weight of those may vary with the parents. They pay what ``other`` would as a parent.
        """
        fit = self.regression(other.node, other.parents)
        r = standardised((fit.E[:, :1] / fit.weight[:, None]).astype(float))
        varying = np.hstack([r * self.columns.bounded[c] for c in other.parents])
        cost = PARENT_COST + self.tolls[other.node, node]
        return self._best_fit(node, parents, [r, varying]).evidence - cost

    def _best_fit(self, node: int, parents: tuple[int, ...], extra: list[np.ndarray]) -> SmoothFit:
        columns, fits = self.columns, []
        if columns.classes[node] is not None:
            fit, cost = classify(columns, node, parents), CLASS_COST * (not columns.discrete[node])
            fits.append(replace(fit, evidence=fit.evidence - cost))
        if not columns.discrete[node]:
            needs, f = self.functions.get(node, ((), None))
            if f is not None and set(needs) <= set(parents):
                extra = [*extra, f[:, None]]
            credit = self.credit(columns.d + node) if parents else 0.0
            # No spline fits the cliffs of a heap, so any nudge to its residuals could buy an edge.
            if credit <= 0 or not columns.heaped[node]:
                fits.append(regress(columns, node, parents, extra, self.scale, self.shape))
            if credit > 0:
                fit = regress(columns, columns.d + node, parents, extra, self.scale)
                fits.append(replace(fit, evidence=fit.evidence + credit))
        fit = max(fits, key=lambda fit: fit.evidence)
        cost = PARENT_COST * len(parents) + self.tolls[parents, node].sum()
        return replace(fit, evidence=fit.evidence - cost)

    def credit(self, target: int) -> float:
        """What turns the evidence for a column's normal scores into evidence for the column.

        That is the warp's log Jacobian, which equals the gain of the column's own density, and
        counts as that does.
        """
        node = target - self.columns.d
        return self.regression(node, ()).gain - WARP_COST if node >= 0 else 0.0

    def root(self, node: int) -> LearnedModel:
        return self._model(node, ())

    def fit(self, parents: tuple[int, ...], near: NodeModel, bar: float) -> LearnedModel:
        return self._model(near.node, parents)

    def _model(self, node: int, parents: tuple[int, ...]) -> LearnedModel:
        fit = self.regression(node, parents)
        return LearnedModel(node, parents, self.worth * fit.evidence, -np.inf, fit)

    def screen(self, model: LearnedModel, candidates: np.ndarray) -> np.ndarray:
        """The largest of the score tests for a line, a curve, products and a scale."""
        columns, E, weight = self.columns, model.regression.E, model.regression.weight[:, None]
        present = [self._leading[c] for c in model.parents]
        Q = np.linalg.qr(np.hstack([np.ones_like(weight), *present]) * weight)[0]
        groups = [self._leading[c] for c in candidates]
        F = np.hstack(groups) * weight
        lines = F[:, (starts := np.cumsum([0, *(G.shape[1] for G in groups[:-1])]))]
        chi, r = explained(F - Q @ (Q.T @ F), E), E.shape[1]
        tests = [(chi[starts], r), (np.add.reduceat(chi, starts), np.diff([*starts, len(chi)]) * r)]
        if present:
            products = sum(explained(lines * G[:, :1], E) for G in present)
            tests.append((products, len(present) * r))
        if self.scale and not columns.discrete[model.node]:
            sizes = standardised(np.abs(E[:, :1]))
            scales = [explained(columns.bounded[c][:, :2], sizes).sum() for c in candidates]
            tests.append((np.array(scales), 2))
        # Less a half, for taking the largest of several.
        return np.max([_z_score(self.worth * chi, df) for chi, df in tests], axis=0) - 0.5


class LearnedScore:
    """The regressions of ``smooth``, and Gaussian processes on the same rows X (n, d)."""

    def __init__(self, X: np.ndarray, categorical: Collection[int], smooth: SmoothScore) -> None:
        self.smooth, self.processes = smooth, Evidence(X, smooth.columns.y, categorical)

    def root(self, node: int) -> LearnedModel:
        fit = self.smooth.regression(node, ())
        process = None if self.smooth.columns.discrete[node] else self.processes.root(node)
        return LearnedModel(node, (), fit.evidence, -np.inf, fit, process)

    def fit(self, parents: tuple[int, ...], near: LearnedModel, bar: float) -> LearnedModel:
        if not parents or near.process is None:
            return self.smooth.fit(parents, near, bar) if parents else self.root(near.node)
        node, fit = near.node, self.smooth.regression(near.node, parents)
        credit = self.smooth.credit(fit.target) - self.smooth.tolls[parents, node].sum()
        start = replace(near.process, node=fit.target)
        hope = credit + HOPE + max(fit.gain, near.gain * (near.process.node == fit.target))
        process = self.processes.fit(parents, start, max(bar, fit.evidence) - hope)
        ceiling = max(process.evidence, process.ceiling) + hope
        if ceiling < max(bar, fit.evidence):
            ceiling = ceiling if ceiling > fit.evidence else -np.inf
            return LearnedModel(node, parents, fit.evidence, ceiling, fit, process, False, fit.gain)
        gain = self.noise_gain(process)
        evidence = max(process.evidence + credit + gain, fit.evidence)
        rough = evidence > fit.evidence
        return LearnedModel(node, parents, evidence, -np.inf, fit, process, rough, gain)

    def noise_gain(self, process: Process) -> float:
        """What the learned noise adds to the evidence of a process."""
        columns = self.smooth.columns
        groups = scale_features(columns, process.parents if self.smooth.scale else ())

        def gain(r: np.ndarray, mean: np.ndarray) -> float:
            return noise_gain(r, learn_scale(r, groups(mean)), self.smooth.shape)

        # The fit's own residuals are at hand. If they look Gaussian, that saves an inverse.
        if gain(process.Z[:, 0].astype(float), np.zeros(1)) < 1:
            return 0.0
        residual, variance = self.processes.leave_one_out(process)
        mean = columns.y[:, process.node] - residual + _blur(residual)
        return gain(residual / np.sqrt(variance), mean)

    def predict(self, process: Process, X: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The process's function on all of X (N, d), of which ``rows`` are this object's own."""
        f = self.processes.predict(process, X, rows)
        f[rows] += _blur(self.processes.leave_one_out(process)[0])
        return f

    def screen(self, model: LearnedModel, candidates: np.ndarray) -> np.ndarray:
        """By both models, unless the process is far ahead."""
        if model.process is None:
            return self.smooth.screen(model, candidates)
        z = self.processes.screen(model.process, candidates)
        if model.evidence > model.regression.evidence + 10 * HOPE:
            return z
        return np.maximum(z, self.smooth.screen(model, candidates))


def _blur(residual: np.ndarray) -> np.ndarray:
    """Noise (n,) that hides the small gaps between leave-one-out predictions.

    Where the function is flat, as over tied parents, the row with the highest value has the lowest
    prediction. The ranks of the predictions would then give the values away.
    """
    return BLUR * residual.std() * np.random.default_rng(0).normal(size=len(residual))


def _z_score(chi: np.ndarray, df: np.ndarray | int) -> np.ndarray:
    """Chi-squares as standard normals, by Wilson and Hilferty's cube root."""
    v = 2 / (9 * df)
    return (np.cbrt(chi / df) - 1 + v) / np.sqrt(v)
