"""Mean ranks over scenarios, with Friedman's test and Holm-corrected pairs.

A mean over the fits that finished flatters a method that fails on its hard seeds. So failures are
compared before means, and no test can come out in favour of a method that has any.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, product

import numpy as np
from scipy.special import chdtrc

from score.reports.summary import ENOUGH_SEEDS, Entrant, Metric, Setting, Spread, Summary

LEVEL = 0.05
FAILURE_RULE = (
    "In a scenario, a method ranks behind every method with fewer failures. A method with any "
    "failure wins no test, and loses one without the correction."
)


@dataclass(frozen=True, eq=False)
class Ranking:
    """losses: (scenarios, methods), lower is better. The methods stand best first.

    failures, fits: (scenarios, methods), how many seeds failed and how many were run.
    """

    metrics: list[Metric]
    settings: list[Setting]
    methods: list[Entrant]
    losses: np.ndarray
    failures: np.ndarray
    fits: np.ndarray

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
        return _places(self.failures, self.losses)

    @cached_property
    def has_failed(self) -> np.ndarray:
        """(methods,)"""
        return self.failures.sum(axis=0) > 0

    @cached_property
    def friedman(self) -> float | None:
        """The p-value that all methods rank alike. None on too few seeds or scenarios."""
        if self.fits.min() < ENOUGH_SEEDS or len(self.settings) < 2:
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
        """(methods, methods): p-values from Wilcoxon's signed-rank tests of the means.

        Those between methods with no failure have Holm's adjustment. It ties each p-value to all
        the others, so a method could raise the p-value of its own defeat by failing elsewhere.
        """
        p, losses = np.ones((len(self.methods),) * 2), self.losses.T
        sound, failing = np.flatnonzero(~self.has_failed), np.flatnonzero(self.has_failed)
        if tested := list(combinations(sound, 2)):
            gaps = [losses[i] - losses[j] for i, j in tested]
            raw = [_wilcoxon(min(gap, -gap, key=_positive_ranks)) for gap in gaps]
            p[tuple(np.transpose(tested))] = holm(np.array(raw))
        for i, j in product(sound, failing):
            gap, lost = losses[i] - losses[j], self.failures[:, j] > 0
            # The scenarios with a failure become the widest defeats, with no ties among them.
            gap[lost] = -2 * np.abs(gap[~lost]).max(initial=1) * np.arange(1, lost.sum() + 1)
            p[i, j] = _wilcoxon(gap)
        return np.minimum(p, p.T)

    @cached_property
    def differ(self) -> np.ndarray:
        """(methods, methods). Two with no failure differ only if Friedman's test rejects."""
        if self.friedman is None:
            return np.zeros((len(self.methods),) * 2, bool)
        is_open = (self.friedman < LEVEL) | self.has_failed | self.has_failed[:, None]
        return (self.pairs < LEVEL) & is_open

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
            method: {s for s in by if (x := s.spread(method, by[s])) and x.is_representative}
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


def _places(failures: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """Ranks by the failures, and among equal failures by the losses."""
    return _ranks(failures * losses.shape[-1] + _ranks(losses))


def _size(block: set[Setting], team: list[Entrant]) -> int:
    return len(block) * (len(team) - 1)


def _ranking(by: dict[Setting, Metric], team: list[Entrant]) -> Ranking:
    spreads = {s: [s.spreads[method.label][by[s].name] for method in team] for s in by}
    losses = np.array([[_loss(spread, by[s]) for spread in spreads[s]] for s in by])
    failures = np.array([[len(spread.failures) for spread in spreads[s]] for s in by])
    fits = np.array([[x.finished + len(x.failed) for x in spreads[s]] for s in by])
    order = np.argsort(_places(failures, losses).mean(axis=0), kind="stable")
    columns = (each[:, order] for each in (losses, failures, fits))
    return Ranking(list(by.values()), list(by), [team[i] for i in order], *columns)


def _loss(spread: Spread, metric: Metric) -> float:
    if spread.mean is None:
        return np.inf
    # Rounded, so that equal means tie whatever the order of their terms.
    return float(f"{spread.mean:.12g}") * (-1 if metric.higher_is_better else 1)


def _doubled_ranks(gaps: np.ndarray) -> np.ndarray:
    """Of the gaps' sizes, with ties at their mean rank. A gap of 0 is not ranked, and gets 0."""
    doubled = np.zeros(len(gaps), int)
    doubled[gaps != 0] = 2 * _ranks(np.abs(gaps[gaps != 0]).round(9))
    return doubled


def _positive_ranks(gaps: np.ndarray) -> int:
    return int(_doubled_ranks(gaps)[gaps > 0].sum())


def _wilcoxon(gaps: np.ndarray) -> float:
    """The exact two-sided p-value if the gaps lean below 0, and otherwise 1.

    SciPy is exact under ties only up to 13 scenarios, by a permutation test that takes a second a
    pair. Twice a rank is a whole number, so the null distribution is a few convolutions.
    """
    tail = np.zeros(_positive_ranks(gaps) + 1)
    tail[0] = 1
    for step in _doubled_ranks(gaps)[gaps != 0]:
        tail[step:] += tail[:-step]
        tail /= 2
    return min(1.0, 2 * float(tail.sum()))
