"""Let a shared hidden cause compete with each arrow.

Two variables with a hidden common cause have dependent noise. That differs from an arrow in two
ways: each follows the other's noise and not its value, and neither is the better predictor. So the
evidence for a hidden cause is what the two noises tell of each other, averaged over both ways.
"""

from collections.abc import Sequence

import numpy as np

from score.core.limits import MIN_ROWS
from score.estimators.score_gp.flex.features import Columns, rank_features
from score.estimators.score_gp.flex.regression_score import FittedNode, RegressionScore
from score.estimators.score_gp.flex.verdicts import EVIDENCE_SHARE, LEAST_LEAD
from score.estimators.score_gp.search import Search

ROUGH_SLACK = 7.0  # nats by which the rough evidence exceeds the exact one, about
COMMON = 0.05  # Hidden causes are common if they have won this many pairs for each edge.


def find_confounded(search: Search[FittedNode], regressions: RegressionScore) -> np.ndarray:
    """Boolean (d, d): the confounded pairs. Their arrows are taken out of ``search``.

    A close call goes to the arrow, unless hidden causes have proved common in this table.
    """
    contest = Contest(search, regressions)
    if search.d > 2:  # With no third variable, a cause's noise is its value.
        contest.replace_arrows(-LEAST_LEAD)
        contest.add_unjoined_pairs()
        signs = contest.confounded.sum() / 2 + contest.unexpected_ties() / 2
        if signs >= max(2, COMMON * search.graph().sum()):
            contest.replace_arrows(search.penalty, EVIDENCE_SHARE)
            contest.add_unjoined_pairs()
    return contest.confounded


class Contest:
    """The graph of ``search``, and the pairs (d, d) found ``confounded`` so far."""

    def __init__(self, search: Search[FittedNode], regressions: RegressionScore) -> None:
        self.search, self.regressions, self.columns = search, regressions, regressions.columns
        # Where values are coarse or censored, a residual still follows the variable's signal.
        self.eligible = np.outer(self.columns.continuous, self.columns.continuous)
        # A hidden cause pays the same penalties as an arrow between its pair.
        self.penalties = search.penalty + regressions.temper * regressions.penalties
        self.confounded = np.zeros((search.d, search.d), bool)
        self._evidence: dict[tuple[object, ...], list[float]] = {}

    def replace_arrows(self, least: float, share: float = 0.0) -> None:
        """Replace each arrow that leads a hidden cause by under ``least`` nats, weakest first.

        share: of an arrow's evidence, the part that does not count if its ends share a parent.
        """
        search, changed = self.search, set(range(self.search.d))
        while changed:
            edges = [edge for edge in self.arrows() if changed & {*edge}]
            changed = set()
            for lead, i, j in sorted((self.lead(i, j, least, share), i, j) for i, j in edges):
                if lead < least and not changed & {i, j}:
                    search.models[j] = search.improved(self.without(i, j), np.zeros(search.d, bool))
                    self.confounded[i, j] = self.confounded[j, i] = True
                    changed.add(j)

    def unexpected_ties(self) -> int:
        """The arrows that only tie with a hidden cause, where a true arrow would win.

        A tie is expected if the effect has all of its cause's parents, since the cause's value
        then adds nothing to its noise.
        """
        parents, least = [{*model.parents} for model in self.search.models], self.search.penalty
        telling = [(i, j) for i, j in self.arrows() if parents[i] - parents[j]]
        return sum(self.lead(i, j, least, 0.0) < least for i, j in telling)

    def arrows(self) -> list[list[int]]:
        """Those that a hidden cause may replace."""
        return np.argwhere(
            self.search.graph() & ~self.search.known.required & self.eligible
        ).tolist()

    def add_unjoined_pairs(self) -> None:
        """Add the pairs with no arrow whose noises are dependent enough to pay the penalty."""
        models, A = self.search.models, self.search.graph()
        free = self.eligible & ~(A | A.T | self.confounded)
        hopeful = self.rough(models) > self.penalties + ROUGH_SLACK
        for i, j in np.argwhere(np.triu(free & hopeful, 1)).tolist():
            if np.mean(self.evidence(models[i], models[j])) > self.penalties[i, j]:
                self.confounded[i, j] = self.confounded[j, i] = True

    def lead(self, i: int, j: int, least: float, share: float) -> float:
        """By how many nats i → j beats a hidden cause; infinite if plainly by over ``least``."""
        search, cause, effect = self.search, self.search.models[i], self.search.models[j]
        smaller = search.changed(effect, i, bar=search.score(effect))
        gain = effect.evidence - max(smaller.evidence, smaller.ceiling)
        rough = self.rough([cause, smaller])[0, 1]
        if rough < search.penalty + LEAST_LEAD or gain - 2 * rough > least:
            return np.inf
        without = self.without(i, j)
        gain = search.score(effect) - search.score(without) + self.penalties[i, j]
        forward, backward = self.evidence(cause, without)
        if not cause.parents:  # A root's noise is its value, so the arrow explains as much.
            gain = max(gain, forward)
        elif {*cause.parents} & {*effect.parents}:
            gain *= 1 - share
        return gain - (forward + backward) / 2

    def without(self, i: int, j: int) -> FittedNode:
        """j without i. It may take those of i's parents that had reached it through i."""
        search = self.search
        inherited = search.graph()[:, i] & search.known.allowed[:, j] & ~self.confounded[:, j]
        return search.grown(search.changed(search.models[j], i), inherited)

    def evidence(self, a: FittedNode, b: FittedNode) -> list[float]:
        """In nats: what a's noise tells of b's, and what b's tells of a's."""
        key = a.node, a.parents, b.node, b.parents
        if key not in self._evidence:
            unknown = self.columns.gaps[:, [a.node, b.node]].any(axis=1)
            unknown |= self.columns.inexact[:, [*a.parents, *b.parents]].any(axis=1)
            noises = np.hstack([a.fit.E, b.fit.E], dtype=float)[~unknown]
            self._evidence[key] = mutual_evidence(noises, self.regressions)
        return self._evidence[key]

    def rough(self, models: Sequence[FittedNode]) -> np.ndarray:
        """(k, k): about that evidence before its costs, from correlations of the noises' ranks."""
        n, k = self.columns.n, len(models)
        F = np.hstack([rank_features(model.fit.E[:, 0])[:, :3] for model in models])
        F /= np.maximum(np.sqrt((F**2).sum(axis=0)), 1e-9)
        R2 = ((F.T @ F) ** 2).reshape(k, 3, k, 3).sum(axis=(1, 3))
        return -self.regressions.temper * n / 2 * np.log(np.maximum(1 - R2, 1e-9))


def mutual_evidence(noises: np.ndarray, like: RegressionScore) -> list[float]:
    """What the second column of ``noises`` (m, 2) gains from the first as its parent, and back."""
    if len(noises) < MIN_ROWS:
        return [-np.inf, -np.inf]
    pair = RegressionScore(Columns(noises, np.zeros(2, bool)), like.scale, like.shape)
    pair.penalties[:] = 0
    gains = [pair.regression(j, (1 - j,)).evidence - pair.root(j).evidence for j in (1, 0)]
    return [like.temper * gain for gain in gains]
