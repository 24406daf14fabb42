"""Recorded data sets: a table of samples with its true graph."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from score.core.checks import listing, standardized
from score.core.contracts import Dataset
from score.core.errors import InputError
from score.core.graphs import reachable
from score.core.options import check_choice
from score.reading import read_graph, read_table


def read_dataset(data: Path, truth: Path) -> Dataset:
    """Read both files, matching their variables by name."""
    samples = read_table(data)
    names = list(samples.columns)
    numbers = samples.select_dtypes(["number", "bool"]).astype(float)
    if bad := [
        name for name in names if name not in numbers or not np.isfinite(numbers[name]).all()
    ]:
        raise InputError(f"{data}: text, empty cells or inf in {listing(map(repr, bad))}")
    graph = read_graph(truth, names)
    # An edge list leaves out the variables that have no edge, but a matrix has to name them all.
    if graph.attrs["kind"] == "matrix" and len(named := read_graph(truth)) < len(names):
        absent = listing(repr(name) for name in names if name not in named)
        raise InputError(f"{truth}: the matrix lacks {absent}, which {data.name} has")
    A = graph.to_numpy(dtype=np.int8, copy=True)
    if cyclic := [names[i] for i in np.flatnonzero(reachable(A).diagonal())]:
        raise InputError(
            f"{truth}: the true graph has a cycle through {listing(map(repr, cyclic))}"
        )
    return Dataset(numbers, A)


def check_standardize(rule: str | bool) -> None:
    if not isinstance(rule, bool):
        check_choice("standardize", rule, ["none", "after"])


def rescaled(data: Dataset, rule: str | bool) -> Dataset:
    """With "after" or True, each column that varies at mean 0 and variance 1."""
    check_standardize(rule)
    if rule in ("none", False):
        return data
    X = data.samples.to_numpy(dtype=float, copy=True)
    varying = X.max(axis=0) > X.min(axis=0)
    X[:, varying] = standardized(X[:, varying])
    return replace(data, samples=pd.DataFrame(X, columns=data.samples.columns))
