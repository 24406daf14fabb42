"""A node's mean as splines of its parents and their products, in time linear in n.

Unlike the Gaussian process, it weights the rows by their noise, and it can fit a category.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from score.estimators.score_gp.columns import MOST_QUADRATIC, Columns, quadratic, standardised
from score.estimators.score_gp.noise import TRUST, gaussian, learn_scale, noise_gain, scale_features
from score.estimators.score_gp.ridge import Design, critical, passes, ridge

ROUNDS = 3
NEW_PRODUCTS = 4  # in one round
HUBER = 4.0  # residuals past this many mean sizes are down-weighted
CLASS_SWEEPS = 12
CLASS_FEATURES = 6
WIDEST_PRODUCT = 60


@dataclass(frozen=True, eq=False)
class SmoothFit:
    """evidence: log p(y | parents) over that of n standard Gaussians.

    gain: the part of it that is due to the noise's scale and shape.
    E (n, r): standardised residuals, a column for a number and one for each level of a category.
    weight (n,): each row's 1 / σ.
    target: the column of ``Columns.y`` that was fitted.
    """

    evidence: float
    gain: float
    E: np.ndarray
    weight: np.ndarray
    target: int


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
        """Add those that best explain the residuals E (n, r). Says whether there were any."""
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


def regress(
    columns: Columns,
    target: int,
    parents: Sequence[int],
    extra: Sequence[np.ndarray] = (),
    scaled: bool = True,
    shaped: bool = True,
) -> SmoothFit:
    """The column ``target`` of y on its parents, and on ``extra`` features of them.

    The mean, its products and the scale are fitted in turn. The noise is then judged on
    leave-one-out residuals, so that a closer fit of the mean cannot pass for a smaller scale.
    """
    n, y = columns.n, columns.y[:, target]
    lines = [columns.smooth[c][:, :1] for c in parents if not columns.discrete[c]]
    curves = [columns.smooth[c][:, int(not columns.discrete[c]) :] for c in parents]
    design = Design(n, [*lines, *curves, *extra], 0.1)
    products = Products([columns.low[c] for c in parents])
    w, scales = np.ones(n), scale_features(columns, parents if scaled else ())
    optional = {"bend": _bend} if len(parents) > 1 else {}
    if 2 < len(lines) <= MOST_QUADRATIC:
        squares = quadratic(np.hstack(lines))
        optional["quadratic"] = lambda mean: squares
        optional["factor"] = lambda mean: _factor(mean, squares)
    for left in range(ROUNDS - 1, -1, -1):
        fit = ridge(design, y, w, updates=5 if left == ROUNDS - 1 else 3)
        mean = design.F @ fit.beta
        leverage = np.minimum(w * np.einsum("ap,ap->a", design.F @ fit.V, design.F), 1 - 1e-9)
        # The residual without the row is (y - mean) / (1 - h), and its variance 1 / (1 - h).
        r = (y - mean) / np.sqrt(1 - leverage)
        scale = learn_scale(r, scales(mean))
        sigma = np.ones(n) if scale is None else scale.sigma
        size = np.abs(r / sigma)
        tame = np.minimum(1, HUBER * size.mean() / np.maximum(size, 1e-150)) if shaped else 1.0
        E = standardised(tame * r / sigma)[:, None]
        if not left:
            break
        grew = products.admit(design, E, 1 / sigma, 0.01)
        for name, features in list(optional.items()):
            if passes((F := features(mean)) / sigma[:, None], E):
                design.add([F], 0.01 / F.shape[1], 0)
                grew = bool(optional.pop(name))
        if not grew and scale is None and np.mean(tame) > 0.998:
            break
        w = tame / sigma**2
    # Exchange the working noise, Gaussian with the weights w, for the learned one.
    constant = fit.evidence - gaussian(r, 1 / np.sqrt(w)) + gaussian(r, np.ones(n))
    gain = noise_gain(r, scale, shaped)
    return SmoothFit(constant + gain, gain, E.astype("f4"), (1 / sigma).astype("f4"), target)


def classify(columns: Columns, node: int, parents: Sequence[int]) -> SmoothFit:
    """A node's levels on its parents, by multinomial logistic regression.

    Newton's method takes one level at a time, against the commonest. The evidence is Laplace's,
    on those blocks of the Hessian.
    """
    Y = columns.classes[node]
    assert Y is not None
    n, counts = columns.n, Y.sum(axis=0)
    Y, counts = Y[:, np.argsort(-counts, kind="stable")], -np.sort(-counts)
    groups = [
        columns.smooth[c][:, : None if columns.discrete[c] else CLASS_FEATURES] for c in parents
    ]
    design = Design(n, groups, 1.0)
    design.a[0] = 10.0
    products = Products([columns.low[c] for c in parents])
    B = np.log(counts / counts[0])[None, :]
    for round_ in range(ROUNDS):
        B = np.vstack([B, np.zeros((design.F.shape[1] - len(B), len(counts)))])
        evidence, P = _logistic(design, Y, B)
        E = (Y - P) / np.sqrt(np.maximum(np.mean(P * (1 - P), axis=0), 1e-9))
        E = E[:, 1:]
        if round_ == ROUNDS - 1 or not products.admit(design, E, np.ones(n), 0.1):
            break
    as_density = n * np.log(2 * np.pi * np.e) / 2 - columns.cells[node]
    own_shape = max(counts @ np.log(counts / n) + as_density, 0)
    evidence += as_density - (1 - TRUST) * own_shape  # as a number's shape counts
    evidence += np.log1p(design.a[0] * counts[1:] * (1 - counts[1:] / n)).sum() / 2  # as in ridge
    return SmoothFit(evidence, 0.0, E.astype("f4"), np.ones(n, "f4"), node)


def _logistic(design: Design, Y: np.ndarray, B: np.ndarray) -> tuple[float, np.ndarray]:
    """Improve B (p, levels) in place. Gives the evidence, and the probabilities (n, levels)."""
    F, last = design.F, -np.inf
    odds = np.exp(np.clip(F @ B, -30, 30))
    for _ in range(CLASS_SWEEPS):
        freedom, occam = np.zeros(len(design.a)), 0.0
        for l in range(1, Y.shape[1]):
            p = odds[:, l] / odds.sum(axis=1)
            V, own, cost = design.posterior((F.T * (p * (1 - p))) @ F)
            step = V @ ((Y[:, l] - p) @ F - B[:, l] / design.a[design.group])
            B[:, l] += step / max(1, np.sqrt(np.mean((F @ step) ** 2)) / 2)
            odds[:, l] = np.exp(np.clip(F @ B[:, l], -30, 30))
            freedom, occam = freedom + own, occam + cost
        P, squares = odds / odds.sum(axis=1, keepdims=True), (B**2).sum(axis=1)
        evidence = np.log(P[Y > 0]).sum() - occam - design.charge(squares, freedom)
        if abs(evidence - last) < 0.2:
            break
        last = evidence
        design.adapt(squares, freedom)
    return evidence, P


def _product(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    F = (A[:, :, None] * B[:, None, :]).reshape(len(A), -1)
    return F - F.mean(axis=0)


def _bend(mean: np.ndarray) -> np.ndarray:
    """(n, 2): the square and the cube of the fitted mean, less their straight parts.

    Parents that multiply, or that add up inside a curve, bend the fit against its own mean.
    """
    z = np.clip(standardised(mean), -4, 4)
    F = standardised(np.column_stack([z * z, z * z * z]))
    return standardised(F - np.outer(z, z @ F) / len(z)) * [1, 0.5]


def _factor(mean: np.ndarray, F: np.ndarray) -> np.ndarray:
    """The fitted mean times the parents' products F (n, q): some parents may scale the others."""
    z = np.clip(standardised(mean), -4, 4)
    return standardised(z[:, None] * F - np.outer(z, z**2 @ F) / len(z))
