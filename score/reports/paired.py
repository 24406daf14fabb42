"""Differences between two methods on the same data sets, with bootstrap intervals."""

from functools import lru_cache

import numpy as np

from score.reports.summary import Spread

RESAMPLES = 10_000
_LEVELS = np.linspace(0, 1, RESAMPLES)


def difference(a: Spread, b: Spread) -> Spread:
    """``a`` minus ``b``, on the seeds where both have a value."""
    gaps = {seed: x - b.values[seed] for seed, x in a.values.items() if seed in b.values}
    return Spread(gaps, a.weights, len(gaps), a.seeds)


def interval(spread: Spread) -> tuple[float, float] | None:
    """The 95% percentile bootstrap interval of the weighted mean."""
    if spread.n < 2:
        return None
    x, w = spread.arrays
    means = np.sort((w * x) @ _counts(spread.n) / _totals(tuple(w)))
    # np.percentile takes several times as long, and a large study has thousands of these.
    low, high = np.interp([0.025, 0.975], _LEVELS, means)
    return float(low), float(high)


@lru_cache(8)
def _totals(weights: tuple[float, ...]) -> np.ndarray:
    return np.array(weights) @ _counts(len(weights))


@lru_cache(8)
def _counts(n: int) -> np.ndarray:
    """(n, RESAMPLES): how often each seed is drawn. Fixed, so no interval depends on other rows."""
    counts = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), RESAMPLES)
    return np.ascontiguousarray(counts.T, float)
