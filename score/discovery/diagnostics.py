"""Each edge's fitted effect, and signs in the residuals that the additive noise model fails."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from score.core.parallel import thread_map
from score.discovery.effects import Effect, effects_on
from score.discovery.regression import Regressions, evenly_spaced_rows

# Dependence must be significant over the whole graph, and large enough to matter.
DEPENDENCE_LEVEL = 0.01
DEPENDENCE_SHARE = 0.02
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
) -> Diagnosis:
    """Fit each column on its parents in A (d, d), which has no undirected edge."""
    counts = A.sum(axis=0)
    children = np.flatnonzero((counts > 0) & (counts <= models.most_parents)).tolist()

    def examine(j: int) -> tuple[dict[tuple[int, int], Effect], dict[tuple[int, int], float]]:
        shares = _dependence(j, A, models, DEPENDENCE_LEVEL / len(children))
        return effects_on(j, A, models, binary or {}), shares

    effects, shares = {}, {}
    for found, dependence in thread_map(examine, children, n_jobs, "checking assumptions"):
        effects.update(found)
        shares.update(dependence)
    return Diagnosis(effects, sorted(shares, key=shares.__getitem__, reverse=True))


def _dependence(
    j: int, A: np.ndarray, models: Regressions, level: float
) -> dict[tuple[int, int], float]:
    """The edges into j along which the size, skew or tails of its residuals vary, and how much.

    These are F tests between polynomials of ranks, which neither outliers nor heavy tails can sway.
    """
    parents, rows = (
        np.flatnonzero(A[:, j]).tolist(),
        evenly_spaced_rows(len(models.Z), _TESTED_ROWS),
    )
    n, degree = len(rows), min(4, len(rows) // (5 * len(parents)))
    # A few-valued child's residuals always depend on its parents; it has its own warning.
    if degree == 0 or models.discrete[j]:
        return {}

    def polynomials(x: np.ndarray) -> np.ndarray:
        return np.polynomial.legendre.legvander(2 * stats.rankdata(x[rows]) / (n + 1) - 1, 4)

    shape = polynomials(models.fit(j, parents).values)[:, 2:]
    terms = {
        i: models.responses(i)[:, rows].T
        if i in models.levels
        else polynomials(models.Z[:, i])[:, 1 : degree + 1]
        for i in parents
    }

    def explained(causes: list[int]) -> float:
        """The largest significant share of variance, less what chance explains, or else 0."""
        design = np.column_stack([np.ones(n), *(terms[i] for i in causes)])
        weights, _, rank, _ = np.linalg.lstsq(design, shape, rcond=1e-8)
        if not (1 < rank < n and shape.var(axis=0).all()):
            return 0.0
        share = (design @ weights).var(axis=0) / shape.var(axis=0)
        p = stats.beta.sf(share, (rank - 1) / 2, (n - rank) / 2)
        return float(np.max(share - (rank - 1) / n, where=p < level / len(p), initial=0))

    whole = explained(parents)
    if whole <= DEPENDENCE_SHARE:
        return {}
    own = {i: explained([i]) for i in parents}
    named = [i for i in parents if own[i] > DEPENDENCE_SHARE or own[i] == max(own.values())]
    return {(i, j): own[i] or whole for i in named}
