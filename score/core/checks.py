"""The checks that every table of samples passes before a method sees it.

Each check compares a column with its own spread, so the result does not depend on units.
"""

import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any

import numpy as np

from score.core.collinearity import check_collinearity
from score.core.columns import ID_NAME, MAX_LEVELS, as_numbers, renumbered
from score.core.errors import LEAVE_OUT, DataWarning, InputError, listing
from score.core.limits import MIN_ROWS

ENOUGH_ROWS = 100
FEW_VALUES = 10
RARE_LEVEL = 5  # rows
# An outlier lies this many widths of the column's central 90% from the median. For a Gaussian,
# that is about 20 standard deviations.
OUTLIER = 6
REPEATED_ROWS = "repeated rows"

# Names that mean an ID only on a column that also counts the rows.
COUNTER_NAME = re.compile(
    r"(?i)((pat|p|s|u|user|row|subj|subject|case)id|index|idx|key|#|nr?|num|number|(row|obs|observation|record|case|serial|sample"
    r"|subject|patient|participant|respondent)[\W_]*(s|names?|num|number|nr|index|#)?"
    r"|(.*[\W_])?no)\.?"
)


class TableWarning(DataWarning):
    """A warning from these checks.

    ``discover`` runs the checks itself, and filters this class so that no warning appears twice.
    """


@dataclass(frozen=True, eq=False)
class Samples:
    """Checked data: float64 ``values`` (n, d), the columns' ``names``, and ``constant`` (d,).

    A gap is NaN, and there are gaps only if the method models them.
    levels: by position, the levels of each column that holds codes 0, 1, … for three or more.
    binary: likewise for text of two levels, which every method takes as the numbers 0 and 1.
    Levels are numbered as they first appear, so their names and declared order change nothing.
    affected_columns: maps a warning's text to the columns whose edges it makes unreliable.
    """

    values: np.ndarray
    names: list[str]
    constant: np.ndarray
    levels: dict[int, list[str]] = field(default_factory=dict)
    binary: dict[int, list[str]] = field(default_factory=dict)
    affected_columns: dict[str, list[str]] = field(default_factory=dict)


def check_samples(X: Any, categories: bool | Sequence[int] = False, gaps: bool = False) -> Samples:
    """Copy an array or a table, refusing what cannot be used and warning of what is doubtful.

    categories: whether the method models categories. A list of positions means True, and also
    marks those numeric columns as categorical, with any number of levels.
    gaps: whether the method takes NaN as a missing cell.
    """
    samples, cautions = inspect_samples(X, "use" if gaps else "refuse", categories)
    coded = [
        f"{samples.names[j]!r} ({no!r} is 0, {yes!r} is 1)"
        for j, (no, yes) in samples.binary.items()
    ]
    if coded and categories is False:
        cautions.insert(0, f"text of two levels was read as 0 and 1 in {listing(coded)}")
    for caution in cautions:
        warnings.warn(caution, TableWarning, stacklevel=3)
    return samples


def inspect_samples(
    X: Any, missing: str = "refuse", categories: bool | Sequence[int] = False
) -> tuple[Samples, list[str]]:
    """``check_samples``, with the warnings returned as text, the most serious first.

    missing: "use" keeps gaps as NaN, "drop" drops their rows, and "refuse" refuses them.
    """
    values, names, labels = as_numbers(X, categories)
    return inspect_values(values, names, labels, missing, categories is not False)


