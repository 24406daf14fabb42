"""The evidence for a node's parents by regression alone: h(X_j) = f(parents) + σ(parents) · ε."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from score.estimators.score_gp.columns import standardised
from score.estimators.score_gp.flex.classes import classify
from score.estimators.score_gp.flex.features import Columns
from score.estimators.score_gp.flex.intervals import log_shares
from score.estimators.score_gp.flex.near_copies import near_copy_penalties, pair_evidence
from score.estimators.score_gp.flex.noise import Noise
from score.estimators.score_gp.flex.regression import regress
from score.estimators.score_gp.flex.ridge import explained
from score.estimators.score_gp.search import NodeModel

WARP_COST = 5.0  # nats
PARENT_COST = 2.0  # A regression can switch a parent off for nothing, where a process pays this.
LEAST_PLAIN_GAIN = 3.0  # nats that parents must bring under Gaussian noise
SCREEN_FEATURES = 5
SKETCH_ROUNDS = 2


@dataclass(frozen=True, eq=False)
class Fit:
    """One model of a node. Its arrays have all n rows, and are 0 where the node is missing.

    evidence: the log probability of the node's intervals, less all costs.
    target: the entry of ``Columns.effects`` that was fitted.
    shape_gain: the part of the evidence that is due to the noise's shape.
    mean (n,): each row's held-out prediction. weight (n,): one over that prediction's spread.
    E (n, r): standardised residuals, one column for a number and one for each further level.
    smooth: a regression's fit on the observed rows. optimism: as in ``Regression``.
    """

    evidence: float
    target: int
    shape_gain: float
    mean: np.ndarray
    weight: np.ndarray
    E: np.ndarray
    smooth: np.ndarray = field(default_factory=lambda: np.zeros(0))
    optimism: float = 0.0

    def less(self, cost: float) -> "Fit":
        return replace(self, evidence=self.evidence - cost)


@dataclass(frozen=True, eq=False)
class FittedNode(NodeModel):
    fit: Fit


class RegressionScore:
    """Fits and screens the nodes of ``columns``.

    scale, shape: whether to learn those parts of the noise.
    temper: a factor on all evidence. Under 1, it makes every penalty grow with n.
    functions: for some nodes, a set of parents and a function (n,) of them that is known to fit.
    """

    def __init__(
        self, columns: Columns, scale: bool = True, shape: bool = True, temper: float = 1.0
    ) -> None:
        self.columns, self.scale, self.shape, self.temper = columns, scale, shape, temper
        self.shared, bend = pair_evidence(columns)
        self.penalties = near_copy_penalties(columns, self.shared, bend)
        self.functions: dict[int, tuple[tuple[int, ...], np.ndarray]] = {}
        self._leading = [
            F[:, : None if nominal else SCREEN_FEATURES].astype("f4")
            for F, nominal in zip(columns.smooth, columns.nominal, strict=True)
        ]
        self._fits: dict[tuple[int, tuple[int, ...]], Fit] = {}
        self._sketches: dict[tuple[int, tuple[int, ...]], float] = {}
        self._log_shares = [log_shares(x) for x in columns.X.T]
        for node in range(columns.d):
            self.regression(node, ())

    def regression(self, node: int, parents: tuple[int, ...]) -> Fit:
        if (node, parents) not in self._fits:
            needs, f = self.functions.get(node, ((), None))
            extra = [f[:, None]] if f is not None and set(needs) <= set(parents) else []
            cost = PARENT_COST * len(parents) + self.penalties[parents, node].sum()
            self._fits[node, parents] = self.best_fit(node, parents, extra).less(cost)
        return self._fits[node, parents]

    def sketch(self, node: int, parents: tuple[int, ...]) -> float:
        """A rough evidence at a fraction of the cost: a short fit, and no warp."""
        if not parents or self.columns.nominal[node]:
            return self.regression(node, parents).evidence
        if (node, parents) not in self._sketches:
            fit = regress(self.columns, node, parents, (), *self.learns(node), rounds=SKETCH_ROUNDS)
            cost = PARENT_COST * len(parents) + self.penalties[parents, node].sum()
            self._sketches[node, parents] = fit.evidence - cost
        return self._sketches[node, parents]

    def best_fit(self, node: int, parents: tuple[int, ...], extra: Sequence[np.ndarray]) -> Fit:
        """The node as a category; or the better of it as measured and as ranked."""
        columns = self.columns
        if columns.grouping[node]:  # It is never an effect, so any constant will do.
            return self._widened(0.0, node, 0.0, 0.0, 1.0, np.zeros((1, 1)))
        if columns.nominal[node]:
            evidence, E = classify(columns, node, parents)
            return self._widened(evidence, node, 0.0, 0.0, 1.0, E)

        def fitted(target: int) -> Fit:
            found = regress(columns, target, parents, extra, *self.learns(node))
            fit = self.finished(target, found.noise, found.optimism)
            return replace(fit, smooth=found.mean.astype("f4"), optimism=found.optimism)

        warped = parents and self.regression(node, ()).shape_gain > WARP_COST
        fits = map(fitted, [node, columns.d + node] if warped else [node])
        return max(fits, key=lambda fit: fit.evidence)

    def learns(self, node: int) -> tuple[bool, bool]:
        """Whether to learn the scale and the shape. Two values can show neither."""
        enough = self.columns.levels[node] > 2
        return self.scale and enough, self.shape and enough

    def finished(self, target: int, noise: Noise, optimism: float) -> Fit:
        """The fit of any model of the mean that has this noise, and this optimism in nats."""
        node = target % self.columns.d
        evidence = noise.value - optimism
        if target != node:
            # The warp is learned from the column alone, and counts as its density as a root does.
            root, shares = self.regression(node, ()), self._log_shares[node]
            evidence += root.evidence - shares.sum() - WARP_COST
        elif (node, ()) in self._fits:
            evidence = capped(evidence, noise.shape_gain, self._fits[node, ()])
        r = noise.residuals
        E = standardised(noise.normal_scores())[:, None]
        return self._widened(evidence, target, noise.shape_gain, r.mean, 1 / r.spread, E)

    def _widened(
        self, evidence: float, target: int, shape_gain: float, *parts: np.ndarray | float
    ) -> Fit:
        arrays = [np.zeros((self.columns.n, *np.shape(part)[1:]), "f4") for part in parts]
        for array, part in zip(arrays, parts, strict=True):
            array[self.columns.effects[target].rows] = part
        mean, weight, E = arrays
        return Fit(evidence, target, shape_gain, mean, weight, E)

    def root(self, node: int) -> FittedNode:
        return self._model(node, ())

    def fit(self, parents: tuple[int, ...], near: NodeModel, bar: float) -> FittedNode:
        return self._model(near.node, parents)

    def _model(self, node: int, parents: tuple[int, ...]) -> FittedNode:
        fit = self.regression(node, parents)
        return FittedNode(node, parents, self.temper * fit.evidence, -np.inf, fit)

    def screen(self, model: NodeModel, candidates: np.ndarray) -> np.ndarray:
        """The largest of the score tests for a line, a curve, products and a scale."""
        fit = self.regression(model.node, model.parents)
        E, weight = fit.E, fit.weight[:, None]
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
        if self.learns(model.node)[0] and not self.columns.nominal[model.node]:
            rows = self.columns.effects[model.node].rows
            sizes = standardised(np.abs(E[rows]))
            scales = [explained(self.columns.bounded[c][rows, :2], sizes).sum() for c in candidates]
            tests.append((np.array(scales), 2))
        # A chi-square cannot pass n, so it becomes the likelihood ratio of that share explained.
        n = E.size
        ratios = [
            (-self.temper * n * np.log(np.maximum(1 - chi / n, 1e-6)), df) for chi, df in tests
        ]
        return np.max([z_score(*ratio) for ratio in ratios], axis=0) - 0.5  # for taking the largest


def capped(evidence: float, shape_gain: float, root: Fit) -> float:
    """A fit's evidence, kept near the root's unless its parents gain under Gaussian noise too.

    A shape's fit to lumpy values is erratic, and so is no sign of a parent on its own.
    """
    limit = root.evidence + LEAST_PLAIN_GAIN
    return evidence if evidence - shape_gain > limit - root.shape_gain else min(evidence, limit)


def z_score(chi: np.ndarray, df: np.ndarray | int) -> np.ndarray:
    """Chi-squares as standard normals, by the signed root of their deviance."""
    ratio = np.maximum(chi / df, 1e-9)
    root = np.sign(ratio - 1) * np.sqrt(df * np.maximum(ratio - 1 - np.log(ratio), 0))
    return root + np.sqrt(2 / (9 * df))  # This corrects the root's mean.
