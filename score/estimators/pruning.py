"""Pruning: regress each node on its candidate parents, and test every term."""

import contextlib
import io
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy.linalg import pinv

from score.core import memory
from score.core.contracts import Estimate
from score.core.errors import InputError
from score.core.graphs import complete_dag
from score.core.options import check_positive, one_of
from score.core.parallel import thread_map
from score.core.prior import Constraints
from score.estimators.base import Estimator
from score.estimators.offsets import offsets
from score.numerics.additive import AdditiveModels
from score.numerics.additive.boosting import boosting_neighbours
from score.numerics.additive.models import basis_dimension
from score.numerics.additive.significance import log_f_tail

MANY_ROWS = 5000
MIN_EFFECT = 0.01
FEW_VARIABLES = 50


def _check_min_effect(name: str, value: object) -> None:
    if not np.isscalar(value) or value not in ("auto", 0):
        check_positive(name, value)


class PruningEstimator(Estimator):
    """A method that ends by pruning its candidate edges, or its order's complete DAG."""

    _constraints = {
        "cutoff": partial(check_positive, most=1),
        "pruner": one_of("gam", "pygam", None),
        "correction": one_of("auto", "bonferroni", "none"),
        "neighbours": one_of("auto", True, False),
        "min_effect": _check_min_effect,
    }
    cutoff: float
    pruner: str | None
    correction: str
    neighbours: bool | str
    min_effect: float | str

    def check_params(self) -> None:
        super().check_params()
        if self.pruner == "pygam" and self.min_effect not in ("auto", 0):
            raise InputError("the pygam pruner measures no effect sizes: leave min_effect out")

    def _selects_neighbours(self, n: int, d: int) -> bool:
        """Whether to select neighbours. "auto" does if there are many variables or few rows."""
        if self.neighbours == "auto":
            return d > FEW_VARIABLES or 8 * d > 3 * n
        return bool(self.neighbours)

    def _check_size(self, n: int, d: int) -> None:
        """Refuse, before the ordering starts, what ``_prune_order`` could not finish."""
        if self.pruner is None:
            return
        if self._selects_neighbours(n, d):
            memory.require(300.0 * n * d, "neighbour selection", "use fewer rows or columns")
        else:
            p = d * basis_dimension(n, d - 1)
            memory.require(40.0 * p * p + 24.0 * n * p, "pruning", "set neighbours=true")

    def _prune_order(
        self, X: np.ndarray, order: np.ndarray, known: Constraints, n_jobs: int, note: str = ""
    ) -> Estimate:
        candidates = complete_dag(order) & known.allowed
        if self.pruner is not None and self._selects_neighbours(*X.shape):
            candidates = boosting_neighbours(X, candidates, n_jobs)
            note = join_notes(note, "neighbour selection")
        return self._prune_graph(AdditiveModels(X), candidates, order, known, n_jobs, note)

    def _prune_graph(
        self,
        models: AdditiveModels,
        candidates: np.ndarray,
        order: np.ndarray,
        known: Constraints,
        n_jobs: int,
        note: str = "",
    ) -> Estimate:
        candidates = candidates | known.required
        if self.pruner is None:
            return Estimate(candidates, order, None, note)
        if self.pruner == "pygam":
            log_P = pygam_tests(models.X, candidates)
        else:
            log_P, effects = gam_tests(models, candidates, n_jobs)
            # With enough rows, the additive model's slightest misfit is significant.
            automatic = MIN_EFFECT if len(models.X) > MANY_ROWS else 0
            if least := automatic if self.min_effect == "auto" else float(self.min_effect):
                candidates = effects >= least
                note = join_notes(note, f"effects under {least:g} dropped")
        cutoff, d = self.cutoff, len(order)
        if self.correction == "bonferroni" or (self.correction == "auto" and d > FEW_VARIABLES):
            # Selection has already searched all d - 1 possible parents, so they all count.
            cutoff /= d - 1
            note = join_notes(note, f"cutoff corrected to {cutoff:.2g}")
        P, scores = np.exp(log_P), edge_scores(-log_P, known)
        return Estimate((candidates & (cutoff > P)) | known.required, order, P, note, scores)


def edge_scores(evidence: np.ndarray, known: Constraints) -> np.ndarray:
    """(d, d) from evidence ≥ 0. Pairs with none (NaN) come last, and required edges first."""
    scores = np.where(np.isnan(evidence), -1, np.maximum(evidence, 0))
    return np.where(known.required, scores.max() + 1, scores)


def join_notes(*notes: str) -> str:
    return "; ".join(filter(None, notes))


def gam_tests(
    models: AdditiveModels, candidates: np.ndarray, n_jobs: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The log p-value (d, d) and the effect size (d, d) of each candidate edge; NaN elsewhere."""
    effects = np.full(candidates.shape, np.nan)

    def test(j: int, parents: np.ndarray) -> np.ndarray:
        fit = models.fit(j, parents)
        effects[parents, j] = fit.effects
        return fit.log_p_values

    return _test_nodes(test, candidates, n_jobs), effects


def pygam_tests(X: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """Log p-values from pyGAM's P-splines at its default smoothing. Its test is not calibrated."""
    from pygam import LinearGAM

    X = X - offsets(X)  # pyGAM loses precision on columns that lie far from zero

    def test(j: int, parents: np.ndarray) -> np.ndarray:
        model = LinearGAM(n_splines=max(4, basis_dimension(len(X), len(parents))))
        with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
            warnings.simplefilter("ignore")
            fitted = model.fit(X[:, parents], X[:, j]).statistics_
            logs = np.log(fitted["p_values"][:-1])
        # pyGAM subtracts from 1, so its p-values are all 0 from 1e-16. Test those terms again.
        for k in np.flatnonzero(logs < np.log(1e-12)):
            t = model.terms.get_coef_indices(int(k))
            beta = model.coef_[t] - model.coef_[t].mean()
            precision, rank = pinv(fitted["cov"][np.ix_(t, t)], return_rank=True)
            wald = np.array([beta @ precision @ beta])
            logs[k] = log_f_tail(wald, rank, len(X) - fitted["edof"])[0]
        return logs

    return _test_nodes(test, candidates, n_jobs=1)  # silencing pyGAM is not safe in threads


def _test_nodes(
    test: Callable[[int, np.ndarray], np.ndarray], candidates: np.ndarray, n_jobs: int
) -> np.ndarray:
    log_P = np.full(candidates.shape, np.nan)

    def fill(j: int) -> None:
        parents = np.flatnonzero(candidates[:, j])
        log_P[parents, j] = test(j, parents)

    thread_map(fill, np.flatnonzero(candidates.any(axis=0)).tolist(), n_jobs, "pruning")
    return log_P
