"""Each edge's fitted effect, and signs that the additive noise model does not hold."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from scipy.spatial.distance import cdist

from score.core.checks import FEW_VALUES, standardized
from score.core.parallel import blas_threads
from score.core.progress import track
from score.numerics.additive import AdditiveModels

MAX_PARENTS = 60
# A curve is nearly linear if its bend holds under the first share of its variance; or under the
# second, while it explains no more than a spline finds in noise (in residual variances).
BEND_SHARES = (0.01, 0.25)
BEND_NOISE = 15.0
GAUSSIAN_LEVEL = 0.01
# Dependence must be significant over the whole graph, and large enough to matter.
DEPENDENCE_LEVEL = 0.01
DEPENDENCE_SHARE = 0.02
_TESTED_ROWS = 2000
_SHOWN_ROWS = 200


@dataclass(frozen=True, eq=False)
class Effect:
    """One term of its child's additive model, in the data's units, with the others held at 0.

    ``y`` ± 2 ``error`` at the grid ``x``; ``points`` (2, k) are some of the partial residuals.
    """

    x: np.ndarray
    y: np.ndarray
    error: np.ndarray
    points: np.ndarray
    linear_gaussian: bool


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """``effects`` by (cause, effect); the children whose residuals are ``dependent``."""

    effects: dict[tuple[int, int], Effect]
    dependent: list[int]


def diagnose(X: np.ndarray, A: np.ndarray) -> Diagnosis:
    """Fit each column of X (n, d) on its parents in A. No column may be constant."""
    Z = standardized(X)
    scale = np.ptp(X, axis=0) / np.ptp(Z, axis=0)
    centre = X[0] - scale * Z[0]
    n, models = len(Z), AdditiveModels(Z)
    shown, tested = _spread(n, _SHOWN_ROWS), _spread(n, _TESTED_ROWS)
    counts = A.sum(axis=0)
    children = np.flatnonzero((counts > 0) & (counts <= min(MAX_PARENTS, n // 3))).tolist()
    effects, dependent = {}, []
    with blas_threads(1):
        for j in track(children, "checking assumptions"):
            parents = np.flatnonzero(A[:, j]).tolist()
            fit = models.fit(j, parents)
            residuals = fit.residuals
            gaussian = stats.jarque_bera(residuals[tested]).pvalue > GAUSSIAN_LEVEL
            for k, i in enumerate(parents):
                z, term = Z[:, i], fit.curve(k, Z[:, i])[0]
                bend = np.var(term - z * (z @ term) / n)
                least, most = np.multiply(BEND_SHARES, term.var())
                linear = bend < np.clip(BEND_NOISE * residuals.var() / n, least, most)
                grid = np.linspace(z.min(), z.max(), 60)
                y, error = fit.curve(k, grid)
                effects[i, j] = Effect(
                    centre[i] + scale[i] * grid,
                    centre[j] + scale[j] * y,
                    scale[j] * error,
                    np.array([X[shown, i], centre[j] + scale[j] * (term + residuals)[shown]]),
                    bool(linear and gaussian),
                )
            # A few-valued child's residuals always depend on its parents; it has its own warning.
            continuous = len(np.unique(Z[:, j])) >= FEW_VALUES
            level = DEPENDENCE_LEVEL / len(children)
            if continuous and depends(residuals[tested], Z[:, parents][tested], level):
                dependent.append(j)
    return Diagnosis(effects, dependent)


def depends(residuals: np.ndarray, parents: np.ndarray, level: float) -> bool:
    """Whether the size or the skew of the residuals (n,) varies with the parents (n, m).

    The model allows any joint function of the parents, so a flexible fit gets to explain what the
    additive one has missed before the alarm is raised.
    """
    return _varies(residuals, parents, level) and _varies(
        _kernel_residuals(residuals, parents), parents, level
    )


def _varies(residuals: np.ndarray, parents: np.ndarray, level: float) -> bool:
    """F tests between polynomials of ranks, which neither outliers nor heavy tails can sway."""
    n, m = parents.shape
    degree = min(4, n // (5 * m))
    if degree == 0:
        return False
    u = 2 * stats.rankdata(np.column_stack([residuals, parents]), axis=0) / (n + 1) - 1
    polynomials = np.polynomial.legendre.legvander(u, 4)
    shape = polynomials[:, 0, 2:]
    design = np.column_stack([np.ones(n), polynomials[:, 1:, 1 : degree + 1].reshape(n, -1)])
    weights, _, rank, _ = np.linalg.lstsq(design, shape, rcond=1e-8)
    if rank < 2 or not shape.var(axis=0).all():
        return False
    share = (design @ weights).var(axis=0) / shape.var(axis=0)
    p = stats.beta.sf(share, (rank - 1) / 2, (n - rank) / 2)
    return bool(((p < level / len(p)) & (share - (rank - 1) / n > DEPENDENCE_SHARE)).any())


def _kernel_residuals(y: np.ndarray, parents: np.ndarray) -> np.ndarray:
    """The residuals of a low-rank kernel ridge regression, tuned by leaving one row out."""
    landmarks = parents[_spread(len(y), 200)]
    far, near = (cdist(rows, landmarks, "sqeuclidean") for rows in (parents, landmarks))
    best, least = y, y @ y
    for length in (0.25, 0.5, 1, 2):
        values, vectors = np.linalg.eigh(np.exp(-near / (2 * length**2)))
        real = values > 1e-8 * values[-1]
        features = np.exp(-far / (2 * length**2)) @ (vectors[:, real] / np.sqrt(values[real]))
        U, s, _ = np.linalg.svd(features, full_matrices=False)
        for ridge in np.logspace(-2, 2, 9):
            shrink = s**2 / (s**2 + ridge)
            residuals, freedom = y - U @ (shrink * (y @ U)), 1 - U**2 @ shrink
            if (loss := np.sum((residuals / freedom) ** 2)) < least:
                # At this scale every row's residual has the same variance.
                best, least = residuals / np.sqrt(freedom), loss
    return best


def _spread(n: int, most: int) -> np.ndarray:
    return np.linspace(0, n - 1, min(n, most)).round().astype(int)
