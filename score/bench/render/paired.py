"""Differences between two methods on the same data sets, with bootstrap intervals."""

from dataclasses import dataclass
from functools import cache
from itertools import combinations

import numpy as np

from score.bench.render.summary import Metric, Scenario, Study

RESAMPLES = 10_000


@dataclass(frozen=True, eq=False)
class Difference:
    """``method`` minus ``reference``, over the ``n`` seeds on which both have a value."""

    scenario: Scenario
    method: str
    reference: str
    metric: Metric
    mean: float
    interval: tuple[float, float] | None
    n: int
    seeds: int


def differences(study: Study) -> list[Difference]:
    """Every pair of methods, the later minus the earlier."""
    runs = study.results.runs
    left_out = {"precision", "recall"}  # F1 stands for both
    if {"sid", "parent_aid"} <= set(runs) and runs["sid"].equals(runs["parent_aid"]):
        left_out.add("parent_aid")
    metrics = [metric for metric in study.metrics if metric.name not in left_out]
    found = []
    for scenario in study.scenarios:
        labels = [method.label for method in study.methods_in(scenario)]
        for reference, method in combinations(labels, 2):
            for metric in metrics:
                a, b = (scenario.samples[label][metric.name] for label in (method, reference))
                gaps = np.array([a.values[s] - b.values[s] for s in a.values if s in b.values])
                if len(gaps):
                    estimate = float(gaps.mean()), interval(gaps), len(gaps), a.seeds
                    found.append(Difference(scenario, method, reference, metric, *estimate))
    return found


def interval(gaps: np.ndarray) -> tuple[float, float] | None:
    """The 95% percentile bootstrap interval of the mean."""
    if len(gaps) < 2:
        return None
    low, high = np.percentile(_counts(len(gaps)) @ gaps / len(gaps), [2.5, 97.5])
    return float(low), float(high)


@cache
def _counts(n: int) -> np.ndarray:
    """How often each resample draws each seed. Fixed, so no interval depends on other rows."""
    return np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), RESAMPLES).astype(float)
