"""From a user's table to a checked, labelled answer."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from score.core import progress
from score.core.checks import MAX_CELLS, check_size, inspect_samples, listing
from score.core.columns import as_table
from score.core.errors import DataWarning, InputError
from score.core.graphs import is_dag
from score.core.options import check_choice, check_count
from score.core.prior import Prior
from score.discovery.diagnostics import Diagnosis, diagnose
from score.discovery.fitting import Recipe, placed
from score.discovery.knowledge import named_prior, restricted
from score.discovery.result import Discovery
from score.discovery.scaling import canonical_order, tamed
from score.discovery.stability import Stability, check_rows, resample
from score.plugins import catalogue
from score.reading.layout import INDEX_NAME
from score.reading.names import choose_columns
from score.reading.tables import read_table


def discover(
    data: Any,
    method: str = "score",
    *,
    columns: Sequence[str] | None = None,
    exclude: Sequence[str] = (),
    missing: str = "refuse",
    standardize: bool = True,
    prior: Prior | Mapping[str, Any] | str | Path | None = None,
    bootstrap: int = 0,
    seed: int = 0,
    n_jobs: int = -1,
    options: Mapping[str, Any] | None = None,
    **more_options: Any,
) -> Discovery:
    """Estimate the causal graph of a DataFrame, an array or a file. The data are not changed.

    method: any baseline. Its options go in as keywords, or as the mapping ``options``.
    columns, exclude: the names of the variables to use, or to leave out.
    missing: "refuse" a table with NaN or inf, or "drop" the rows that have them.
    standardize: scale each column to variance 1, so that units cannot change the answer.
    prior: a ``score.Prior``, a dict with its keys, or a YAML file.
    bootstrap: the number of refits, each on half of the rows, that measure the edges' stability.
    n_jobs: the cores to use; -1 is all. The answer does not depend on it.

    Raises ``score.InputError`` for what cannot be used, and warns with ``score.DataWarning``.
    """
    check_choice("missing", missing, ("refuse", "drop"))
    check_choice("standardize", standardize, (True, False))
    check_count("bootstrap", bootstrap, least=0)
    check_count("seed", seed, least=0)
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"the number of jobs must be 1 or more, or -1 for all, not {n_jobs!r}")
    options = {**(options or {}), **more_options}
    plugin = find_method(method, options)
    table, every_name, notes = _choose(data, columns, exclude)
    prior = named_prior(prior, every_name)
    if prior and not plugin.accepts("prior"):
        raise InputError(f"the method {method!r} cannot honour prior knowledge; 'score' can")
    samples, doubts = inspect_samples(table, drop_missing=missing == "drop")
    names, (n, d) = samples.names, samples.values.shape
    varying = np.flatnonzero(~samples.constant)
    values = tamed(samples.values) if standardize else samples.values
    if (moved := (values != samples.values).sum(axis=0)).any():
        counts = listing(f"{name!r} ({k})" for name, k in zip(names, moved, strict=True) if k)
        doubts.append(
            f"values too far out to standardise were set to the nearest other value in {counts}; "
            "--no-standardize leaves them as they are"
        )
    X, used = values[:, varying], [names[j] for j in varying]
    settled = restricted(prior or Prior(), used).constraints(used).before
    if bootstrap:
        check_rows(n)
    if standardize and method == "varsort":
        doubts.append(
            "varsort sorts by variance, so on standardised columns its order is arbitrary; "
            "use --no-standardize"
        )
    _warn(doubts)

    recipe = Recipe(plugin.path, options, standardize, prior)
    with progress.shown():
        found = recipe.fit(X, used, seed, n_jobs)
        A = np.asarray(found.adjacency) != 0
        diagnosis = diagnose(X, A & ~A.T)
        concerns = _concerns(diagnosis, A, used, settled)
        stability = None
        if bootstrap:
            stability = resample(recipe, values, names, bootstrap, seed, n_jobs)
            concerns += _failed_resamples(stability)
    _warn(concerns)

    if found.order is None:
        found = replace(found, order=_order_of(A & ~A.T, canonical_order(X)))
    estimate = placed(found, varying, d)
    order = np.asarray(estimate.order)

    def labelled(matrix: np.ndarray | None) -> pd.DataFrame:
        return pd.DataFrame(matrix, index=names, columns=names)

    if (A & A.T).any():
        notes.append("an undirected edge is listed in both directions, with directed = False")
    return Discovery(
        adjacency=labelled(estimate.adjacency),
        order=[names[j] for j in order],
        p_values=None if estimate.p_values is None else labelled(estimate.p_values),
        stability=None if stability is None else _stability_table(stability, names, order),
        warnings=doubts + concerns,
        notes=notes + ([found.note] if found.note else []),
        method=plugin.name,
        settings={
            "rows": n,
            "options": options,
            "standardize": standardize,
            "prior": prior,
            "bootstrap": stability.fits if stability else 0,
            "seed": seed,
        },
        _citation=plugin.citation,
        _effects={(used[i], used[j]): effect for (i, j), effect in diagnosis.effects.items()},
    )


def find_method(method: str, options: Mapping[str, Any]) -> catalogue.Plugin:
    """The baseline, if it can run with these options on data that have no true graph."""
    plugin = catalogue.find("baselines", method)
    if plugin.is_oracle:
        raise InputError(f"{method!r} is a control that needs the true graph; use it in a study")
    plugin.check_options(options)
    return plugin


def _choose(
    data: Any, columns: Sequence[str] | None, exclude: Sequence[str]
) -> tuple[Any, list[str], list[str]]:
    """The chosen columns, the names of all, and notes on the reading."""
    if isinstance(data, str | os.PathLike):
        data, columns, exclude = read_table(data, columns=columns, exclude=exclude), None, ()
    if not isinstance(data, pd.DataFrame):
        data = _as_frame(data)
    names = [str(label) for label in data.columns]
    notes = list(data.attrs.get("notes", ()))
    chosen = choose_columns(names, columns, exclude)
    for j in [j for j in chosen if columns is None and INDEX_NAME.fullmatch(names[j])]:
        chosen.remove(j)
        notes.append(f"left out {names[j]!r}, an index of row labels")
    check_size(len(data), len(chosen))
    return data.iloc[:, chosen], [*names, *data.attrs.get("left_out", ())], notes


def _as_frame(data: Any) -> pd.DataFrame:
    array = as_table(data)
    if isinstance(array, pd.DataFrame):
        return array
    if array.ndim != 2:
        raise InputError(
            "the data must be a DataFrame, a dense array with rows and at least 2 columns, "
            f"or a file's path; this {type(data).__name__} is none of them"
        )
    if array.size > MAX_CELLS:
        check_size(*array.shape)
    labels = [f"x{j}" for j in range(array.shape[1])]
    return pd.DataFrame(array, columns=labels, copy=False)


def _warn(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, DataWarning, stacklevel=3)


def _concerns(
    diagnosis: Diagnosis, A: np.ndarray, names: list[str], settled: np.ndarray
) -> list[str]:
    """Warnings on the answer. Prior knowledge has ``settled`` some directions."""
    concerns = []
    linear = [e for e, fit in diagnosis.effects.items() if fit.linear_gaussian and not settled[e]]
    if linear:
        edges = listing(sorted(f"{names[i]!r} → {names[j]!r}" for i, j in linear))
        concerns.append(
            f"nearly linear with Gaussian residuals, so the direction is not identifiable: {edges}"
        )
    if diagnosis.dependent:
        children = listing(sorted(repr(names[j]) for j in diagnosis.dependent))
        concerns.append(
            f"the residuals of {children} depend on the parents: the noise may not be additive, "
            "a cause may be missing, or an edge may be reversed"
        )
    if not is_dag(A & ~A.T):
        concerns.append("the method's graph has a cycle, so no order agrees with all of its edges")
    return concerns


def _failed_resamples(stability: Stability) -> list[str]:
    lost = len(stability.failures)
    return [
        f"{lost} of {lost + stability.fits} resamples failed, and do not count; the first: {cause}"
        for cause in stability.failures[:1]
    ]


def _order_of(A: np.ndarray, prefer: np.ndarray) -> np.ndarray:
    """Causes before effects, with the members of a cycle side by side."""
    groups = nx.condensation(nx.DiGraph(A[np.ix_(prefer, prefer)]))
    members = nx.get_node_attributes(groups, "members")
    ranked = nx.lexicographical_topological_sort(groups, key=lambda group: min(members[group]))
    return prefer[[node for group in ranked for node in sorted(members[group])]]


def _stability_table(stability: Stability, names: list[str], order: np.ndarray) -> pd.DataFrame:
    pairs = [(order[a], order[b]) for a, b in np.argwhere(stability.joined[np.ix_(order, order)])]
    rows = [
        (names[i], names[j], stability.joined[i, j], stability.directed[i, j]) for i, j in pairs
    ]
    table = pd.DataFrame(rows, columns=["cause", "effect", "stability", "direction_stability"])
    return table.sort_values(
        ["stability", "direction_stability"], ascending=False, kind="stable", ignore_index=True
    )
