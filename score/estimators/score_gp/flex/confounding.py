"""Let a shared hidden cause compete with each arrow.

Two variables with a hidden common cause have dependent noise. That differs from an arrow in two
ways: each follows the other's noise and not its value, and neither is the better predictor. So the
evidence for a hidden cause is what the two noises tell of each other, averaged over both ways.
"""

from itertools import combinations

import numpy as np

from score.estimators.score_gp.flex.features import Columns, rank_features
from score.estimators.score_gp.flex.regression_score import FittedNode, RegressionScore
from score.estimators.score_gp.search import Search, crowding

CLEAR = 3.0
COMMON = 0.05


class SharedNoise:
    """The evidence that two fitted nodes have a hidden common cause."""

    def __init__(self, regressions: RegressionScore) -> None:
        self.regressions = regressions
        self._features: dict[tuple[int, tuple[int, ...]], np.ndarray] = {}
        self._evidence: dict[frozenset[tuple[int, tuple[int, ...]]], float] = {}

    def noise(self, model: FittedNode) -> np.ndarray:
        """(n,), with NaN where the node or a parent is missing."""
        gaps = self.regressions.columns.gaps[:, [model.node, *model.parents]].any(axis=1)
        return np.where(gaps, np.nan, model.fit.E[:, 0].astype(float))

    def guess(self, a: FittedNode, b: FittedNode) -> float:
        """About the evidence before its costs, from the correlations of a few features."""
        for model in (a, b):
            if (key := (model.node, model.parents)) not in self._features:
                F = rank_features(model.fit.E[:, 0])[:, :4]
                self._features[key] = (F / np.maximum(F.std(axis=0), 1e-9)).astype("f4")
        F, G = self._features[a.node, a.parents], self._features[b.node, b.parents]
        R2 = (F.T @ G / len(F)).astype(float) ** 2
        explained = np.minimum([R2[0].sum(), R2[:, 0].sum()], 0.999)
        spread = R2[1:3, 1:3].sum() * len(F) / 2
        return self.regressions.temper * (spread - len(F) / 4 * np.log1p(-explained).sum())

    def evidence(self, a: FittedNode, b: FittedNode) -> float:
        key = frozenset([(a.node, a.parents), (b.node, b.parents)])
        if key not in self._evidence:
            noises, own = np.column_stack([self.noise(a), self.noise(b)]), self.regressions
            noises = noises[~np.isnan(noises).any(axis=1)]
            pair = RegressionScore(Columns(noises, np.zeros(2, bool)), own.scale, own.shape)
            pair.penalties[:] = 0
            gains = [pair.regression(j, (1 - j,)).evidence - pair.root(j).evidence for j in (0, 1)]
            self._evidence[key] = own.temper * np.mean(gains)
        return self._evidence[key]


def find_confounded(search: Search, regressions: RegressionScore) -> np.ndarray:
    """Boolean (d, d): the confounded pairs. Their arrows are taken out of ``search``."""
    columns, shared, models = regressions.columns, SharedNoise(regressions), search.models
    numeric = ~columns.nominal & (columns.levels > 10)
    confounded = np.zeros((search.d, search.d), bool)

    def alternative(i: int, j: int) -> FittedNode:
        """j without i. It may take those of i's parents that reached it through i."""
        inherited = np.isin(range(search.d), models[i].parents) & search.known.allowed[:, j]
        return search.improved(search.changed(models[j], i), inherited)

    def lead(i: int, j: int, at_most: float) -> float:
        """By how many nats the arrow beats a hidden cause. Past ``at_most`` it is rough."""
        without = search.changed(models[j], i, bar=search.score(models[j]))
        gain = models[j].evidence - max(without.evidence, without.ceiling)
        if gain - 2 * shared.guess(models[i], without) > at_most:
            return np.inf
        without = alternative(i, j)
        gain = search.score(models[j]) - search.score(without) + search.penalty + regressions.temper * regressions.penalties[i, j]
        return gain - shared.evidence(models[i], without)

    def part(allowance: float) -> None:
        """Replace the arrows that lead by less than this, the weakest first."""
        while True:
            free = search.graph() & ~search.known.required & np.outer(numeric, numeric)
            leads = {(i, j): lead(i, j, allowance) for i, j in np.argwhere(free).tolist()}
            touched: set[int] = set()
            for i, j in sorted(leads, key=leads.__getitem__):
                if leads[i, j] < allowance and touched.isdisjoint((i, j)):
                    models[j], confounded[i, j], confounded[j, i] = alternative(i, j), True, True
                    touched.add(j)
            if not touched:
                return

    def add_unjoined(needed: float) -> None:
        A = search.graph()
        for i, j in combinations(np.flatnonzero(numeric).tolist(), 2):
            if not (A[i, j] or A[j, i] or confounded[i, j]) and shared.guess(models[i], models[j]) > needed + 5:
                confounded[i, j] = confounded[j, i] = shared.evidence(models[i], models[j]) > needed

    if search.d > 2:
        part(-CLEAR)
        add_unjoined(search.penalty + CLEAR)
        if confounded.sum() / 2 >= max(2, COMMON * search.graph().sum()):
            part(search.penalty)
            add_unjoined(0)
    return confounded
