"""What every estimator shares: parameters, input checks and the learned attributes.

This follows scikit-learn's protocol without importing it, which would cost every job a second.
"""

import inspect
from typing import Any, Self

import numpy as np

from score.core.checks import check_samples
from score.core.contracts import Estimate
from score.core.errors import InputError, unknown
from score.core.graphs import causal_order
from score.core.parallel import blas_threads, core_count
from score.core.prior import Constraints, Prior


class Estimator:
    """After ``fit``:

    adjacency_: (d, d), where [i, j] = 1 means i → j.
    order_: (d,) column positions, roots first.
    p_values_: (d, d) for the edges tested, NaN elsewhere; None if the method tests none.
    estimate_: the three together, with a note on any approximation that was chosen.
    """

    prior: Prior | None = None
    n_jobs: int | None = None

    def fit(self, X: Any, y: None = None) -> Self:
        """Learn a graph over the columns of X (n, d), an array or a DataFrame."""
        self.check_params()
        samples = check_samples(X)
        names, d = samples.names, len(samples.names)
        known = Constraints.none(d) if self.prior is None else self.prior.constraints(names)
        for j in np.flatnonzero(samples.constant & (known.required | known.required.T).any(axis=0)):
            raise InputError(f"{names[j]!r} is constant, so it cannot have a required edge")
        size = np.abs(samples.values).max(axis=0)
        for j in np.flatnonzero(~samples.constant & ((size > 1e50) | (size < 1e-50))):
            raise InputError(
                f"{names[j]!r} reaches {size[j]:.1e}, too extreme to square; rescale it"
            )

        varying = np.flatnonzero(~samples.constant)
        values = samples.values[:, varying] if samples.constant.any() else samples.values
        with blas_threads(1):  # n_jobs alone decides how many cores are used
            found = self._fit(values, known.subset(varying), core_count(self.n_jobs))

        block = np.ix_(varying, varying)
        self.adjacency_ = np.zeros((d, d), dtype=int)
        self.adjacency_[block] = found.adjacency
        self.p_values_ = None
        if found.p_values is not None:
            self.p_values_ = np.full((d, d), np.nan)
            self.p_values_[block] = found.p_values
        self.scores_ = None
        if found.scores is not None:
            self.scores_ = np.full((d, d), found.scores.min())
            self.scores_[block] = found.scores
        order = np.append(varying[found.order], np.flatnonzero(samples.constant))
        self.order_ = causal_order(self.adjacency_ | known.before, prefer=order)
        self.estimate_ = Estimate(
            self.adjacency_, self.order_, self.p_values_, found.note, self.scores_
        )
        self.n_features_in_ = d
        vars(self).pop("feature_names_in_", None)
        if hasattr(X, "columns"):
            self.feature_names_in_ = np.array(names, dtype=object)
        return self

    def _fit(self, X: np.ndarray, known: Constraints, n_jobs: int) -> Estimate:
        """The method itself, on checked columns that all vary."""
        raise NotImplementedError

    def check_params(self) -> None:
        """Refuse bad parameter values. ``fit`` calls this; so does a study, before any job."""
        if not isinstance(self.prior, Prior | None):
            raise InputError(f"prior must be a score.Prior, not {self.prior!r}")
        if not isinstance(self.n_jobs, int | np.integer | None) or self.n_jobs == 0:
            raise InputError(f"n_jobs must be a count, or -1 for all cores, not {self.n_jobs!r}")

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
