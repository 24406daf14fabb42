"""Mean ranks over scenarios, and whether the scenarios are enough to tell the methods apart."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from score.reports import independence, significance
from score.reports.naming import counted
from score.reports.significance import LEVEL
from score.reports.summary import ENOUGH_SEEDS, Method, Metric, Scenario, Spread, Summary

FAILURE_RULE = (
    "In a scenario, a method ranks behind every method with fewer failures. A method with any "
    "failure wins no test, and loses one without the correction."
)


@dataclass(frozen=True, eq=False)
class Ranking:
    """Some methods on the scenarios that all of them ran. The methods stand best first.

    losses: (scenarios, methods), the means, signed so that lower is better.
    failures, fits: (scenarios, methods), how many seeds failed and how many were run.
    is_main: whether it is the first for its family. Later ones take in what that left out.
    """

    metric: Metric
    scenarios: list[Scenario]
    methods: list[Method]
    losses: np.ndarray
    failures: np.ndarray
    fits: np.ndarray
    is_main: bool

    @property
    def label(self) -> str:
        return self.metric.label

    @property
    def family(self) -> str:
        """Such as "pairs, blind". It is empty if the study names no families."""
        first = self.scenarios[0]
        return ", ".join(filter(None, (first.family, "blind" * first.is_blind)))

    @property
    def suffix(self) -> str:
        """What tells its figures' files from those of the other families."""
        words = self.family or "recorded" * self.scenarios[0].is_recorded
        return "".join(f"_{word}" for word in re.findall(r"\w+", words))

    @property
    def scope(self) -> str:
        count, sources = len(self.scenarios), len({s.source for s in self.scenarios})
        if self.family:
            words = f"{counted(count, 'scenario')} from {counted(sources, 'source')}"
            return f"{words} ({self.family})"
        return counted(
            count, f"{'recorded' if self.scenarios[0].is_recorded else 'simulated'} scenario"
        )

    @cached_property
    def ranks(self) -> np.ndarray:
        """(scenarios, methods)"""
        return _places(self.failures, self.losses)

    @cached_property
    def mean_ranks(self) -> np.ndarray:
        """(methods,)"""
        return _mean_ranks(self.scenarios, self.ranks)

    @cached_property
    def places(self) -> list[int]:
        """Each method's place by mean rank, from 1. Methods that tie share the better place."""
        return [1 + int((self.mean_ranks < rank).sum()) for rank in self.mean_ranks]

    @cached_property
    def has_failed(self) -> np.ndarray:
        """(methods,)"""
        return self.failures.sum(axis=0) > 0

    @cached_property
    def units(self) -> list[list[int]]:
        return independence.units(self.scenarios)

    @cached_property
    def why_untested(self) -> str:
        """Why no test could reject, or "" if one could."""
        k, there = len(self.methods), len(self.units)
        if there < (needed := significance.units_needed(k * (k - 1) // 2)):
            return (
                f"Too few scenarios to test: {there} independent, where {k} methods need {needed}"
            )
        return f"Too few seeds to test: under {ENOUGH_SEEDS}" * int(self.fits.min() < ENOUGH_SEEDS)

    @cached_property
    def friedman(self) -> float | None:
        """The p-value that all methods rank alike, or None if nothing is tested."""
        return None if self.why_untested else significance.friedman(_pooled(self.ranks, self.units))

    @cached_property
    def pairs(self) -> np.ndarray:
        """(methods, methods): corrected p-values that two methods do equally well."""
        losses, failures = (_pooled(each, self.units) for each in (self.losses, self.failures))
        return significance.pairwise(
            losses, failures > 0, significance.all_pairs(len(self.methods))
        )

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
        return self.why_untested or f"Friedman's test: p = {self.friedman:.2g}"

    def cost(self, method: Method, time: Metric) -> tuple[float | None, str]:
        """The mean time of a fit, and its machines' letters if the methods' machines differ."""

        def machines(each: Method) -> list[str]:
            return [s.spreads[each.label][time.name].machines for s in self.scenarios]

        means = [s.spreads[method.label][time.name].mean for s in self.scenarios]
        known = [mean for mean in means if mean is not None]
        is_mixed = any(
            len({*row} - {""}) > 1 for row in zip(*map(machines, self.methods), strict=True)
        )
        letters = sorted({x for each in machines(method) for x in each.split("+") if x})
        return float(np.mean(known)) if known else None, "+".join(letters) * is_mixed


def rankings(
    summary: Summary, metric: Metric | None = None, chosen: bool = False, least: int = 2
) -> Iterator[Ranking]:
    """One or more for each family. By default each scenario is ranked by its headline metric.

    Families that the user's own methods ran come first. Of the scenarios that have no family, the
    simulated ones are ranked apart from the recorded ones.

    A method is ranked only where it ran. A family's main ranking is the largest block of methods by
    scenarios that has the user's own methods. Further blocks take in the methods and scenarios that
    it leaves out. If the methods were ``chosen``, there is one block: the scenarios that all of
    them ran. Otherwise oracles stay out. A block has at ``least`` so many methods.
    """
    families: dict[tuple[object, Metric], list[Scenario]] = {}
    for s in sorted(
        summary.scenarios,
        key=lambda s: () if s.family else (not s.is_blind, s.is_recorded, s.is_pairs),
    ):
        m = metric or summary.headline(s)
        # The two directions of a pair are one equivalence class.
        if m.higher_is_better is not None and not (s.is_pairs and m.name == "shd_cpdag"):
            families.setdefault(((s.is_blind, s.family or s.is_recorded), m), []).append(s)
    found = [[*_blocks(summary, each, m, chosen, least)] for (_, m), each in families.items()]
    for blocks in sorted(filter(None, found), key=lambda b: not {*b[0].methods} & {*summary.own}):
        yield from blocks


def _blocks(
    summary: Summary, scenarios: list[Scenario], metric: Metric, chosen: bool, least: int
) -> Iterator[Ranking]:
    ran = {
        method: {s for s in scenarios if (x := s.spread(method, metric)) and x.is_representative}
        for method in summary.methods
        if chosen or not method.is_oracle
    }
    blocks = [set.intersection(*ran.values())] if chosen else list(ran.values())
    teams = [(block, [method for method in ran if block <= ran[method]]) for block in blocks]
    teams = [(block, team) for block, team in teams if block and len(team) >= least]
    own = {*summary.own} if ran.keys() - {*summary.own} else set()
    teams.sort(key=lambda b: (-len({*b[1]} & own), -len(b[0]) * (len(b[1]) - 1)))
    placed: set[Method | Scenario] = set()
    for block, team in teams:
        if not placed >= {*team, *block}:
            yield _ranking(metric, [s for s in scenarios if s in block], team, not placed)
            placed |= {*team, *block}


def _ranking(
    metric: Metric, scenarios: list[Scenario], team: list[Method], is_main: bool
) -> Ranking:
    spreads = [[s.spreads[method.label][metric.name] for method in team] for s in scenarios]
    losses = np.array([[_loss(spread, metric) for spread in row] for row in spreads])
    failures = np.array([[len(spread.failures) for spread in row] for row in spreads])
    fits = np.array([[x.finished + len(x.failed) for x in row] for row in spreads])
    order = np.argsort(_mean_ranks(scenarios, _places(failures, losses)), kind="stable")
    losses, failures, fits = (each[:, order] for each in (losses, failures, fits))
    return Ranking(metric, scenarios, [team[i] for i in order], losses, failures, fits, is_main)


def _places(failures: np.ndarray, losses: np.ndarray) -> np.ndarray:
    """Ranks by the failures, and among equal failures by the losses."""
    return significance.ranks(failures * losses.shape[-1] + significance.ranks(losses))


def _mean_ranks(scenarios: list[Scenario], ranks: np.ndarray) -> np.ndarray:
    return _pooled(ranks, independence.sources(scenarios)).mean(axis=0).round(9)


def _pooled(values: np.ndarray, groups: list[list[int]]) -> np.ndarray:
    """(groups, methods): the mean of each group's rows."""
    return np.array([values[group].mean(axis=0) for group in groups])


def _loss(spread: Spread, metric: Metric) -> float:
    if spread.mean is None:
        return np.inf
    # The mean is rounded, so that equal means tie whatever the order of their terms.
    return float(f"{spread.mean:.12g}") * (-1 if metric.higher_is_better else 1)
