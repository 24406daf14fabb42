"""The noise of one node, σ(parents) · ε, learned around any model's held-out predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander
from scipy.special import erf

from score.estimators.score_gp.flex.density import Shape, learn_shape
from score.estimators.score_gp.flex.intervals import Intervals
from score.estimators.score_gp.flex.likelihood import Residuals, residuals
from score.estimators.score_gp.flex.scale import learn_scale

# Flexible noise lets both directions fit almost alike, and then small misfits would decide. So its
# gain over Gaussian noise counts at a little under its worth, which favours the plainer model.
GAIN_WEIGHT = 0.9
GAUSSIAN_CHI2 = 8.0  # Below this, the smooth test finds no shape that could pay its cost.
SIZE_TO_SIGMA = np.sqrt(np.pi / 2)


@dataclass(frozen=True, eq=False)
class Scaled:
    """Residuals under one choice of σ, and what that choice costs in nats."""

    residuals: Residuals
    cost: float

    @property
    def value(self) -> float:
        return self.residuals.log_p.sum() - self.cost


@dataclass(frozen=True, eq=False)
class Noise:
    """The best noise: its log probability ``value`` after all costs.

    gain: the part of the value that is due to a learned scale and shape.
    shape_gain: the part that is due to the shape.
    """

    value: float
    gain: float
    shape_gain: float
    residuals: Residuals
    shape: Shape | None

    def normal_scores(self) -> np.ndarray:
        """(m,): the residuals on the scale of a standard Gaussian."""
        return self.shape.normal_scores() if self.shape else self.residuals.centre.clip(-4, 4)


def scales(
    y: Intervals,
    mean: np.ndarray,
    sigma: np.ndarray,
    extra: np.ndarray,
    groups: Sequence[np.ndarray],
) -> list[Scaled]:
    """A constant σ, and then a learned one if the residuals call for it. Arrays are (m,).

    sigma: a first guess. extra: the variance of the prediction ``mean`` itself.
    """
    constant = residuals(y, mean, np.full(len(mean), np.sqrt(np.mean(sigma**2))), extra)
    guessed = residuals(y, mean, sigma, extra) if np.ptp(sigma) else constant
    learned = learn_scale(guessed.size * guessed.sigma, groups)
    if learned is None:
        return [Scaled(constant, 0.0)]
    size, cost = learned
    return [Scaled(constant, 0.0), Scaled(residuals(y, mean, SIZE_TO_SIGMA * size, extra), cost)]


def best_noise(y: Intervals, choices: Sequence[Scaled], shaped: bool) -> Noise:
    """The best of the ``choices`` of σ, each with a learned shape where that pays."""
    options: list[tuple[float, Residuals, Shape | None]] = []
    for choice in choices:
        options.append((choice.value, r := choice.residuals, None))
        if shaped and not _looks_gaussian(r):
            shape = learn_shape((y.low - r.mean) / r.spread, (y.high - r.mean) / r.spread)
            if shape is not None:
                options.append((shape.log_p.sum() - shape.cost - choice.cost, r, shape))
    value, r, shape = max(options, key=lambda option: option[0])
    plain, gain = choices[0], GAIN_WEIGHT * (value - choices[0].value)
    shape_gain = GAIN_WEIGHT * (value - max(choice.value for choice in choices))
    return Noise(plain.value + gain, gain, shape_gain, r, shape)


def _looks_gaussian(r: Residuals) -> bool:
    """By Neyman's smooth test. It only spares the fit of a shape that would not pay."""
    moments = legvander(erf(r.centre / np.sqrt(2)), 6).sum(axis=0)[1:]
    chi2 = moments**2 @ np.arange(3, 15, 2) / len(r.centre)
    return bool(chi2 < GAUSSIAN_CHI2 and r.inlier.min() > 0.5)
