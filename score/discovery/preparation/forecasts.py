"""Forecast each row of a series from the rows before it, its trend and its seasons."""

from collections.abc import Sequence

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.signal import lfilter

from score.discovery.preparation.seasons import season

LAGS = 3
MEMORIES = (0.5, 0.8, 0.95, 0.99)  # of exponentially weighted means
TREND_DEGREE = 6
MOST_SEASONS = 8
COST = 12.0  # twice the log likelihood that a term must gain


def forecast(x: np.ndarray, starts: np.ndarray, factors: Sequence[np.ndarray] = ()) -> np.ndarray:
    """(n,) for x (n,), which has variance 1 and may have gaps. It means nothing at the ``starts``.

    starts (n,): for each row, the first row of its series.
    factors: codes (n,) of categories, whose effects the forecast leaves for the method to find.

    The terms are chosen stepwise, so a first-order autoregression gets just its previous row.
    """
    n, seen = len(x), ~np.isnan(x)
    frequencies = _seasons(np.nan_to_num(without_means(x, factors)))
    lags = {*range(1, LAGS + 1), *(round(1 / f) for f in frequencies)}
    latest = np.maximum.accumulate(np.where(seen, np.arange(n), 0))
    held = np.where(latest >= starts, np.nan_to_num(x)[latest], 0)
    terms = [held[np.maximum(np.arange(n) - lag, starts)] for lag in sorted(lags)]
    terms += [_weighted_mean(x, starts, memory) for memory in MEMORIES]
    terms += [wave for f in frequencies for wave in _waves(f, n)]
    if not starts.any():
        terms += list(legvander(np.linspace(-1, 1, n), TREND_DEGREE).T[1:])
    rows, F = seen & (np.arange(n) > starts), np.array(terms)
    codes = [np.zeros(rows.sum(), int), *(factor[rows] for factor in factors)]
    centred = np.array([without_means(f[rows], codes) for f in (*F, x)])
    return _stepwise(centred @ centred.T, rows.sum()) @ F


def without_means(x: np.ndarray, factors: Sequence[np.ndarray]) -> np.ndarray:
    """x (n,) less the mean of each level of each factor in turn. Its gaps stay."""
    seen = ~np.isnan(x)
    for codes in factors:
        means = np.bincount(codes, np.where(seen, x, 0)) / np.bincount(codes, seen).clip(1)
        x = x - means[codes]
    return x


def _waves(frequency: float, n: int) -> np.ndarray:
    angle = 2 * np.pi * frequency * np.arange(n)
    return np.array([np.cos(angle), np.sin(angle)])


def _seasons(x: np.ndarray) -> list[float]:
    found: list[float] = []
    while len(found) < MOST_SEASONS and (frequency := season(x)):
        waves = _waves(frequency, len(x)).T
        x = x - waves @ np.linalg.lstsq(waves, x, rcond=1e-6)[0]
        found.append(frequency)
    return found


def _weighted_mean(x: np.ndarray, starts: np.ndarray, memory: float) -> np.ndarray:
    """(n,) over the earlier rows of the same series, with weights that fall by ``memory`` a row."""
    sums = lfilter([0, 1], [1, -memory], [np.nan_to_num(x), ~np.isnan(x)])
    if starts.any():
        sums -= sums[:, starts] * memory ** (np.arange(len(x)) - starts).clip(
            max=-40 / np.log(memory)
        )
    return sums[0] / sums[1].clip(1e-6)


def _stepwise(G: np.ndarray, n: int) -> np.ndarray:
    """Coefficients (k,), from the cross products G (k + 1, k + 1) of k terms and the response.

    The first term is always taken. Two series with only a trend would else have the same forecast.
    """
    rest = G.copy()
    chosen: list[int] = []
    while rest[-1, -1] > 1e-14 * G[-1, -1]:
        fresh = rest.diagonal()[:-1] > 1e-9 * n
        gains = np.where(fresh, rest[:-1, -1] ** 2 / rest.diagonal()[:-1].clip(1e-300), 0)
        best = int(gains.argmax()) if chosen or not fresh[0] else 0
        if (best or not fresh[0]) and gains[best] <= -np.expm1(-COST / n) * rest[-1, -1]:
            break
        chosen.append(best)
        rest -= np.outer(rest[best], rest[best]) / rest[best, best]
    coefficients = np.zeros(len(G) - 1)
    coefficients[chosen] = np.linalg.solve(G[np.ix_(chosen, chosen)], G[chosen, -1])
    return coefficients
