"""What each edge does to its effect: its curve, strength and sign."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from score.discovery.regression import Regressions, evenly_spaced_rows
from score.numerics.additive import AdditiveFit

# A curve is nearly linear if its nonlinear part has under the first share of its variance. The
# second share applies if that part explains no more than a spline would by chance, which is
# CHANCE_FIT times the residual variance.
CURVATURE_SHARES = (0.01, 0.25)
CHANCE_FIT = 15.0
GAUSSIAN_LEVEL = 0.01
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
    If the cause has ``levels``, x is their codes. If the child has, y is the share of ``level``.
    strength: the share of the child's variance that only this cause explains, jointly or alone.
    sign: 1 or -1 for a monotone curve, and else NaN.
    joint: whether the cause acts mostly with others, so that the curve shows little of it.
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


def effects_on(
    j: int, A: np.ndarray, models: Regressions, binary: Mapping[int, Sequence[str]]
) -> dict[tuple[int, int], Effect]:
    """The edges of A into j. ``binary`` names the 0 and the 1 of two-level text."""
    X, Z, words = models.X, models.Z, {**models.levels, **binary}
    parents = np.flatnonzero(A[:, j]).tolist()
    n, whole = len(Z), models.fit(j, parents)
    fits = [models.additive(y, parents) for y in models.responses(j)]
    effects = {}
    for k, i in enumerate(parents):
        without = models.fit(j, parents[:k] + parents[k + 1 :])
        strength = float(np.clip(without.share - whole.share, 0, 1))
        alone = without.additive_share - whole.additive_share
        jointly = len(parents) > 1 and strength - alone > CHANCE_FIT * whole.share / n
        joint = jointly and alone < ADDITIVE_SHARE * strength
        # For a categorical effect, show the level whose share changes most.
        terms = [fit.curve(k, Z[:, i])[0] for fit in fits]
        shown = int(np.argmax(np.var(terms, axis=1)))
        fit, term = fits[shown], terms[shown]
        signed = not (joint or {i, j} & set(models.levels))
        linear = (
            not models.discrete[[i, j]].any()
            and not (jointly and alone < (1 - ADDITIVE_SHARE) * strength)
            and _is_straight(Z[:, i], term, fit.rss / fit.df)
            and all(_has_gaussian_noise(v, A, models) for v in (j, i))
        )

        x = np.unique(X[:, i]) if i in words else np.linspace(X[:, i].min(), X[:, i].max(), 60)
        y, error = fit.curve(k, x if i in models.levels else _converted(x, X[:, i], Z[:, i]))
        own = X[:, j] == shown if j in models.levels else X[:, j]
        mean, scale = own.mean(), np.ptp(1.0 * own) / np.ptp(fit.y)
        y, partial = mean + scale * y, mean + scale * (term + fit.residuals)
        points = np.array([X[:, i], partial])[:, evenly_spaced_rows(n, _SHOWN_ROWS)]
        if j in words:  # single rows of 0 and 1 would show nothing
            y, points = y.clip(0, 1), _group_means(X[:, i], partial)
        effects[i, j] = Effect(
            x,
            y,
            scale * error,
            points,
            bool(linear),
            strength,
            _sign(fit, k, Z[:, i]) if signed else np.nan,
            bool(joint),
            words.get(i, ()),
            words[j][1 if j in binary else shown] if j in words else None,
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


def _has_gaussian_noise(j: int, A: np.ndarray, models: Regressions) -> bool:
    noise = models.fit(j, np.flatnonzero(A[:, j]).tolist()[: models.most_parents]).values
    return bool(
        stats.jarque_bera(noise[evenly_spaced_rows(len(noise), 2000)]).pvalue > GAUSSIAN_LEVEL
    )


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
