"""Call a method on columns in their canonical order, and put its answer back in the table's."""

import re
import sys
import warnings
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np

from score.core.checks import Samples, TableWarning
from score.core.contracts import Estimate
from score.core.errors import DataWarning, InputError
from score.core.prior import Prior
from score.discovery.knowledge import check_honoured, restricted
from score.discovery.scaling import canonical_order, standardize_and_round
from score.estimators.base import expand_estimate
from score.estimators.forbidden import MissingEdgeWarning
from score.estimators.sorting import SortAndPrune
from score.plugins import catalogue

_VARSORT = (
    "varsort sorts by variance, so on standardised columns its order is arbitrary; "
    "use --no-standardize"
)


@dataclass(frozen=True, eq=False)
class Answer:
    """An estimate that has a graph and an order, with the method's own warnings of the data."""

    estimate: Estimate
    warnings: list[str]


@dataclass(frozen=True)
class ConfiguredMethod:
    """A method with its settings. It holds the plug-in's path, so that it can be pickled."""

    path: Path
    options: Mapping[str, Any]
    standardize: bool
    prior: Prior | None

    def fit(self, samples: Samples, seed: int, n_jobs: int) -> Answer:
        """The answer over the columns as given. None may be constant."""
        columns = canonical_order(samples.values)
        X, seen = samples.values[:, columns], [samples.names[j] for j in columns]
        categorical = [k for k, j in enumerate(columns) if j in samples.levels]
        Z = standardize_and_round(X) if self.standardize else X
        Z[:, categorical] = X[:, categorical]
        named = self.prior and restricted(self.prior, seen)
        prior = named and named.by_position(seen)
        estimate, messages = self._call(Z, seen, categorical, prior, seed, n_jobs)
        if estimate.adjacency is None:
            estimate = self._pruned(Z, estimate, prior, n_jobs)
        if named:
            check_honoured(estimate, named, seen, self.path.stem)
        if estimate.order is None:
            A, known = np.asarray(estimate.adjacency) != 0, (named or Prior()).constraints(seen)
            estimate = replace(estimate, order=_order_of(A & ~A.T | known.before))
        if self.standardize and self.path.stem == "varsort":
            messages.append(_VARSORT)
        return Answer(
            expand_estimate(estimate, columns, np.zeros((len(seen), len(seen)), bool)), messages
        )

    def _call(
        self,
        Z: np.ndarray,
        names: list[str],
        categorical: list[int],
        prior: Prior | None,
        seed: int,
        n_jobs: int,
    ) -> tuple[Estimate, list[str]]:
        def renamed(message: object) -> str:  # a method knows its columns as x0, x1, ...
            known = {f"'x{j}'": repr(name) for j, name in enumerate(names)}
            return re.sub(r"'x\d+'", lambda found: known.get(found[0], found[0]), str(message))

        plugin = catalogue.load("baselines", self.path)
        given: dict[str, Any] = {"prior": prior, "n_jobs": n_jobs, "categorical": categorical}
        try:
            with warnings.catch_warnings(record=True) as caught, redirect_stdout(sys.stderr):
                warnings.simplefilter("always", DataWarning)
                # ``discover`` makes these checks itself, with the real column names.
                warnings.simplefilter("ignore", TableWarning)
                warnings.simplefilter("ignore", MissingEdgeWarning)
                estimate = catalogue.run_baseline(
                    plugin, Z, seed=seed, options=self.options, **given
                )
        except InputError as error:
            raise InputError(renamed(error)) from error
        except (Exception, SystemExit) as error:
            cause = catalogue.describe(error, self.path)
            raise InputError(f"the method {plugin.name!r} failed: {cause}") from error
        messages = []
        for category, text in dict.fromkeys((w.category, renamed(w.message)) for w in caught):
            if issubclass(category, DataWarning):
                messages.append(text)
            else:
                warnings.warn(text, category, stacklevel=2)
        return estimate, messages

    def _pruned(
        self, Z: np.ndarray, estimate: Estimate, prior: Prior | None, n_jobs: int
    ) -> Estimate:
        if estimate.order is None:
            raise InputError(
                f"the method {self.path.stem!r} gives only scores, where a graph is needed"
            )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)
            model = SortAndPrune(np.asarray(estimate.order), prior=prior, n_jobs=n_jobs).fit(Z)
        own = "the method gives only an order, so the edges are from SCORE's pruning along it"
        notes = filter(None, (estimate.note, own, model.estimate_.note))
        return replace(model.estimate_, note="; ".join(notes), scores=None)


def _order_of(A: np.ndarray) -> np.ndarray:
    """Causes before effects, with the members of a cycle side by side."""
    groups = nx.condensation(nx.DiGraph(A))
    members = nx.get_node_attributes(groups, "members")
    ranked = nx.lexicographical_topological_sort(groups, key=lambda group: min(members[group]))
    return np.array([node for group in ranked for node in sorted(members[group])])
