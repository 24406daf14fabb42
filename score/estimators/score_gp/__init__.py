"""SCORE refined by Gaussian-process evidence: this project's own method."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from score.core import memory
from score.core.contracts import Estimate
from score.core.errors import InputError
from score.core.options import check_count, check_positive, one_of
from score.core.prior import Constraints, Prior
from score.estimators.base import Estimator
from score.estimators.score_gp import flex
from score.estimators.score_gp.search import crowding
from score.estimators.score_gp.stages import Stages


class ScoreGP(Estimator):
    """Search for the DAG whose nodes have the highest evidence as functions of their parents.

    Each node is a Gaussian process of its parents, so parents that act only jointly are seen.
    With ``noise="learned"`` the model is h_j(X_j) = f_j(parents) + σ_j(parents) · ε_j, with the
    scale σ_j and the density of ε_j learned too. It then takes each value as an interval, so
    rounding, counts, detection limits and missing cells need no preparation. Units do not matter.
    See docs/methods.md.

    Parameters
    ----------
    penalty : float, default=5.0
        The evidence, in nats, that an edge must bring. Higher gives fewer edges. Past 100
        variables, log(d / 100) is added.
    noise : {"gaussian", "learned", "scale", "shape"}, default="gaussian"
        "gaussian" has a constant variance. "learned" suits measured data, takes categories, and
        is the baseline ``score_flex``. "scale" and "shape" learn that part of it alone.
    joint : bool, default=True
        Also search for whole sets of six to ten parents, which growth one at a time cannot find.
    categorical : sequence of int, optional
        Positions of numeric columns that hold the codes of levels. Text columns need not be
        listed. A category of over 20 levels is never an effect. Gaussian noise takes none.
    max_rows : int, default=2000
        The Gaussian processes, which are cubic in the rows, see at most this many. With learned
        noise, a last search uses all rows, in linear time.
    prior : Prior, optional
        Required and forbidden edges, and tiers.
    n_jobs : int, optional
        The cores to use; -1 for all. The answer does not depend on it.

    Attributes
    ----------
    adjacency_ : ndarray of shape (d, d)
        1 at [i, j] for the edge i → j.
    order_ : ndarray of shape (d,)
        Column positions, roots first.
    scores_ : ndarray of shape (d, d)
        Higher means surer of i → j. Most entries only rank the pairs, and are not log odds. The
        entry of an edge in the graph approximates its log odds against both no edge and j → i,
        with the rest of the graph held fixed.
    p_values_ : None
        The method makes no tests.
    estimate_ : Estimate
        All of those, with a note on any approximation. With learned noise, it also has the
        ``confounded`` pairs and the ``settled`` arrows.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of shape (d,)
        The columns' names, if the table had any.

    References
    ----------
    Friedman and Nachman (2000). Gaussian process networks. UAI.

    Immer, Schultheiss, Vogt, Schölkopf, Bühlmann and Marx (2023). On the identifiability and
    estimation of causal location-scale noise models. ICML.

    Examples
    --------
    >>> import score
    >>> data = score.simulate("ER1", d=5, n=500, noise="uniform", seed=1001, heteroscedastic=0.5)
    >>> model = score.ScoreGP(noise="learned").fit(data.samples)
    >>> score.evaluate(data, model, metrics=["shd"])
    {'shd': 0}
    """

    _constraints = {
        "penalty": check_positive,
        "noise": one_of("gaussian", "learned", "scale", "shape"),
        "joint": one_of(True, False),
        "max_rows": partial(check_count, least=20),
    }

    def __init__(
        self,
        penalty: float = 5.0,
        *,
        noise: str = "gaussian",
        joint: bool = True,
        categorical: Sequence[int] | None = None,
        max_rows: int = 2000,
        prior: Prior | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.noise = noise
        self.joint = joint
        self.categorical = categorical
        self.max_rows = max_rows
        self.prior = prior
        self.n_jobs = n_jobs

    def check_params(self) -> None:
        super().check_params()
        if self.categorical is None:
            return
        if isinstance(self.categorical, str) or not np.iterable(self.categorical):
            raise InputError(f"categorical must list column positions, not {self.categorical!r}")
        for position in self.categorical:
            check_count("a position in categorical", position, least=0)
            if self.noise == "gaussian":
                raise InputError('categories need noise="learned" (the method score_flex)')

    def _categories(self) -> bool | Sequence[int]:
        listed = [] if self.categorical is None else list(self.categorical)
        return self.noise != "gaussian" and (listed or True)

    def _models_gaps(self) -> bool:
        return self.noise != "gaussian"

    def _fit(
        self, X: np.ndarray, known: Constraints, n_jobs: int, categories: Sequence[int] = ()
    ) -> Estimate:
        (n, d), m = X.shape, min(len(X), self.max_rows)
        size = 16.0 * m * m * n_jobs + 8.0 * (9 * d) ** 2 + 2000.0 * m * d
        size += (160.0 if self.noise == "gaussian" else 760.0) * n * d
        memory.require(size, "ScoreGP", "lower max_rows, or use fewer columns")
        stages = Stages(m, self.penalty + crowding(d), self.joint, n_jobs)
        if self.noise == "gaussian":
            return stages.gaussian(X, known)
        scale, shape = self.noise != "shape", self.noise != "scale"
        return flex.learned(stages, X, known, np.isin(range(d), categories), scale, shape)
