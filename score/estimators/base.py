"""What every estimator shares: parameters, input checks and the learned attributes.

This follows scikit-learn's protocol without importing it, which would cost every job a second.
"""

import inspect
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from score.core.checks import Samples, check_samples
from score.core.contracts import Estimate
from score.core.errors import InputError, unknown
from score.core.graphs import causal_order
from score.core.options import Check
from score.core.parallel import blas_threads, core_count
from score.core.prior import Constraints, Prior
from score.estimators.forbidden import MissingEdgeWarning, missing_edge_warnings


class Estimator:
    """A method. A subclass stores its parameters, lists their ``_constraints`` and has ``_fit``."""

    _constraints: ClassVar[dict[str, Check]] = {}
    prior: Prior | None = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: None = None) -> Self:
        """Learn a graph over the columns of X.

        Parameters
        ----------
        X : array, DataFrame or Arrow table of shape (n, d)
            A row for each observation. It is not changed. A constant column gets no edge, and
            comes as late in the order as the prior allows.
        y : None
            Ignored, as in scikit-learn's unsupervised estimators.

        Returns
        -------
        self
            The estimator, with its learned attributes set.

        Raises
        ------
        InputError
            If a parameter, the data or the prior cannot be used.

        Warns
        -----
        DataWarning
            If the data may make the answer unreliable.
        """
        self.check_params()
        samples = check_samples(X, self._categories(), self._models_gaps())
        names, d = samples.names, len(samples.names)
        known = Constraints.none(d) if self.prior is None else self.prior.constraints(names)
        for j in np.flatnonzero(samples.constant & (known.required | known.required.T).any(axis=0)):
            raise InputError(f"{names[j]!r} is constant, so it cannot have a required edge")
        size = np.nanmax(np.abs(samples.values), axis=0)
        for j in np.flatnonzero(~samples.constant & ((size > 1e50) | (size < 1e-50))):
            raise InputError(
                f"{names[j]!r} reaches {size[j]:.1e}, too extreme to square; rescale it"
            )

        self.estimate_ = found = self._fit_samples(samples, known)
        self.adjacency_, self.order_ = np.asarray(found.adjacency), np.asarray(found.order)
        self.p_values_, self.scores_ = found.p_values, found.scores
        if self.prior is not None:
            for message in missing_edge_warnings(
                samples.values, self.adjacency_, known, names, confounded=found.confounded
            ):
                warnings.warn(message, MissingEdgeWarning, stacklevel=2)
        self.n_features_in_ = d
        vars(self).pop("feature_names_in_", None)
        if hasattr(X, "columns"):
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def _categories(self) -> bool | Sequence[int]:
        """Whether the method takes categories, or the numeric columns to treat as categories."""
        return False

    def _models_gaps(self) -> bool:
        """Whether ``_fit`` takes NaN as a missing cell. If not, a table with gaps is refused."""
        return False

    def _fit_samples(self, samples: Samples, known: Constraints) -> Estimate:
        """Fit the whole table. Override this if the method needs names or constant columns."""
        varying = np.flatnonzero(~samples.constant)
        values = samples.values[:, varying] if samples.constant.any() else samples.values
        coded = np.flatnonzero(np.isin(varying, list(samples.levels))).tolist()
        more = {"categories": coded} if coded else {}
        with blas_threads(1):  # n_jobs alone decides how many cores are used
            found = self._fit(values, known.subset(varying), core_count(self.n_jobs), **more)
        return expand_estimate(found, varying, known.before)

    def _fit(self, X: np.ndarray, known: Constraints, n_jobs: int) -> Estimate:
        """The method itself, on checked columns that all vary.

        If the method takes categories, it also gets the positions of any as ``categories``.
        """
        raise NotImplementedError

    def check_params(self) -> None:
        """Refuse bad parameter values. ``fit`` calls this; so does a study, before any job."""
        if not isinstance(self.prior, Prior | None):
            raise InputError(f"prior must be a score.Prior, not {self.prior!r}")
        if not isinstance(self.n_jobs, int | np.integer | None) or self.n_jobs == 0:
            raise InputError(f"n_jobs must be a count, or -1 for all cores, not {self.n_jobs!r}")
        for name, check in self._constraints.items():
            check(name, getattr(self, name))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in inspect.signature(type(self)).parameters}

    def set_params(self, **params: Any) -> Self:
        for name in params.keys() - self.get_params().keys():
            raise InputError(unknown("parameter", name, self.get_params()))
        vars(self).update(params)
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from before a parameter was added gets its default."""
        defaults = {name: p.default for name, p in inspect.signature(type(self)).parameters.items()}
        vars(self).update(defaults | ({"scores_": None} if "order_" in state else {}) | state)

    def __repr__(self) -> str:
        defaults = inspect.signature(type(self)).parameters
        changed = [
            f"{name}={value!r}"
            for name, value in self.get_params().items()
            if repr(value) != repr(defaults[name].default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))


def expand_estimate(found: Estimate, columns: np.ndarray, before: np.ndarray) -> Estimate:
    """Expand an estimate over ``columns`` to all d columns. ``before`` (d, d) is the prior's.

    The other columns, the constant ones, get no edge, no p-value and the lowest score. Each comes
    as late in the order as the prior allows, and moves no column that the method has ordered.
    """
    d = len(before)

    def widened(matrix: np.ndarray | None, fill: float, dtype: type = float) -> np.ndarray | None:
        if matrix is None:
            return None
        whole: np.ndarray = np.full((d, d), fill, dtype)
        whole[np.ix_(columns, columns)] = matrix
        return whole

    order = None
    if found.order is not None:
        rank = np.full(d, d)
        rank[columns[found.order]] = np.arange(len(columns))
        due = np.minimum(rank, np.where(before, rank, d).min(axis=1))
        order = causal_order(before, prefer=np.argsort(due, kind="stable"))
    return replace(
        found,
        adjacency=widened(found.adjacency, 0, int),
        order=order,
        p_values=widened(found.p_values, np.nan),
        scores=widened(found.scores, 0 if found.scores is None else np.min(found.scores)),
        confounded=widened(found.confounded, 0, int),
        settled=widened(found.settled, 0, int),
    )
