"""Mean ranks over scenarios, with Friedman's test and Holm-corrected pairs."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np
from scipy.special import chdtrc

from score.reports.summary import ENOUGH_SEEDS, Entrant, Metric, Setting, Summary

LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Ranking:
    """losses: (scenarios, methods), lower is better. The methods stand best first.

    seeds: the fewest that any method was run on in any scenario.
    """

    metrics: list[Metric]
    settings: list[Setting]
    methods: list[Entrant]
    losses: np.ndarray
    seeds: int

    @property
    def label(self) -> str:
        return " or ".join(dict.fromkeys(metric.label for metric in self.metrics))

    @property
    def scope(self) -> str:
        kinds = dict.fromkeys("recorded" if s.is_recorded else "simulated" for s in self.settings)
        count = len(self.settings)
        return f"{count} {' and '.join(kinds)} scenario{'s' * (count > 1)}"

    @cached_property
    def ranks(self) -> np.ndarray:
        return _ranks(self.losses)

    @cached_property
    def friedman(self) -> float | None:
        """The p-value that all methods rank alike. None on too few seeds or scenarios."""
        if self.seeds < ENOUGH_SEEDS or len(self.settings) < 2:
            return None
        # Written out, since SciPy's refuses two methods. The denominator allows for ties.
        k = len(self.methods)
        centred = self.ranks - (k + 1) / 2
        if not centred.any():
            return 1.0
        statistic = (k - 1) * np.sum(centred.sum(axis=0) ** 2) / np.sum(centred**2)
        return float(chdtrc(k - 1, statistic))

    @cached_property
    def pairs(self) -> np.ndarray:
        """(methods, methods): Holm's adjustment of Wilcoxon's signed-rank tests of the means."""
        k = len(self.methods)
        raw = [_wilcoxon(a, b) for a, b in combinations(self.losses.T, 2)]
        adjusted = np.ones((k, k))
        adjusted[np.triu_indices(k, 1)] = holm(np.array(raw))
        return np.minimum(adjusted, adjusted.T)

    @cached_property
    def differ(self) -> np.ndarray:
        """(methods, methods). Pairs are looked at only if Friedman's test rejects."""
        if self.friedman is None or self.friedman >= LEVEL:
            return np.zeros((len(self.methods),) * 2, bool)
        return self.pairs < LEVEL

    @property
    def cliques(self) -> list[tuple[int, int]]:
        """The first and last place of each longest run of methods of which no two differ."""
        found: list[tuple[int, int]] = []
        for first in range(len(self.methods) if self.friedman is not None else 0):
            ends = range(first, len(self.methods))
            last = max(j for j in ends if not self.differ[first : j + 1, first : j + 1].any())
            if last > first and (not found or last > found[-1][1]):
                found.append((first, last))
        return found

    @property
    def verdict(self) -> str:
        if self.friedman is not None:
            return f"Friedman's test: p = {self.friedman:.2g}"
        return "No test: " + (
            "one scenario" if len(self.settings) < 2 else f"under {ENOUGH_SEEDS} seeds"
        )


def rankings(
    summary: Summary, metric: Metric | None = None, chosen: bool = False
) -> Iterator[Ranking]:
    """Simulations first, then recorded data. By default each scenario goes by its headline.

    A method is ranked only where it ran. So the largest block of methods by scenarios comes first,
    then the largest that has a method or a scenario left out so far. If the methods were
    ``chosen``, there is one block: the scenarios that all of them ran. Otherwise oracles stay out.
    """
    groups: dict[tuple[bool, Metric], dict[Setting, Metric]] = {}
    for s in sorted(summary.settings, key=lambda s: (s.is_recorded, s.generator == "tuebingen")):
        m = metric or summary.headline(s)
        is_one_class = (s.generator, m.name) == ("tuebingen", "shd_cpdag")
        if m.higher_is_better is not None and not is_one_class:
            groups.setdefault((s.is_recorded, m), {})[s] = m
    for by in groups.values():
        ran = {
            method: {s for s in by if _loss(s, method, by[s]) is not None}
            for method in summary.methods
            if chosen or not method.is_oracle
        }
        blocks = [set.intersection(*ran.values())] if chosen else list(ran.values())
        teams = [[method for method in ran if block <= ran[method]] for block in blocks]
        placed: set[Entrant | Setting] = set()
        for block, team in sorted(zip(blocks, teams, strict=True), key=lambda b: -_size(*b)):
            if _size(block, team) and not placed >= {*team, *block}:
                placed |= {*team, *block}
                yield _ranking({s: m for s, m in by.items() if s in block}, team)


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p)
    adjusted = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)[np.argsort(order)]


def _ranks(values: np.ndarray) -> np.ndarray:
    """Along the last axis, from 1, with ties at their mean."""
    a, b = values[..., :, None], values[..., None, :]
    return (a > b).sum(axis=-1) + ((a == b).sum(axis=-1) + 1) / 2


def _size(block: set[Setting], team: list[Entrant]) -> int:
    return len(block) * (len(team) - 1)


def _ranking(by: dict[Setting, Metric], team: list[Entrant]) -> Ranking:
    losses = np.array([[_loss(s, method, by[s]) for method in team] for s in by], float)
    order = np.argsort(_ranks(losses).mean(axis=0), kind="stable")
    seeds = min(sum(m.label in data.fits for data in s.data_sets) for s in by for m in team)
    return Ranking(list(by.values()), list(by), [team[i] for i in order], losses[:, order], seeds)


def _loss(setting: Setting, method: Entrant, metric: Metric) -> float | None:
    """None where there is nothing to rank. Failing on half of the seeds comes last."""
    spread = setting.spread(method, metric)
    if spread is None:
        return None
    if spread.mean is not None and spread.is_representative:
        # Rounded, so that equal means tie whatever the order of their terms.
        return float(f"{spread.mean:.12g}") * (-1 if metric.higher_is_better else 1)
    fits = [data.fits[method.label] for data in setting.data_sets if method.label in data.fits]
    return np.inf if 2 * sum(fit.status != "ok" for fit in fits) >= spread.seeds else None


def _wilcoxon(a: np.ndarray, b: np.ndarray) -> float:
    """Exact, with equal means dropped and tied gaps at their mean rank.

    SciPy is exact under ties only up to 13 scenarios, by a permutation test that takes a second a
    pair. Twice a rank is a whole number, so the null distribution is a few convolutions.
    """
    gaps = a[a != b] - b[a != b]
    doubled = (2 * _ranks(np.abs(gaps).round(9))).astype(int)
    tail = np.zeros(min(doubled[gaps > 0].sum(), doubled[gaps < 0].sum()) + 1)
    tail[0] = 1
    for step in doubled:
        tail[step:] += tail[:-step]
        tail /= 2
    return min(1.0, 2 * float(tail.sum()))
