"""What each edge does to its effect: its curve, strength and sign."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from score.discovery.regression import Regressions, evenly_spaced_rows
from score.numerics.additive import AdditiveFit

# A curve is nearly linear if its nonlinear part has under the first share of its variance. The
# second share applies if that part explains no more than a spline would by chance, which is
# CHANCE_FIT times the residual variance.
CURVATURE_SHARES = (0.01, 0.25)
CHANCE_FIT = 15.0
# An edge is mostly joint if the additive model finds under this share of its strength.
ADDITIVE_SHARE = 0.25
# A curve is monotone if it turns back by under the first share of its range, beyond its standard
# errors, and by under the second share in all.
REVERSAL_SHARES = (0.03, 0.2)
_SHOWN_ROWS = 200
_GROUPS = 20


@dataclass(frozen=True, eq=False)
class Effect:
    """One term of its child's additive model, in the data's units, with the others held at 0.

    ``y`` ± 2 ``error`` at the grid ``x``; ``points`` (2, k) are some of the partial residuals.
    If the cause has ``levels``, x is their positions, and ``more_levels`` counts those not shown.
    If the child has, y is the share of ``level``.
    strength: the share of the child's variance that only this cause explains, jointly or alone.
    sign: 1 or -1 for a monotone curve, and else NaN.
    joint: whether the cause acts mostly with others, so that the curve shows little of it.
    collinear: whether other causes determine this one, and were left out to measure it.
    """

    x: np.ndarray
    y: np.ndarray
    error: np.ndarray
    points: np.ndarray
    linear_gaussian: bool
    # The first release's pickles lack what follows, and so get these defaults.
    strength: float = np.nan
    sign: float = np.nan
    joint: bool = False
    levels: Sequence[str] = ()
    level: str | None = None
    more_levels: int = 0
    collinear: bool = False


def effects_on(
    j: int,
    parents: list[int],
    models: Regressions,
    binary: Mapping[int, Sequence[str]],
    has_gaussian_noise: Callable[[int], bool],
    auxiliary: Collection[int] = (),
) -> dict[tuple[int, int], Effect]:
    """The edges from ``parents`` into j, but for those from ``auxiliary`` columns.

    ``binary`` names the 0 and the 1 of two-level text. Causes that determine each other, such as a
    total and its parts, cannot be held apart. Each is measured with the rest of them left out.
    """
    X, Z, words = models.X, models.Z, {**models.levels, **binary}

    @cache
    def additive_fits(causes: tuple[int, ...]) -> list[AdditiveFit]:
        return [models.additive(y, causes) for y in models.responses(j)]

    effects = {}
    for i, collinear in models.collinear(parents).items():
        if i in auxiliary:
            continue
        others = [parent for parent in parents if parent not in collinear]
        causes = tuple(sorted([i, *others]))
        k, fits = causes.index(i), additive_fits(causes)
        whole, without = models.fit(j, causes), models.fit(j, others)
        strength = float(np.clip(without.share - whole.share, 0, 1))
        alone = without.additive_share - whole.additive_share
        jointly = bool(others) and strength - alone > CHANCE_FIT * whole.share / len(Z)
        joint = jointly and alone < ADDITIVE_SHARE * strength
        # For a categorical effect, show the level whose share changes most.
        terms = [fit.curve(k, Z[:, i])[0] for fit in fits]
        shown = int(np.argmax(np.var(terms, axis=1)))
        fit, term = fits[shown], terms[shown]
        code = int(models.common_values(j)[shown]) if j in models.levels else 1
        signed = not (joint or {i, j} & set(models.levels))
        linear = (
            not models.discrete[[i, j]].any()
            and not (jointly and alone < (1 - ADDITIVE_SHARE) * strength)
            and _is_straight(Z[:, i], term, fit.rss / fit.df)
            and all(map(has_gaussian_noise, (j, i)))
        )

        x = models.common_values(i) if i in words else np.linspace(X[:, i].min(), X[:, i].max(), 60)
        y, error = fit.curve(k, x if i in models.levels else _converted(x, X[:, i], Z[:, i]))
        own = X[:, j] == code if j in models.levels else X[:, j]
        mean, scale = own.mean(), np.ptp(1.0 * own) / np.ptp(fit.y)
        y, points = mean + scale * y, np.array([X[:, i], mean + scale * (term + fit.residuals)])
        levels = [words[i][int(value)] for value in x] if i in words else ()
        if levels:  # number the levels that are shown from 0
            points = points[:, np.isin(points[0], x)]
            points[0], x = np.searchsorted(x, points[0]), np.arange(len(x), dtype=float)
        if j in words:  # single rows of 0 and 1 would show nothing
            y, points = y.clip(0, 1), _group_means(*points)
        effects[i, j] = Effect(
            x,
            y,
            scale * error,
            points[:, evenly_spaced_rows(points.shape[1], _SHOWN_ROWS)],
            bool(linear),
            strength,
            _sign(fit, k, Z[:, i]) if signed else np.nan,
            bool(joint),
            levels,
            words[j][code] if j in words else None,
            len(words.get(i, ())) - len(levels),
            len(collinear) > 1,
        )
    return effects


def _converted(x: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """x in the units of ``new``, which is ``old`` rescaled."""
    return new[0] + (x - old[0]) / np.ptp(old) * np.ptp(new)


def _group_means(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """(2, k): the means of x and y at each value of x, or in equal groups if it has many."""
    values, group = np.unique(x, return_inverse=True)
    if len(values) > _GROUPS:
        group = np.argsort(np.argsort(x)) * _GROUPS // len(x)
    return np.array([np.bincount(group, v) for v in (x, y)]) / np.bincount(group)


def _is_straight(z: np.ndarray, term: np.ndarray, noise: float) -> bool:
    curvature = np.var(term - z * (z @ term) / len(z))
    least, most = np.multiply(CURVATURE_SHARES, term.var())
    return bool(curvature < np.clip(CHANCE_FIT * noise / len(z), least, most))


def _sign(fit: AdditiveFit, k: int, z: np.ndarray) -> float:
    """Use the central 98% of the cause's values, because splines are unreliable at the ends."""
    values, grid = np.unique(z), np.quantile(z, np.linspace(0.01, 0.99, 50), method="nearest")
    y, error = fit.curve(k, grid if grid[0] < grid[-1] else values[[0, -1]])
    sign = np.sign(y[-1] - y[0])
    if abs(y[-1] - y[0]) <= 2 * (error[0] + error[-1]):
        return np.nan

    def turn(margin: np.ndarray) -> float:
        return np.max(np.maximum.accumulate(sign * y - margin) - (sign * y + margin)) / np.ptp(y)

    return (
        sign
        if turn(error) < REVERSAL_SHARES[0] and turn(0 * error) < REVERSAL_SHARES[1]
        else np.nan
    )
