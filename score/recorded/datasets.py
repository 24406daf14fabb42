"""Recorded data sets: a table of samples with its true graph."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from score.core.collinearity import standardized
from score.core.contracts import Dataset
from score.core.errors import InputError, listing
from score.core.graphs import reachable
from score.core.limits import MIN_ROWS
from score.core.options import check_choice, check_count
from score.reading import read_graph, read_table
from score.writing.escaping import from_spreadsheet_cell


def read_dataset(data: Path, truth: Path, confounded: Path | None = None) -> Dataset:
    """Read a table and its true graph, matching their variables by name.

    Parameters
    ----------
    data : pathlib.Path
        A table with a named column of numbers for each variable, and no empty cell.
    truth : pathlib.Path
        An edge list, or a labelled matrix with causes as rows.
    confounded : pathlib.Path, optional
        The pairs that have a hidden common cause, as edges in either direction.

    Returns
    -------
    Dataset
        With the graph in the order of the table's columns.

    Raises
    ------
    InputError
        If a cell is not a finite number, the names differ, or the graph has a cycle.
    """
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
    B = read_graph(confounded, names).to_numpy(dtype=np.int8) if confounded else None
    pairs = None if B is None else B | B.T
    return Dataset(numbers.rename(columns=from_spreadsheet_cell), A, confounded=pairs)


def with_effects(samples: pd.DataFrame, effects: Mapping[str, Sequence[str]]) -> Dataset:
    """Join samples to a graph that is written by name.

    Parameters
    ----------
    samples : pandas.DataFrame of shape (n, d)
        With named columns.
    effects : mapping of str to sequence of str
        Each cause's direct effects.

    Returns
    -------
    Dataset
        With the graph in the order of the columns.
    """
    edges = [[effect in effects.get(cause, ()) for effect in samples] for cause in samples]
    return Dataset(samples, np.array(edges, dtype=np.int8))


def shuffled(data: Dataset, seed: int) -> Dataset:
    """Shuffle the columns, so that a method that breaks ties by position gains nothing.

    Parameters
    ----------
    data : Dataset
        It is left as it is.
    seed : int
        Fixes the new order.

    Returns
    -------
    Dataset
        The same variables under their own names, with the graph and confounded pairs to match.
    """
    # Use a separate stream, or a method that permutes with the seed would get this permutation.
    order = np.random.default_rng([seed, 0xC0155]).permutation(len(data.adjacency))
    block = np.ix_(order, order)
    confounded = None if data.confounded is None else data.confounded[block]
    return Dataset(data.samples.iloc[:, order], data.adjacency[block], data.weight, confounded)


def observed(data: Dataset, kept: np.ndarray) -> Dataset:
    """Hide some of the variables of a data set that has no hidden ones.

    Parameters
    ----------
    data : Dataset
        It is left as it is.
    kept : numpy.ndarray of shape (d,)
        True for each column that stays.

    Returns
    -------
    Dataset
        It has an edge for each directed path through hidden variables alone. A pair is confounded
        if such paths lead from one hidden variable to both, whether or not it also has an edge.
    """
    A = data.adjacency.astype(bool)
    from_hidden = reachable(A & ~kept[:, None])
    edges = (A | A @ from_hidden)[np.ix_(kept, kept)]
    effects = from_hidden[:, kept]
    confounded = effects.T @ effects & ~np.eye(kept.sum(), dtype=bool)
    samples = data.samples.loc[:, kept]
    return Dataset(samples, edges.astype(np.int8), data.weight, confounded.astype(np.int8))


def check_seed(seed: int, count: int, holder: str) -> None:
    """Refuse a seed past the last data set.

    Parameters
    ----------
    seed : int
        The data set's place, from 0.
    count : int
        How many there are.
    holder : str
        What holds them, for the message.
    """
    if not 0 <= seed < count:
        raise InputError(
            f"there is no data set for seed {seed}: {holder} holds {count}, "
            f"for seeds 0 to {count - 1}"
        )


def check_rows(rows: int | str) -> None:
    """Refuse a value that the option ``rows`` cannot take.

    Parameters
    ----------
    rows : int or str
        Valid are "all", and a whole number of rows that is enough for a method.
    """
    if rows != "all":
        check_count("rows, unless it is 'all',", rows, least=MIN_ROWS)


def check_standardize(rule: str | bool) -> None:
    """Refuse a value that `rescaled` cannot take.

    Parameters
    ----------
    rule : str or bool
        Valid are "none", "after", False and True.
    """
    if not isinstance(rule, bool):
        check_choice("standardize", rule, ["none", "after"])


def rescaled(data: Dataset, rule: str | bool) -> Dataset:
    """Apply a generator's option ``standardize``.

    Parameters
    ----------
    data : Dataset
        It is left as it is.
    rule : {"none", "after"} or bool
        With "after" or True, each column that varies gets mean 0 and variance 1.

    Returns
    -------
    Dataset
        With the same names, graph and weight.
    """
    check_standardize(rule)
    if rule in ("none", False):
        return data
    X = data.samples.to_numpy(dtype=float, copy=True)
    varying = X.max(axis=0) > X.min(axis=0)
    X[:, varying] = standardized(X[:, varying])
    return replace(data, samples=pd.DataFrame(X, columns=data.samples.columns))
