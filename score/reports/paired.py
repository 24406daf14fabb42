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
    # np.percentile takes several times as long, and a large study has thousands of these.
    low, high = np.interp([0.025, 0.975], _LEVELS, np.sort(_means(*spread.arrays)))
    return float(low), float(high)


def shared_seeds(a: Spread, b: Spread) -> list[int]:
    """The seeds on which each of the two has a value or a failure."""
    return sorted((a.values.keys() | a.failures) & (b.values.keys() | b.failures))


def bounds(a: Spread, b: Spread, higher_is_better: bool | None) -> tuple[float, float] | None:
    """The interval of ``a`` minus ``b``, where a failure counts as an infinitely bad value.

    So it is open on the side against the method that failed. If both did, there is none.
    """
    seeds = shared_seeds(a, b)
    lost_a, lost_b = (np.array([seed in x.failures for seed in seeds], bool) for x in (a, b))
    gap = difference(a, b)
    if not lost_a.any() and not lost_b.any():
        return interval(gap)
    if (lost_a.any() and lost_b.any()) or higher_is_better is None or len(seeds) < 2:
        return None
    # Times this sign, the method that failed is behind where the difference is positive.
    sign = (1 if lost_a.any() else -1) * (-1 if higher_is_better else 1)
    x = sign * np.array([gap.values.get(seed, 0.0) for seed in seeds])
    means = _means(x, np.array([a.weights[seed] for seed in seeds]))
    means[(lost_a | lost_b) @ _counts(len(seeds)) > 0] = np.inf
    least = float(np.sort(means)[round(0.025 * RESAMPLES)])
    return (least, np.inf) if sign > 0 else (-np.inf, -least)


def _means(x: np.ndarray, w: np.ndarray) -> np.ndarray:
    """(RESAMPLES,): the weighted mean of each resample."""
    return np.asarray((w * x) @ _counts(len(x)) / _totals(tuple(w)))


@lru_cache(8)
def _totals(weights: tuple[float, ...]) -> np.ndarray:
    return np.array(weights) @ _counts(len(weights))


@lru_cache(8)
def _counts(n: int) -> np.ndarray:
    """(n, RESAMPLES): how often each seed is drawn. Fixed, so no interval depends on other rows."""
    counts = np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), RESAMPLES)
    return np.ascontiguousarray(counts.T, float)
