"""Select, check and prepare the columns of a user's table for a method."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from score.core.checks import Samples
from score.core.columns import as_table
from score.core.errors import InputError, listing, unknown
from score.core.limits import MAX_CELLS, check_size
from score.discovery.scaling import clip_extremes
from score.reading.layout import INDEX_NAME
from score.reading.names import choose_columns, split_names
from score.reading.tables import read_table


def select_columns(
    data: Any, columns: Sequence[str] | None, exclude: Sequence[str]
) -> tuple[pd.DataFrame, list[str], list[str]]:
    """The chosen columns, the names of all, and notes on the reading."""
    if isinstance(data, str | os.PathLike):
        data, columns, exclude = read_table(data, columns=columns, exclude=exclude), None, ()
    data = _as_frame(data)
    names = [str(label) for label in data.columns]
    notes = list(data.attrs.get("notes", ()))
    chosen = choose_columns(names, columns, exclude)
    for j in [j for j in chosen if columns is None and INDEX_NAME.fullmatch(names[j])]:
        chosen.remove(j)
        notes.append(f"left out {names[j]!r}, an index of row labels")
    check_size(len(data), len(chosen))
    return data.iloc[:, chosen], [*names, *data.attrs.get("left_out", ())], notes


def listed(option: Any) -> list[str]:
    """An option that is None, one column's label or several, as a list."""
    several = np.iterable(option) and not isinstance(option, str)
    return [] if option is None else list(map(str, option if several else [option]))


def chosen_names(
    option: str | Iterable[object] | None, names: Sequence[str], every_name: Sequence[str]
) -> list[str]:
    """The columns that an option lists, which must be among the ``names`` in use."""
    found = list(dict.fromkeys(split_names(listed(option), every_name)))
    for name in found:
        if name not in names:
            left_out = f"{name!r} is named as a group or a category, but it is left out"
            raise InputError(left_out if name in every_name else unknown("column", name, names))
    return found


def prepare_columns(samples: Samples, standardize: bool) -> tuple[Samples, list[str]]:
    """Drop constant columns and clip extreme values. Also gives a warning if any were clipped."""
    samples = subset(samples, np.flatnonzero(~samples.constant).tolist())
    raw, names = samples.values, samples.names
    X, cautions = clip_extremes(raw) if standardize else raw, []
    X[:, list(samples.levels)] = raw[:, list(samples.levels)]
    if (moved := ((raw < X) | (raw > X)).sum(axis=0)).any():
        counts = listing(f"{name!r} ({k})" for name, k in zip(names, moved, strict=True) if k)
        cautions.append(
            f"values too far out to standardise were set to the nearest other value in {counts}; "
            "--no-standardize leaves them as they are"
        )
    return replace(samples, values=X), cautions


def subset(samples: Samples, kept: list[int]) -> Samples:
    """A copy of the columns at these positions."""
    levels, binary = (
        {k: words[j] for k, j in enumerate(kept) if j in words}
        for words in (samples.levels, samples.binary)
    )
    names, constant = [samples.names[j] for j in kept], samples.constant[kept]
    return Samples(
        samples.values[:, kept], names, constant, levels, binary, samples.affected_columns
    )


def with_sorted_levels(samples: Samples) -> Samples:
    """Levels numbered as readers expect, with "no" as 0 and "yes" as 1. No method sees these."""
    X = samples.values.copy() if samples.levels or samples.binary else samples.values

    def renumbered(words: Mapping[int, list[str]]) -> dict[int, list[str]]:
        ordered = {j: sorted(levels, key=_reading_order) for j, levels in words.items()}
        for j, levels in words.items():
            place = {level: k for k, level in enumerate(ordered[j])}
            codes = np.nan_to_num(X[:, j], nan=-1).astype(int)
            X[:, j] = np.take([*(place[level] for level in levels), np.nan], codes)
        return ordered

    levels, binary = renumbered(samples.levels), renumbered(samples.binary)
    return replace(samples, values=X, levels=levels, binary=binary)


def coding_notes(samples: Samples, chosen: Collection[str]) -> list[str]:
    """How the ``chosen`` columns' levels were read."""
    names = samples.names
    binary, many = (
        {j: sorted(levels, key=_reading_order) for j, levels in words.items() if names[j] in chosen}
        for words in (samples.binary, samples.levels)
    )
    two = listing(f"{names[j]!r} ({a!r} is 0, {b!r} is 1)" for j, (a, b) in binary.items())
    more = listing(f"{names[j]!r} ({len(levels)} levels)" for j, levels in many.items())
    said = (("text of two levels was read as 0/1", two), ("read as a category", more))
    return [f"{what}: {which}" for what, which in said if which]


def _reading_order(level: str) -> tuple[int, str]:
    return int(level[:18]) if level.isdecimal() else -1, level.casefold()


def _as_frame(data: Any) -> pd.DataFrame:
    table = as_table(data)
    if isinstance(table, pd.DataFrame):
        return table
    if table.ndim != 2:
        raise InputError(
            "the data must be a DataFrame, a dense array with rows and at least 2 columns, "
            f"or a file's path; this {type(data).__name__} is none of them"
        )
    if table.size > MAX_CELLS:
        check_size(*table.shape)
    return pd.DataFrame(table, columns=[f"x{j}" for j in range(table.shape[1])], copy=False)
