"""Decide which edges' directions the data support, and which are doubtful."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from score.core.contracts import Estimate
from score.core.equivalence import cpdag
from score.core.graphs import is_dag, reachable
from score.core.parallel import thread_map
from score.core.prior import Constraints
from score.discovery.diagnostics import Diagnosis
from score.discovery.methods import MethodTraits
from score.discovery.regression import Regressions
from score.discovery.stability import Stability

SETTLED_ODDS = 3.0  # nats: 20 to 1
SETTLED_Z = 2.0
SETTLED_REFITS = 2 / 3  # of those that join the pair


@dataclass(frozen=True, eq=False)
class Directions:
    """Boolean (d, d): the ``doubtful`` edges, and two kinds of them.

    linear: the edge is nearly linear with Gaussian noise, so its direction is not identifiable.
    reverse_fits_better: the opposite arrow fits the data significantly better.
    """

    doubtful: np.ndarray
    linear: np.ndarray
    reverse_fits_better: np.ndarray


def assess_directions(
    models: Regressions,
    found: Estimate,
    diagnosis: Diagnosis,
    known: Constraints,
    traits: MethodTraits,
    stability: Stability | None = None,
    n_jobs: int = 1,
) -> Directions:
    """Judge each arrow: by the method's own verdict, or its odds, or else by a test."""
    joined = np.asarray(found.adjacency) != 0
    A, given = joined & ~joined.T, ~known.allowed.T & known.allowed
    linear, reverse_fits_better = np.zeros((2, *A.shape), bool)
    for edge, effect in diagnosis.effects.items():
        linear[edge] = effect.linear_gaussian

    # An edge must itself be beyond doubt before a prior or a path can settle its direction.
    firm = A
    if found.settled is not None:
        firm = settled = A & (np.asarray(found.settled) != 0)
    elif traits.log_odds and found.scores is not None:
        firm = A & ((found.scores > SETTLED_ODDS) | known.required)
        supported = firm & (-found.scores.T > SETTLED_ODDS)
        # Linear Gaussian edges, and edges between categories, fit equally well either way. In a
        # chain of them, reversing one edge fits worse, although reversing them all does not.
        alone = supported & ~(linear | np.outer(models.discrete, models.discrete))
        settled = alone | supported & _compelled(A, alone | A & given)
    else:
        z = np.zeros(A.shape)
        edges = [edge for edge in diagnosis.effects if not (given[edge] or linear[edge])]
        tests = thread_map(lambda e: _reversal_z(*e, A, models), edges, n_jobs, "directions")
        for edge, value in zip(edges, tests, strict=True):
            z[edge] = value
        # For a method that returns a CPDAG, a linear edge is settled only if a collider fixes it.
        settled, reverse_fits_better = (z > SETTLED_Z) | linear & traits.classes, z < -SETTLED_Z
    if stability:
        settled = settled & (stability.directed >= SETTLED_REFITS * stability.joined - 1e-9)
    # An edge is also settled if reversing it would close a cycle with settled edges.
    doubtful = joined & ~(firm & (given | reachable(settled | firm & given | known.before)))
    return Directions(doubtful, doubtful & linear, doubtful & reverse_fits_better)


def _compelled(A: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """The edges of A that cannot flip without making or breaking a collider, given ``fixed``."""
    if not is_dag(A):
        return fixed
    apart = 1.0 * ~(A | A.T | np.eye(len(A), dtype=bool))
    fixed = fixed | A & ~cpdag(A).T
    while (more := A & ~fixed & (fixed.T @ apart > 0)).any():  # k → i - j, with k and j apart
        fixed = fixed | more
    return fixed


def _reversal_z(i: int, j: int, A: np.ndarray, models: Regressions) -> float:
    """Vuong's statistic for i → j against j → i: the z-score of the mean gain in log density.

    Both models give the two variables the same other parents, so that only the shapes of the
    function and the noise decide. It is 0 where a variable has too few values to have a density.
    """
    others = sorted({*np.flatnonzero(A[:, i] | A[:, j]).tolist()} - {i, j})
    local = models.among([i, j, *others])
    if local is None or local.discrete[[i, j]].any() or len(others) >= local.most_parents:
        return 0.0
    forward = _log_density(i, others, local) + _log_density(j, [*others, i], local)
    backward = _log_density(j, others, local) + _log_density(i, [*others, j], local)
    gain = forward - backward
    return float(gain.mean() / (gain.std() or 1) * np.sqrt(len(gain)))


def _log_density(j: int, parents: Sequence[int], models: Regressions) -> np.ndarray:
    """Each row's log density (n,). The noise's scale follows the parents if that fits better."""
    r = models.fit(j, parents).held_out
    plain = _log_kde(r)
    if not parents:
        return plain
    size = abs(r).clip(max=np.quantile(abs(r), 0.99))
    if not np.ptp(size):
        return plain
    fit = models.additive(size, parents)
    scale = (size - fit.residuals).clip(min=size.mean() / 4)
    scaled = _log_kde(r / scale) - np.log(scale) - fit.edf.sum() / len(r)
    return scaled if scaled.mean() > plain.mean() else plain


def _log_kde(r: np.ndarray) -> np.ndarray:
    """The log of a binned kernel density at r (n,), taken after asinh has pulled the tails in."""
    r = r - np.median(r)
    unit = 2 * np.median(abs(r)) or abs(r).mean() or 1.0
    u = np.arcsinh(r / unit)
    width = 0.9 * (u.std() or 1.0) * len(u) ** -0.2
    counts, edges = np.histogram(u, 512, (u.min() - 3 * width, u.max() + 3 * width), density=True)
    step = edges[1] - edges[0]
    density = np.interp(u, edges[1:] - step / 2, gaussian_filter1d(counts, width / step))
    return np.log(density / np.hypot(unit, r))
