"""Pruning: regress each node on its candidate parents, and test every term."""

import contextlib
import io
import warnings
from collections.abc import Callable

import numpy as np

from score.additive import AdditiveModels
from score.additive.models import basis_dimension
from score.parallel import thread_map


def gam_tests(
    models: AdditiveModels, candidates: np.ndarray, n_jobs: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The p-value (d, d) and the effect size (d, d) of each candidate edge; NaN elsewhere."""
    effects = np.full(candidates.shape, np.nan)

    def test(j: int, parents: np.ndarray) -> np.ndarray:
        fit = models.fit(j, parents)
        effects[parents, j] = fit.effects
        return fit.p_values

    return _test_nodes(test, candidates, n_jobs), effects


def pygam_p_values(X: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    """The p-values from pyGAM's P-splines at its default smoothing. Its test is not calibrated."""
    from pygam import LinearGAM

    def test(j: int, parents: np.ndarray) -> np.ndarray:
        model = LinearGAM(n_splines=max(4, basis_dimension(len(X), len(parents))))
        with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
            warnings.simplefilter("ignore")
            return np.array(model.fit(X[:, parents], X[:, j]).statistics_["p_values"][:-1])

    return _test_nodes(test, candidates, n_jobs=1)  # silencing pyGAM is not safe in threads


def _test_nodes(
    test: Callable[[int, np.ndarray], np.ndarray], candidates: np.ndarray, n_jobs: int
) -> np.ndarray:
    P = np.full(candidates.shape, np.nan)

    def fill(j: int) -> None:
        parents = np.flatnonzero(candidates[:, j])
        P[parents, j] = test(j, parents)

    thread_map(fill, np.flatnonzero(candidates.any(axis=0)).tolist(), n_jobs, "pruning")
    return P
