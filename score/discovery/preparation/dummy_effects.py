"""Measure each 0/1 column's own part in its factor's edges."""

import numpy as np

from score.core.prior import Constraints
from score.discovery.diagnostics import diagnose
from score.discovery.effects import Effect
from score.discovery.preparation.steps import Prepared
from score.discovery.regression import Regressions
from score.discovery.table import with_sorted_levels

# A level differs from its factor's baseline if it explains this many times one row's residual
# variance, which is the 1% point of χ² on one degree of freedom.
DIFFERS = 6.6

Effects = dict[tuple[int, int], Effect]


def measure_dummies(
    prepared: Prepared, found: np.ndarray, names: list[str], origin: np.ndarray, known: Constraints
) -> tuple[Effects, np.ndarray]:
    """The effects of the edges at 0/1 columns, and (d, d) the edges that such a column lacks.

    ``found`` is the method's graph, and ``origin`` (d,) its column for each of the ``names``.
    Where one level has no column, it is the baseline, and a level that is like it has no edge.
    """
    samples, draft, d = with_sorted_levels(prepared.samples), prepared.draft, len(names)
    origin = np.append(origin, np.flatnonzero([name in draft.auxiliary for name in samples.names]))
    factors = [draft.factors.get(samples.names[j]) for j in origin]
    dummy = np.array([factor is not None for factor in factors])
    X, words = samples.values[:, origin], samples.levels | samples.binary
    idle = np.zeros((d, d), bool)
    for k in np.flatnonzero(dummy):
        if names[k] in words[origin[k]]:
            X[:, k] = np.where(
                np.isnan(X[:, k]), np.nan, X[:, k] == words[origin[k]].index(names[k])
            )
        else:  # its rows were all dropped
            idle[k] = idle[:, k] = True
    levels, binary = (
        {k: part[j] for k, j in enumerate(origin.tolist()) if j in part and not dummy[k]}
        for part in (samples.levels, samples.binary)
    )
    A = found[np.ix_(origin, origin)]
    A &= ~A.T & (A[dummy].any(axis=0) | dummy)
    A[:d, :d] &= known.allowed & ~idle
    models = Regressions(X, levels)
    measured = diagnose(models, A, binary).effects
    effects = {(i, j): e for (i, j), e in measured.items() if i < d and dummy[[i, j]].any()}

    for (i, j), effect in effects.items():
        if (factor := factors[i]) and not factor.full and not known.required[i, j]:
            noise = models.fit(j, np.flatnonzero(A[:, j]).tolist()).share / len(models.X)
            peers = [e for (k, child), e in effects.items() if child == j and factors[k] is factor]
            idle[i, j] = effect.strength < min(DIFFERS * noise, max(e.strength for e in peers))
    return effects, idle
