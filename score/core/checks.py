"""The checks that every table of samples passes before a method sees it.

Each compares a column with its own spread, so no verdict depends on units.
"""

import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from score.core.errors import DataWarning, InputError

MIN_ROWS = 20
ENOUGH_ROWS = 100
MAX_ROWS = 1_000_000
MAX_COLUMNS = 2_000
MAX_CELLS = 100_000_000
FEW_VALUES = 10
# The share of a column's standard deviation that other columns leave unexplained. The first
# bound still catches a copy that was saved with six digits.
COLLINEAR = 1e-5
NEARLY_COLLINEAR = 1e-3
# In widths of the column's central 90%: about 20 standard deviations of a Gaussian.
OUTLIER = 6

_EXCLUDE = "with --exclude (in Python, drop it from the table)"
_ID_NAME = re.compile(r"(?i:(^|[\W_])id($|[\W_]))|[a-z]I[dD]$")


@dataclass(frozen=True, eq=False)
class Samples:
    """Checked data: float64 ``values`` (n, d), the columns' ``names``, and ``constant`` (d,)."""

    values: np.ndarray
    names: list[str]
    constant: np.ndarray


def check_samples(X: Any) -> Samples:
    """Copy an array or DataFrame, refusing what cannot be used and warning of what is doubtful."""
    samples, doubts = inspect_samples(X)
    for doubt in doubts:
        warnings.warn(doubt, DataWarning, stacklevel=3)
    return samples