def inspect_values(
    values: np.ndarray,
    names: list[str],
    labels: dict[int, list[str]],
    missing: str,
    categories: bool,
    auxiliary: Collection[str] = (),
) -> tuple[Samples, list[str]]:
    """``inspect_samples`` for what ``as_numbers`` gives, which this changes.

    The ``auxiliary`` columns are not the user's variables, and get no warning.
    """
    if missing == "use":
        dropped = _mark_gaps(values, names)
    else:
        values, dropped = _complete_rows(values, names, missing == "drop")
    # Number the levels again, because a dropped row may have been a level's first or only one.
    for j in labels:
        values[:, j], labels[j] = renumbered(values[:, j], labels[j])
    n, d = values.shape
    numeric, own = ~np.isin(np.arange(d), list(labels)), ~np.isin(names, list(auxiliary))
    sorted_columns = [x[~np.isnan(x)] for x in np.sort(values.T)]
    distinct = np.array([1 + np.count_nonzero(x[1:] != x[:-1]) for x in sorted_columns])
    # A column that varies only in its last digit, by rounding, counts as constant.
    low, high = np.transpose([x[[0, -1]] / 2 for x in sorted_columns])
    constant = high - low <= 1e-15 * np.maximum(abs(low), abs(high))
    if (own & ~constant).sum() < 2:
        raise InputError(
            f"at least 2 columns must vary, but {_columns(names, constant)} never changes"
        )
    cautions = _check_identifiers(sorted_columns, distinct * (numeric & own), names)
    outliers = _outliers(values, sorted_columns) & numeric & own
    # Leave outliers out, because one extreme row makes any two columns look collinear.
    ordinary = ~outliers.any(axis=1)
    judged = values[ordinary] if n > ordinary.sum() >= max(MIN_ROWS - 2, n // 2) else values
    cautions += check_collinearity(judged, names, own & ~constant)

    affected_columns = {}
    if n < ENOUGH_ROWS:
        cautions.append(f"only {n} rows: with too few rows (under {ENOUGH_ROWS}), expect errors")
    elif n < d:
        cautions.append(f"only {n} rows for {d} columns: with so few rows, expect errors")
    if not ordinary.all():
        found = listing(
            f"{names[j]!r} ({max(values[outliers[:, j], j], key=abs):.6g})"
            for j in np.flatnonzero(outliers.any(axis=0))
        )
        cautions.append(
            f"extreme outliers in {found}: a few rows may decide the answer; "
            "check them, or transform the column"
        )
        affected_columns[cautions[-1]] = list(compress(names, outliers.any(axis=0)))
    modelled = (~numeric | (distinct == 2)) & categories
    repeats = 0 if distinct.max() == n or (modelled | constant).all() else _repeated_rows(values)
    if repeats:
        cautions.append(
            f"{REPEATED_ROWS}: {repeats} of {n} duplicate an earlier one, which distorts kernel "
            "estimates and makes p-values too small"
        )
    cautions += dropped
    few = np.flatnonzero((distinct < FEW_VALUES) & own & ~constant)
    if few.size and not categories:  # a method that models categories also models few values
        counts = listing(f"{names[j]!r} ({distinct[j]})" for j in few)
        cautions.append(
            f"few distinct values in {counts}: the method takes them as continuous, so the "
            "directions of their edges are unreliable"
        )
        affected_columns[cautions[-1]] = [names[j] for j in few]
    cautions += _rare_levels(values, names, {j: labels[j] for j in labels if own[j]})
    if constant.any():
        cautions.append(f"constant, so left without edges: {_columns(names, constant)}")
    levels = {j: found for j, found in labels.items() if len(found) > 2}
    binary = {j: found for j, found in labels.items() if len(found) == 2}
    return Samples(values, names, constant, levels, binary, affected_columns), cautions


def _columns(names: list[str], chosen: np.ndarray) -> str:
    return listing(repr(names[j]) for j in np.flatnonzero(chosen))


def _mark_gaps(values: np.ndarray, names: list[str]) -> list[str]:
    """Make every gap NaN, and a column with too few values constant."""
    values[np.isinf(values)] = np.nan
    scarce = (~np.isnan(values)).sum(axis=0) < MIN_ROWS
    if len(names) - scarce.sum() < 2:
        raise InputError(
            f"at least 2 columns must have {MIN_ROWS} values, but {_columns(names, scarce)} has "
            "too many missing"
        )
    values[:, scarce] = 0
    said = f"under {MIN_ROWS} values, so taken as constant: {_columns(names, scarce)}"
    return [said] if scarce.any() else []


def _complete_rows(
    values: np.ndarray, names: list[str], drop: bool
) -> tuple[np.ndarray, list[str]]:
    missing = ~np.isfinite(values)
    if not missing.any():
        return values, []
    gaps, counts = missing.sum(axis=1), missing.sum(axis=0)
    n, lost = len(values), np.count_nonzero(gaps)
    where = listing(f"{name!r} ({k})" for name, k in zip(names, counts, strict=True) if k)
    found = f"missing or infinite values (empty, NA, NaN, inf) in {where}"
    cost = f"{lost} of {n} rows ({100 * lost / n:.3g}%)"
    # Leaving out a column saves only the rows that have no other gap.
    saved = missing[gaps == 1].sum(axis=0)
    best = np.lexsort((-counts, -saved))[0]
    if saved[best]:
        remedy = f"leaving out {names[best]!r} would save the most rows, {saved[best]},"
    else:
        remedy = f"no one column's removal saves a row; start with the emptiest, {names[best]!r},"
    remedy += f" {LEAVE_OUT}"
    if n - lost < MIN_ROWS:
        raise InputError(
            f"{found}; --missing drop would lose {cost}, and the {n - lost} left are too few; "
            f"{remedy}"
        )
    if not drop:
        raise InputError(
            f"{found}; score_flex, the default of discover, can use every observed value; "
            f"or else lose {cost} with --missing drop "
            f"(in Python, missing='drop' in score.discover); {remedy}"
        )
    return values[gaps == 0], [f"dropped {cost} for {found}; {remedy}"]


def _check_identifiers(
    sorted_columns: list[np.ndarray], distinct: np.ndarray, names: list[str]
) -> list[str]:
    """Refuse whole numbers that are named as an ID, and question those that count the rows."""
    d = len(sorted_columns)
    named, counting = np.zeros((2, d), bool)
    for j in np.flatnonzero((distinct >= FEW_VALUES) & [x[0] % 1 == 0 for x in sorted_columns]):
        column, n = sorted_columns[j], len(sorted_columns[j])
        if abs(column).max() > 2**53 or (column % 1).any():
            continue
        named[j] = bool(ID_NAME.search(names[j]))
        if distinct[j] == n:
            gaps = np.diff(column).astype(np.int64)
            slots = gaps.sum() // np.gcd.reduce(gaps) + 1
            # n measurements on so few values would tie at least n² / (2 slots) times on average.
            counting[j] = slots == n or n * n > 30 * slots
    if counting.sum() > d / 2:  # a table of ranks
        counting[:] = False
    named |= counting & [bool(COUNTER_NAME.fullmatch(name)) for name in names]
    if named.any():
        raise InputError(
            f"an ID or a row counter, not a measurement, in {_columns(names, named)}"
            f"; leave each such column out {LEAVE_OUT}"
        )
    if not counting.any():
        return []
    return [
        f"whole numbers that never repeat in {_columns(names, counting)}: a grid of doses or "
        f"settings is fine, but leave an ID or a row counter out {LEAVE_OUT}"
    ]


def _rare_levels(values: np.ndarray, names: list[str], labels: dict[int, list[str]]) -> list[str]:
    rare = [
        f"{label!r} in {names[j]!r} ({count})"
        for j, found in labels.items()
        if len(found) <= MAX_LEVELS  # many small groups are no misspellings
        for code, label in enumerate(found)
        if (count := np.count_nonzero(values[:, j] == code)) < RARE_LEVEL
    ]
    if not rare:
        return []
    return [f"levels with under {RARE_LEVEL} rows, to be respelt or merged: {listing(rare)}"]


def central_range(x: np.ndarray) -> np.ndarray:
    """The values at 5%, 50% and 95% of a sorted column with no gaps."""
    return x[[len(x) // 20, len(x) // 2, -1 - len(x) // 20]]


def _outliers(values: np.ndarray, sorted_columns: list[np.ndarray]) -> np.ndarray:
    low, middle, high = np.transpose([central_range(x) for x in sorted_columns])
    with np.errstate(over="ignore"):
        reach = np.where(high > low, OUTLIER * (high - low), np.inf)
        return (values < middle - reach) | (values > middle + reach)


def _repeated_rows(values: np.ndarray) -> int:
    # Rows that are mostly gaps are alike by chance.
    values = np.ascontiguousarray(values[~np.isnan(values).any(axis=1)])
    rows = (values + 0.0).view(f"V{values.itemsize * values.shape[1]}")  # -0.0 becomes 0.0
    return len(values) - len(np.unique(rows))
