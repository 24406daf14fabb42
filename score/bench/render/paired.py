"""Differences between two methods on the same data sets, with bootstrap intervals."""

from functools import lru_cache

import numpy as np

from score.bench.render.summary import Spread

RESAMPLES = 10_000


def difference(a: Spread, b: Spread) -> Spread:
    """``a`` minus ``b``, on the seeds where both have a value."""
    gaps = {seed: x - b.values[seed] for seed, x in a.values.items() if seed in b.values}
    return Spread(gaps, a.weights, len(gaps), a.seeds)


def interval(spread: Spread) -> tuple[float, float] | None:
    """The 95% percentile bootstrap interval of the weighted mean."""
    if spread.n < 2:
        return None
    (x, w), counts = spread.arrays, _counts(spread.n)
    low, high = np.percentile(counts @ (w * x) / (counts @ w), [2.5, 97.5])
    return float(low), float(high)


@lru_cache(8)
def _counts(n: int) -> np.ndarray:
    """How often each resample draws each seed. Fixed, so no interval depends on other rows."""
    return np.random.default_rng(0).multinomial(n, np.full(n, 1 / n), RESAMPLES).astype(float)