def inspect_samples(X: Any, drop_missing: bool = False) -> tuple[Samples, list[str]]:
    """``check_samples``, with the warnings returned as text."""
    values, names = _as_numbers(X)
    values, doubts = _complete_rows(values, names, drop_missing)
    n, d = values.shape
    ranked = np.sort(values.T)
    distinct = 1 + (ranked[:, 1:] != ranked[:, :-1]).sum(axis=1)
    # The tolerance takes in a constant that arithmetic has left uneven in its last digit.
    low, high = ranked[:, 0] / 2, ranked[:, -1] / 2
    constant = high - low <= 1e-15 * np.maximum(abs(low), abs(high))
    if d - constant.sum() < 2:
        raise InputError(
            f"at least 2 columns must vary, but {_columns(names, constant)} never changes"
        )
    _refuse_identifiers(ranked, distinct, names)
    outliers = _outliers(values, ranked)
    # One wild row would make any two columns look collinear.
    ordinary = ~outliers.any(axis=1)
    judged = values[ordinary] if n > ordinary.sum() >= max(MIN_ROWS - 2, n // 2) else values
    doubts += _check_collinearity(judged, names, ~constant)

    if constant.any():
        doubts.append(f"constant, so left without edges: {_columns(names, constant)}")
    few = np.flatnonzero((distinct < FEW_VALUES) & ~constant)
    if few.size:
        counts = listing(f"{names[j]!r} ({distinct[j]})" for j in few)
        doubts.append(
            f"few distinct values in {counts}: the methods assume continuous variables, so they "
            "use a smaller basis here, and the directions of these edges are unreliable"
        )
    if not ordinary.all():
        found = listing(
            f"{names[j]!r} ({max(values[outliers[:, j], j], key=abs):.6g})"
            for j in np.flatnonzero(outliers.any(axis=0))
        )
        doubts.append(
            f"extreme outliers in {found}: a few rows may decide the answer; "
            "check them, or transform the column"
        )
    repeats = 0 if distinct.max() == n else _repeated_rows(values)
    if repeats:
        doubts.append(
            f"repeated rows: {repeats} of {n} duplicate an earlier one, which distorts kernel "
            "estimates and makes p-values too small"
        )
    if n < ENOUGH_ROWS:
        doubts.append(f"only {n} rows: with too few rows (under {ENOUGH_ROWS}), expect errors")
    elif n < d:
        doubts.append(f"only {n} rows for {d} columns: with so few rows, expect errors")
    return Samples(values, names, constant), doubts


def check_size(n: int, d: int) -> None:
    """Refuse a table past the limits. It takes the shape alone, so that no memory is spent."""
    if d > MAX_COLUMNS:
        raise InputError(
            f"the table has {d:,} columns, and the limit is {MAX_COLUMNS:,}; choose some with "
            "--columns, or transpose it if its rows are the variables"
        )
    if n > MAX_ROWS:
        raise InputError(f"the table is past the limit of {MAX_ROWS:,} rows; take a sample of them")
    if n * d > MAX_CELLS:
        raise InputError(
            f"the table is past the limit of {MAX_CELLS:,} cells; take a sample of its rows, "
            "or choose some of its columns with --columns"
        )


def check_names(names: Iterable[str]) -> None:
    """Refuse a name that two columns share."""
    first: dict[str, int] = {}
    for j, name in enumerate(names):
        if first.setdefault(name, j) != j:
            raise InputError(
                f"the name {name!r} is repeated, in columns {first[name] + 1} and {j + 1}; "
                "rename one of them"
            )


def standardized(values: np.ndarray) -> np.ndarray:
    """Columns that vary, at mean 0 and variance 1, with no overflow at any magnitude."""
    Z = np.ldexp(values, -np.frexp(abs(values).max(axis=0))[1])
    Z -= Z.mean(axis=0)
    Z /= Z.std(axis=0)
    return Z


def listing(items: Iterable[str], most: int = 12) -> str:
    """The items joined by commas, cut short where a message would become unreadable."""
    found = list(items)
    return ", ".join(found[:most]) + (f" and {len(found) - most} more" if found[most:] else "")


def _columns(names: list[str], chosen: np.ndarray) -> str:
    return listing(repr(names[j]) for j in np.flatnonzero(chosen))


def _as_numbers(X: Any) -> tuple[np.ndarray, list[str]]:
    pandas = sys.modules.get("pandas")
    is_frame = pandas is not None and isinstance(X, pandas.DataFrame)
    labels = getattr(X, "columns", None) if hasattr(X, "dtypes") else None
    if hasattr(X, "toarray"):
        raise InputError("the samples are a sparse matrix; pass X.toarray()")
    if not is_frame:
        try:
            X = X if np.ma.isMaskedArray(X) else np.asarray(X)
        except ValueError:
            raise InputError("the rows of the samples differ in length") from None
    if X.ndim != 2:
        raise InputError(
            "the samples must be a table, with a row for each observation and at least 2 columns, "
            f"but their shape is {X.shape}"
        )
    n, d = X.shape
    check_size(n, d)
    names = [f"x{j}" for j in range(d)] if labels is None else [str(label) for label in labels]
    check_names(names)
    if d < 2:
        raise InputError(f"at least 2 columns are needed, but the table has {d}")
    if n < MIN_ROWS:
        raise InputError(f"too few rows: at least {MIN_ROWS} are needed, but the table has {n}")

    types = set(X.dtypes) if is_frame else {X.dtype}
    if all(isinstance(t, np.dtype) and t.kind in "biuf" for t in types):
        plain = np.ma.filled(X.astype(float), np.nan) if np.ma.isMaskedArray(X) else X
        return np.array(plain, dtype=float, order="C"), names
    values, faults = np.empty((n, d)), []
    for j, name in enumerate(names):
        if is_frame:
            column = X.iloc[:, j]
            cells = [None if na else cell for na, cell in zip(column.isna(), column, strict=True)]
        else:
            cells = X[:, j].astype(str if X.dtype.kind in "mM" else object).tolist()
        odd = [(row, c) for row, c in enumerate(cells) if not _is_number(c)]
        if odd:
            faults.append(f"{name!r} (row {odd[0][0] + 1} holds {str(odd[0][1])[:40]!r})")
        else:
            values[:, j] = cells
    if faults:
        raise InputError(
            f"text, dates or labels in place of numbers in {listing(faults)}; correct the cells, "
            f"or leave each such column out {_EXCLUDE}"
        )
    return values, names


def _is_number(cell: object) -> bool:
    return cell is None or isinstance(cell, float | Real | Decimal | np.bool_)


def _complete_rows(
    values: np.ndarray, names: list[str], drop: bool
) -> tuple[np.ndarray, list[str]]:
    missing = ~np.isfinite(values)
    if not missing.any():
        return values, []
    n, lost = len(values), int(missing.any(axis=1).sum())
    counts = listing(f"{names[j]!r} ({k})" for j, k in enumerate(missing.sum(axis=0)) if k)
    found = f"missing or infinite values (empty, NA, NaN, inf) in {counts}"
    if n - lost < MIN_ROWS:
        raise InputError(
            f"{found}; only {n - lost} rows are complete, too few for --missing drop, "
            f"so leave the emptiest column out {_EXCLUDE}"
        )
    if not drop:
        raise InputError(
            f"{found}; fill them in, or drop those rows ({lost} of {n}) with --missing drop "
            "(in Python, missing='drop' in score.discover)"
        )
    return values[~missing.any(axis=1)], [f"dropped {lost} of {n} rows for {found}"]


def _refuse_identifiers(ranked: np.ndarray, distinct: np.ndarray, names: list[str]) -> None:
    """Refuse whole numbers that are named as an ID, or that count the rows."""
    d, n = ranked.shape
    named, counting = np.zeros((2, d), bool)
    for j in np.flatnonzero((distinct >= FEW_VALUES) & (ranked[:, 0] % 1 == 0)):
        column = ranked[j]
        if abs(column).max() > 2**53 or (column % 1).any():
            continue
        named[j] = bool(_ID_NAME.search(names[j]))
        if distinct[j] == n:
            gaps = np.diff(column).astype(np.int64)
            slots = gaps.sum() // np.gcd.reduce(gaps) + 1
            # n measurements on so few values would tie at least n² / (2 slots) times on average.
            counting[j] = slots == n or n * n > 30 * slots
    if counting.sum() > d / 2:  # a table of ranks
        counting[:] = False
    if (named | counting).any():
        raise InputError(
            f"an ID or a row counter, not a measurement, in {_columns(names, named | counting)}"
            f"; leave each such column out {_EXCLUDE}"
        )


def _outliers(values: np.ndarray, ranked: np.ndarray) -> np.ndarray:
    n = len(values)
    low, middle, high = ranked[:, [n // 20, n // 2, -1 - n // 20]].T
    with np.errstate(over="ignore"):
        reach = np.where(high > low, OUTLIER * (high - low), np.inf)
        return (values < middle - reach) | (values > middle + reach)


def _repeated_rows(values: np.ndarray) -> int:
    rows = (values + 0.0).view(f"V{values.itemsize * values.shape[1]}")  # -0.0 becomes 0.0
    return len(values) - len(np.unique(rows))


def _check_collinearity(values: np.ndarray, names: list[str], varying: np.ndarray) -> list[str]:
    columns = np.flatnonzero(varying & (values != values[0]).any(axis=0))
    if len(columns) < 2:
        return []
    near: list[str] = []
    for share, j, others in _dependences(standardized(values[:, columns])):
        name, rest = names[columns[j]], listing(repr(names[i]) for i in columns[others])
        if share < COLLINEAR:
            relation = "a copy, perhaps rescaled," if len(others) == 1 else "a linear combination"
            raise InputError(
                f"{name!r} is {relation} of {rest}: the columns are exactly collinear; "
                f"leave one of them out {_EXCLUDE}"
            )
        near = near or [
            f"{name!r} is almost collinear with {rest}; if one was computed from the others, "
            "leave it out"
        ]
    return near


def _dependences(Z: np.ndarray) -> Iterator[tuple[float, int, np.ndarray]]:
    """The closest pair, then the closest combination: (share unexplained, column, the others)."""
    n, d = Z.shape
    C = Z.T @ Z / n
    j, i = divmod(int(abs(np.tril(C, -1)).argmax()), d)
    share = np.sqrt(max(0, 1 - C[j, i] ** 2))
    if i != j and share < NEARLY_COLLINEAR:
        yield share, j, np.array([i])
    if n < d + 5:  # with no rows to spare, the others reproduce any column
        return
    try:
        R = np.linalg.cholesky(C + 1e-14 * np.eye(d)).T
    except np.linalg.LinAlgError:
        R = np.asarray(np.linalg.qr(Z / np.sqrt(n), mode="r"))
    shares = abs(R.diagonal()) * np.sqrt(n / (n - np.arange(d)))
    j = int(np.maximum(shares, COLLINEAR / 2).argmin())  # the first, among exact ones
    if shares[j] < NEARLY_COLLINEAR:
        weights = abs(np.linalg.solve(R[:j, :j], R[:j, j]))
        yield shares[j], j, np.flatnonzero(weights > 1e-3 * weights.max())
