"""Each edge's fitted effect, and signs in the residuals that the additive noise model fails."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from score.core.parallel import thread_map
from score.discovery.effects import Effect, effects_on
from score.discovery.regression import Regressions, evenly_spaced_rows

# Dependence must be significant over the whole graph, and large enough to matter.
DEPENDENCE_LEVEL = 0.01
DEPENDENCE_SHARE = 0.02
GAUSSIAN_LEVEL = 0.01
EXACT_SHARE = 1e-6  # a fit that leaves less of the variance has only rounding for residuals
ROWS_PER_LEVEL = 20  # with fewer, a level's residuals mirror each other
_TESTED_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """``effects`` by (cause, effect), and the edges whose cause shapes the effect's residuals.

    Those are ``dependent``, the most dependent first.
    """

    effects: dict[tuple[int, int], Effect]
    dependent: list[tuple[int, int]]


def diagnose(
    models: Regressions,
    A: np.ndarray,
    binary: Mapping[int, Sequence[str]] | None = None,
    n_jobs: int = 1,
    auxiliary: Collection[int] = (),
) -> Diagnosis:
    """Fit each column on its parents in A (d, d), which has no undirected edge.

    The ``auxiliary`` columns are adjusted for, but their own edges are not described. Nor are the
    edges into a column that has too many parents for the rows on which all of them are observed.
    """
    counts = A.sum(axis=0)
    children = np.flatnonzero((counts > 0) & (counts <= models.most_parents)).tolist()

    def has_gaussian_noise(j: int) -> bool:
        noise = models.fit(j, np.flatnonzero(A[:, j]).tolist()[: models.most_parents]).values
        tested = noise[evenly_spaced_rows(len(noise), _TESTED_ROWS)]
        return bool(np.ptp(tested) and stats.jarque_bera(tested).pvalue > GAUSSIAN_LEVEL)

    def examine(j: int) -> tuple[dict[tuple[int, int], Effect], dict[tuple[int, int], float]]:
        parents = np.flatnonzero(A[:, j]).tolist()
        usable = None if {*parents} <= {*auxiliary} else models.among([j, *parents])
        if usable is None or not usable.varies[j]:
            return {}, {}
        parents = [i for i in parents if usable.varies[i]]
        shares = _dependence(j, parents, usable, DEPENDENCE_LEVEL / len(children), auxiliary)
        return effects_on(j, parents, usable, binary or {}, has_gaussian_noise, auxiliary), shares

    effects, shares = {}, {}
    for found, dependence in thread_map(examine, children, n_jobs, "checking assumptions"):
        effects.update(found)
        shares.update(dependence)
    return Diagnosis(effects, sorted(shares, key=shares.__getitem__, reverse=True))


def _dependence(
    j: int, parents: list[int], models: Regressions, level: float, auxiliary: Collection[int]
) -> dict[tuple[int, int], float]:
    """The edges into j along which the size, skew or tails of its residuals vary, and how much.

    These are F tests between polynomials of ranks, which neither outliers nor heavy tails can sway.
    """
    rows, fit = evenly_spaced_rows(len(models.Z), _TESTED_ROWS), models.fit(j, parents)
    n, degree = len(rows), min(4, len(rows) // (5 * max(1, len(parents))))
    # A few-valued child's residuals always depend on its parents; it has its own warning.
    if degree == 0 or models.discrete[j] or fit.share < EXACT_SHARE:
        return {}

    def polynomials(x: np.ndarray) -> np.ndarray:
        return np.polynomial.legendre.legvander(2 * stats.rankdata(x[rows]) / (n + 1) - 1, 4)

    shape = polynomials(fit.values)[:, 2:]
    terms = {
        i: models.features(i)[rows]
        if i in models.levels
        else polynomials(models.Z[:, i])[:, 1 : degree + 1]
        for i in parents
        if i not in auxiliary
    }
    causes = [i for i in terms if i not in models.levels or ROWS_PER_LEVEL * terms[i].shape[1] <= n]

    def explained(chosen: list[int]) -> float:
        """The largest significant share of variance, less what chance explains, or else 0."""
        design = np.column_stack([np.ones(n), *(terms[i] for i in chosen)])
        weights, _, rank, _ = np.linalg.lstsq(design, shape, rcond=1e-8)
        if not (1 < rank < n and shape.var(axis=0).all()):
            return 0.0
        share = (design @ weights).var(axis=0) / shape.var(axis=0)
        p = stats.beta.sf(share, (rank - 1) / 2, (n - rank) / 2)
        return float(np.max(share - (rank - 1) / n, where=p < level / len(p), initial=0))

    whole = explained(causes)
    if whole <= DEPENDENCE_SHARE:
        return {}
    own = {i: explained([i]) for i in causes}
    named = [i for i in causes if own[i] > DEPENDENCE_SHARE or own[i] == max(own.values())]
    return {(i, j): own[i] or whole for i in named}
