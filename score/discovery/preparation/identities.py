"""Search for columns that satisfy an equation, up to their rounding.

There are four forms. A linear one covers sums, differences and means. One that is linear in the
logarithms covers products, ratios and powers. One with a single product of two columns among linear
terms covers the like of a · b + c, and 100 (a - b) / a. The same with one column inverted covers
a share, a / (a + b).
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from score.core.checks import OUTLIER, central_range
from score.core.collinearity import COLLINEAR, standardized
from score.core.limits import MIN_ROWS
from score.discovery.preparation.precision import rounding_steps

MOST_TERMS = 30
# Values in steps of more standard deviations than this are taken as exact, not as rounded. Whole
# numbers are often counts or settings, so for them it is half as much.
FINE = 0.2
COARSE = 0.5  # the same, for the one column that an equation is solved for
SLACK = 1.25  # times the error that rounding would leave
EXCEPTIONS = 0.05  # the share of rows that may break the equation, as typing errors do
_PROMISING = 0.2  # the median residual, in standard deviations, that is worth a closer look


@dataclass(frozen=True, eq=False)
class Identity:
    """Σ weights · f(members) + constant = 0, or else the ``product`` of two of the members.

    f is log |x| if ``logarithmic``, 1 / x for the member that is ``inverted``, and else x.
    On the rows that obey the equation, ``residuals`` (n,) are its misses, and ``errors``
    (n, members) the standard deviation that each member's rounding would give them. ``exact`` says
    that the misses are nil.
    """

    members: list[int]
    weights: np.ndarray
    constant: float
    logarithmic: bool
    product: tuple[int, int] | None
    residuals: np.ndarray
    errors: np.ndarray
    exact: bool
    inverted: int | None = None


class _View:
    """The columns of X (n, d), or their logarithms, as Z = (x - centre) / scale.

    The columns from ``inverted`` on are taken as 1 / x.
    ``errors`` (n, d) are the standard deviations of Z's rounding, and ``fine`` (d,) marks the
    columns whose steps are FINE.
    """

    def __init__(self, X: np.ndarray, logarithmic: bool, inverted: int) -> None:
        self.logarithmic, self.fine = logarithmic, np.zeros(X.shape[1], bool)
        self.Z, self.errors = np.full(X.shape, np.nan), np.zeros(X.shape)
        self.centre, self.scale = np.zeros(X.shape[1]), np.ones(X.shape[1])
        for j, column in enumerate(X.T):
            least = 1e-50 if logarithmic or j >= inverted else 0
            rows = np.flatnonzero(abs(column) >= least)
            if len(rows) < MIN_ROWS or abs(column[rows]).max() > 1e100:
                continue
            x, steps = column[rows], rounding_steps(column[rows])
            size = np.median(steps) / max(x.std(), 1e-300)
            self.fine[j] = size <= (FINE if (x % 1).any() else FINE / 2)
            steps *= size <= COARSE
            if logarithmic:
                x, steps = np.log(abs(x)), steps / abs(x)
            elif j >= inverted:
                x, steps = 1 / x, steps / x**2
            low, middle, high = central_range(np.sort(x))
            ordinary = (abs(x - middle) <= OUTLIER * (high - low)) | (high == low)
            rows, x, steps = rows[ordinary], x[ordinary], steps[ordinary]
            if x.std() > max(1e-100, 1e-13 * abs(x.mean())):
                self.centre[j], self.scale[j] = x.mean(), x.std()
                self.Z[rows, j] = (x - x.mean()) / x.std()
                self.errors[rows, j] = steps / x.std() / np.sqrt(12)
        self.seen, filled = ~np.isnan(self.Z), np.nan_to_num(self.Z)
        self.closeness = abs(filled.T @ filled)

    def neighbours(self, j: int, usable: np.ndarray) -> tuple[list[int], np.ndarray]:
        """The columns most correlated with j, and the rows (n,) where none of them has a gap."""
        chosen: list[int] = []
        rows = self.seen[:, j]
        order = np.argsort(-self.closeness[j], kind="stable")
        for i in order[usable[order]][: 4 * MOST_TERMS].tolist():
            fewer = rows & self.seen[:, i]
            if fewer.sum() >= 2 * len(chosen) + MIN_ROWS:
                chosen, rows = [*chosen, i], fewer
        chosen = chosen[:MOST_TERMS]
        return chosen, self.seen[:, [j, *chosen]].all(axis=1)


def find_identities(X: np.ndarray, retire: Callable[[Identity], int]) -> None:
    """Hand each equation among three or more columns of X (n, d) to ``retire``.

    That names one member, which is left out from then on, so that no equation is found twice.
    """
    d = X.shape[1]
    plain, usable = _View(np.hstack([X, X]), False, d), np.arange(2 * d) < d
    forms = [(plain, False, 0), (_View(X, True, d), False, 0), (plain, True, 0), (plain, True, d)]
    for (view, products, shift), j in product(forms, range(d)):
        while usable[j]:
            others = usable & (np.arange(2 * d) != j)
            if not (found := next(_identities_of(j + shift, view, others, products), None)):
                break
            if shift and found.product:
                members = [i % d for i in found.members]
                found = replace(found, members=members, product=(found.product[0], j), inverted=j)
            usable[retire(found)] = False


def _identities_of(j: int, view: _View, usable: np.ndarray, products: bool) -> Iterator[Identity]:
    others, rows = view.neighbours(j, usable)
    if len(others) < 2:
        return
    terms, Z = [j, *others] if products else others, view.Z[rows]
    Y = Z[:, [j]] * Z[:, others] if products else Z[:, [j]]
    varies = np.ptp(Y, axis=0) > 1e-9
    Y[:, varies] = standardized(Y[:, varies])
    design = np.column_stack([Z[:, terms], np.ones(len(Z))])
    misses = np.median(abs(Y - design @ _solve(design, Y)), axis=0)
    for k in np.flatnonzero(varies & (misses < _PROMISING)):
        if found := _confirmed(view, [j, others[k]] if products else [j], terms):
            yield found


def _solve(design: np.ndarray, Y: np.ndarray) -> np.ndarray:
    return np.linalg.solve(_gram(design), design.T @ Y)


def _gram(design: np.ndarray) -> np.ndarray:
    G = design.T @ design
    return G + 1e-12 * np.trace(G) / len(G) * np.eye(len(G))


def _confirmed(view: _View, factors: list[int], terms: list[int]) -> Identity | None:
    """The equation for the product of ``factors``, in as few ``terms`` as it needs, if it holds."""
    y, design, _ = _obeying_rows(view, factors, terms)
    terms = _needed(y, design, terms)
    members = sorted({*factors, *terms})
    if len(members) < 3:
        return None
    y, design, rows = _obeying_rows(view, factors, terms)
    Z, weights = view.Z[:, members][rows], np.ones(len(y))
    # A column that is nearly always at one value can be matched by chance.
    rarest = min(len(z) - np.unique(z, return_counts=True)[1].max() for z in Z.T)
    # So can a few distinct rows, and more easily by a form that is not a plain sum.
    needed = len(members) * (6 if view.logarithmic or len(factors) == 2 else 1) + 3
    if rarest < len(members) + 10 or len(np.unique(Z, axis=0)) < needed:
        return None
    places = [members.index(i) for i in factors]
    rounded = view.fine[members] | [[i] == factors for i in members]
    for _ in range(2):  # the second fit weighs each row by its rounding error
        fitted = _solve(design * weights[:, None], y * weights)
        w = np.zeros(len(members))
        w[np.searchsorted(members, terms)] = fitted[:-1]
        slopes = np.tile(w, (len(y), 1))
        slopes[:, places] -= Z[:, places[::-1]] if len(factors) == 2 else 1
        errors = rounded * abs(slopes) * view.errors[:, members][rows]
        weights = 1 / np.sqrt((errors**2).sum(axis=1) + COLLINEAR**2)
    residuals = y - design @ fitted
    if np.mean((residuals * weights) ** 2) > SLACK**2:
        return None

    centre, scale = view.centre[members], view.scale[members]
    if len(factors) == 1:
        w[places] = -1
    w = w / scale
    constant, pair = fitted[-1] - w @ centre, None
    if len(factors) == 2:  # undo the product's centring and scaling
        w, constant = w * scale[places].prod(), constant * scale[places].prod()
        w[places] += centre[places[::-1]]
        constant, pair = constant - centre[places].prod(), (min(factors), max(factors))
    exact = bool(residuals.std() < COLLINEAR)
    return Identity(members, w, constant, view.logarithmic, pair, residuals, errors, exact)


def _obeying_rows(
    view: _View, factors: list[int], terms: list[int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The response (m,), the design (m, terms + 1) and the rows (m,), less the exceptions."""
    rows = np.flatnonzero(view.seen[:, [*factors, *terms]].all(axis=1))
    y = view.Z[:, factors][rows].prod(axis=1)
    design = np.column_stack([view.Z[:, terms][rows], np.ones(len(rows))])
    kept = np.ones(len(rows), bool)
    for _ in range(3):
        misses = abs(y - design @ _solve(design[kept], y[kept]))
        kept = misses <= max(3 * np.quantile(misses, 1 - EXCEPTIONS), COLLINEAR)
    return y[kept], design[kept], rows[kept]


def _needed(y: np.ndarray, design: np.ndarray, terms: list[int]) -> list[int]:
    """Drop terms, the weakest first, while none of them would double the residuals' squares."""
    G, b, kept = _gram(design), design.T @ y, list(range(len(terms) + 1))
    while len(kept) > 1:
        inverse = np.linalg.inv(G[np.ix_(kept, kept)])
        w = inverse @ b[kept]
        losses = (w**2 / inverse.diagonal())[:-1]
        if losses.min() > max(y @ y - w @ b[kept], len(y) * 1e-8):
            break
        del kept[losses.argmin()]
    return [terms[k] for k in kept[:-1]]
