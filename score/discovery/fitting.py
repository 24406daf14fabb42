"""Call a method on columns in their canonical order, and put its answer back in the table's."""

import re
import sys
import warnings
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from score.core.checks import inspect_samples
from score.core.contracts import Estimate
from score.core.errors import DataWarning, InputError
from score.core.prior import Prior
from score.discovery.knowledge import check_honoured, restricted
from score.discovery.scaling import canonical_order, unit_free
from score.estimators.sorting import SortAndPrune
from score.plugins import catalogue


@dataclass(frozen=True)
class Recipe:
    """A method with its settings. It holds the plug-in's path, so that it can be pickled."""

    path: Path
    options: Mapping[str, Any]
    standardize: bool
    prior: Prior | None

    def fit(self, X: np.ndarray, names: Sequence[str], seed: int, n_jobs: int) -> Estimate:
        """An answer with a graph, over the columns of X as given. None may be constant."""
        columns = canonical_order(X)
        seen = [names[j] for j in columns]
        Z = unit_free(X[:, columns]) if self.standardize else X[:, columns]
        named = self.prior and restricted(self.prior, seen)
        prior = named and named.by_position(seen)
        estimate = self._call(Z, seen, prior, seed, n_jobs)
        if estimate.adjacency is None:
            estimate = _pruned(Z, estimate, prior, n_jobs)
        if named:
            check_honoured(estimate, named, seen, self.path.stem)
        return placed(estimate, columns, len(columns))

    def _call(
        self, Z: np.ndarray, names: list[str], prior: Prior | None, seed: int, n_jobs: int
    ) -> Estimate:
        def renamed(message: object) -> str:  # a method knows its columns as x0, x1, ...
            known = {f"'x{j}'": repr(name) for j, name in enumerate(names)}
            return re.sub(r"'x\d+'", lambda found: known.get(found[0], found[0]), str(message))

        plugin = catalogue.load("baselines", self.path)
        try:
            with warnings.catch_warnings(record=True) as caught, redirect_stdout(sys.stderr):
                warnings.simplefilter("always", DataWarning)
                estimate = catalogue.run_baseline(
                    plugin, Z, seed=seed, options=self.options, prior=prior, n_jobs=n_jobs
                )
        except InputError as error:
            raise InputError(renamed(error)) from error
        except (Exception, SystemExit) as error:
            cause = catalogue.describe(error, self.path)
            raise InputError(f"the method {plugin.name!r} failed: {cause}") from error
        # The estimators repeat the checks of the data, which the user has already been told of.
        told = inspect_samples(Z)[1] if caught else []
        for category, text in dict.fromkeys((w.category, str(w.message)) for w in caught):
            if text not in told:
                warnings.warn(renamed(text), category, stacklevel=2)
        return estimate


def _pruned(Z: np.ndarray, estimate: Estimate, prior: Prior | None, n_jobs: int) -> Estimate:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DataWarning)
        model = SortAndPrune(np.asarray(estimate.order), prior=prior, n_jobs=n_jobs).fit(Z)
    own = "the method gives only an order, so the edges are from SCORE's pruning along it"
    notes = filter(None, (estimate.note, own, model.estimate_.note))
    return replace(model.estimate_, note="; ".join(notes))


def placed(estimate: Estimate, columns: np.ndarray, d: int) -> Estimate:
    """An answer on ``columns`` as one on all d. The others have no edges, and come first."""
    block = np.ix_(columns, columns)
    A, p_values, order = np.zeros((d, d), np.int8), None, None
    A[block] = np.asarray(estimate.adjacency)
    if estimate.p_values is not None:
        p_values = np.full((d, d), np.nan)
        p_values[block] = estimate.p_values
    if estimate.order is not None:
        order = np.append(np.setdiff1d(np.arange(d), columns), columns[estimate.order])
    return replace(estimate, adjacency=A, order=order, p_values=p_values)
