"""Each method against each other one, over the graphs of one source.

A ranking asks whether a lead would hold in other scenarios, and most studies have too few to say.
This asks less: whether it would hold on further graphs of the same scenarios.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from score.reports import independence, significance
from score.reports.naming import counted
from score.reports.ranking import Ranking
from score.reports.summary import Method, Scenario
from score.results.records import StoredData

AHEAD, BEHIND, UNCLEAR, TOO_FEW = "ahead", "behind", "no clear difference", "too few to test"
_Sets = list[tuple[Scenario, StoredData]]


@dataclass(frozen=True)
class Outcome:
    """Of one method against another. The counts are of units, and ``p`` is corrected."""

    wins: int
    ties: int
    losses: int
    p: float | None
    verdict: str


@dataclass(frozen=True, eq=False)
class Contest:
    """The methods of ``ranking``, on the data of one of its sources.

    losses, failed: (units, methods). A unit is a true graph with all its data sets, or else a data
    set, if the source has only one graph. ``unit`` is the word for it.
    own: the positions of the user's methods. Their pairs are corrected apart from the others.
    """

    ranking: Ranking
    source: str
    unit: str
    losses: np.ndarray
    failed: np.ndarray
    own: frozenset[int]

    @property
    def scope(self) -> str:
        family = f" ({self.ranking.family})" if self.ranking.family else ""
        return f"{counted(len(self.losses), self.unit)} of {self.source}{family}"

    @cached_property
    def _p(self) -> np.ndarray:
        """(methods, methods), with NaN where no test could reject."""
        p = np.full((self.losses.shape[1],) * 2, np.nan)
        every = significance.all_pairs(len(p))
        for pairs in independence.grouped(every, self.own.isdisjoint):
            if len(self.losses) >= significance.units_needed(len(pairs)):
                i, j = np.transpose(pairs)
                p[i, j] = p[j, i] = significance.pairwise(self.losses, self.failed, pairs)[i, j]
        return p

    def outcome(self, i: int, j: int) -> Outcome:
        """Of the method in place i of the ranking, against that in place j."""
        a, b = self.failed[:, i], self.failed[:, j]
        gaps = np.where(a | b, 1.0 * a - b, self.losses[:, i] - self.losses[:, j]).round(9)
        wins, ties, losses = (int(np.sum(np.sign(gaps) == sign)) for sign in (-1, 0, 1))
        if np.isnan(p := float(self._p[i, j])):
            return Outcome(wins, ties, losses, None, TOO_FEW)
        is_ahead = b.any() if a.any() or b.any() else significance.leans_below(gaps)
        verdict = UNCLEAR if p >= significance.LEVEL else AHEAD if is_ahead else BEHIND
        return Outcome(wins, ties, losses, p, verdict)


def contests(ranking: Ranking, own: list[Method]) -> Iterator[Contest]:
    """One for each source of the ranking, on the data sets that all its methods were given."""
    places = frozenset(i for i, method in enumerate(ranking.methods) if method in own)
    for scenarios in independence.grouped(ranking.scenarios, lambda s: s.source):
        sets = [(s, data) for s in scenarios for data in s.data_sets if _is_whole(ranking, s, data)]
        units = independence.grouped(sets, lambda each: independence.graph_of(*each))
        unit = "pair" if scenarios[0].is_pairs else "graph"
        if len(units) == 1:
            unit = "data set"
            units = independence.grouped(sets, lambda each: independence.samples_of(each[1]))
        if units:
            values = np.array([_losses(ranking, each) for each in units])
            failed = np.isnan(values)
            yield Contest(ranking, scenarios[0].source, unit, np.nan_to_num(values), failed, places)


def _is_whole(ranking: Ranking, scenario: Scenario, data: StoredData) -> bool:
    spreads = (scenario.spreads[m.label][ranking.metric.name] for m in ranking.methods)
    return all(data.seed in x.values or data.seed in x.failures for x in spreads)


def _losses(ranking: Ranking, sets: _Sets) -> np.ndarray:
    """(methods,): the mean over one unit's data sets, times their weights. A failure gives NaN."""
    rows = [
        [
            s.spreads[m.label][ranking.metric.name].values.get(data.seed, np.nan)
            for m in ranking.methods
        ]
        for s, data in sets
    ]
    weights = np.array([data.weight for _, data in sets]) / len(sets)
    return (-1 if ranking.metric.higher_is_better else 1) * weights @ np.array(rows, float)
