"""Features of several parents at once, which a regression takes in where its residuals ask."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from score.estimators.score_gp.columns import standardised
from score.estimators.score_gp.flex.features import MOST_QUADRATIC, quadratic
from score.estimators.score_gp.flex.ridge import Design, critical, passes

NEW_PRODUCTS = 4  # in one round
WIDEST_PRODUCT = 60


class Products:
    """The products of pairs of ``factors`` that a regression has not yet taken in."""

    def __init__(self, factors: Sequence[np.ndarray]) -> None:
        self.factors, self.widths = factors, [F.shape[1] for F in factors]
        self.waiting = [
            (a, b)
            for a, b in combinations(range(len(factors)), 2)
            if self.widths[a] * self.widths[b] <= WIDEST_PRODUCT
        ]
        self.cost = np.log(max(len(self.waiting), 1))

    def admit(self, design: Design, E: np.ndarray, weight: np.ndarray, a: float) -> bool:
        """Add those that best explain the residuals E (m, r). Says whether there were any."""
        if not self.waiting:
            return False
        L, starts = np.hstack(self.factors), np.cumsum([0, *self.widths[:-1]])
        chi = sum(((L.T * (e * weight)) @ L) ** 2 for e in E.T)
        chi /= np.maximum((L.T**2 * weight**2) @ L**2, 1e-9)
        chi = np.add.reduceat(np.add.reduceat(chi, starts), starts, axis=1)
        surplus = {
            (i, j): chi[i, j] - critical(self.widths[i] * self.widths[j] * E.shape[1])
            for i, j in self.waiting
        }
        best = sorted((pair for pair in surplus if surplus[pair] > 0), key=surplus.__getitem__)
        best = best[-NEW_PRODUCTS:]
        if best:
            design.add([_product(self.factors[i], self.factors[j]) for i, j in best], a, self.cost)
        self.waiting = [pair for pair in self.waiting if pair not in best]
        return bool(best)


class Curvature:
    """Second-order features of all the parents together, not yet taken in.

    lines: each numeric parent as a column (m, 1).
    """

    def __init__(self, lines: Sequence[np.ndarray]) -> None:
        self.waiting: list[Callable[[np.ndarray], np.ndarray]] = [_bend] if len(lines) > 1 else []
        if 2 < len(lines) <= MOST_QUADRATIC:
            squares = quadratic(np.hstack(lines))
            self.waiting += [lambda mean: squares, lambda mean: _modulation(mean, squares)]

    def admit(
        self, design: Design, E: np.ndarray, weight: np.ndarray, a: float, mean: np.ndarray
    ) -> bool:
        """Add those that explain the residuals E (m, 1) of ``mean``. Says whether any did."""
        count = len(self.waiting)
        for features in list(self.waiting):
            if passes((F := features(mean)) * weight[:, None], E):
                design.add([F], a / F.shape[1], 0)
                self.waiting.remove(features)
        return len(self.waiting) < count


def _product(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    F = (A[:, :, None] * B[:, None, :]).reshape(len(A), -1)
    return F - F.mean(axis=0)


def _bend(mean: np.ndarray) -> np.ndarray:
    """(m, 2): the square and the cube of the fitted mean, less their straight parts.

    Parents that multiply, or that add up inside a curve, bend the fit against its own mean.
    """
    z = np.clip(standardised(mean), -4, 4)
    F = standardised(np.column_stack([z * z, z * z * z]))
    return standardised(F - np.outer(z, z @ F) / len(z)) * [1, 0.5]


def _modulation(mean: np.ndarray, F: np.ndarray) -> np.ndarray:
    """The fitted mean times the parents' products F (m, q): some parents may scale the others."""
    z = np.clip(standardised(mean), -4, 4)
    return standardised(z[:, None] * F - np.outer(z, z**2 @ F) / len(z))
