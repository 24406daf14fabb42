"""The stored results of a study: runs.csv, study.json and graphs.json.

The header of runs.csv describes the file, so that it can be read alone: the generators' options
stand between ``generator`` and ``seed``, and the metrics after ``peak_mb``.
"""

import csv
import io
import json
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import pandas as pd

from score.core.errors import InputError, unknown
from score.writing.escaping import from_spreadsheet_cell, spreadsheet_cell
from score.writing.files import write_file

FORMAT_VERSION = 1
STATUSES = ("ok", "error", "timeout")
SORTABILITY = ("varsortability", "r2_sortability")
COSTS = ("seconds", "peak_mb")
_FIT = ("seed", "method", "status", *COSTS)
_TRAILING = (*SORTABILITY, "note", "log", "format_version")
_ENTRIES = {
    "methods": ("label",),
    "metrics": ("name",),
    "scenarios": ("generator", "seed", "names", "truth", "estimates"),
}
#: Names that neither a generator's option nor a metric may take.
RESERVED = ("generator", *_FIT, *_TRAILING)


@dataclass(frozen=True, eq=False)
class Results:
    """A study's folder, read back.

    runs: a row a fit. Options are text, "" where not given; measurements are floats, NaN if absent.
    options, metrics: the names of those columns.
    study: study.json, or {} without it.
    graphs: the scenarios of graphs.json, or [] without it.
    """

    runs: pd.DataFrame
    options: list[str]
    metrics: list[str]
    study: dict[str, Any]
    graphs: list[dict[str, Any]]


def write_runs(
    folder: Path, rows: Iterable[Mapping[str, Any]], options: Sequence[str], metrics: Sequence[str]
) -> None:
    """Write runs.csv. A row maps column names to values; a missing one or None is left blank."""
    header = ["generator", *options, *_FIT, *metrics, *_TRAILING]
    _refuse_repeats(header, "runs.csv")
    lines = [csv_line(header)]
    for row in rows:
        cells = {**row, "format_version": FORMAT_VERSION}
        lines.append(csv_line(cells.get(name) for name in header))
    write_file(Path(folder) / "runs.csv", "".join(lines))


def write_study(folder: Path, study: Mapping[str, Any]) -> None:
    """Write study.json. Every key is optional to the reader:

    name, title: str
    methods: [{label, name, options, description, citation}]
    metrics: [{name, label, higher_is_better}]
    versions: {package: version}
    commit: str or None; dirty: bool
    hardware: {what: value}
    """
    content = {"format_version": FORMAT_VERSION, **study}
    text = json.dumps(content, indent=2, ensure_ascii=False, default=str)
    write_file(Path(folder) / "study.json", text + "\n")


def write_graphs(folder: Path, scenarios: Iterable[Mapping[str, Any]]) -> None:
    """Write graphs.json, one scenario a line. An edge is [cause, effect] in column positions:

    {generator: str, options: {...}, seed: int, names: [str], truth: edges,
     estimates: {label: edges}}
    """
    compact = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=str)
    lines = ",\n".join(compact.encode(dict(scenario)) for scenario in scenarios)
    text = f'{{"format_version":{FORMAT_VERSION},"scenarios":[\n{lines}\n]}}\n'
    write_file(Path(folder) / "graphs.json", text)


def csv_line(values: Iterable[Any]) -> str:
    """One row, with its text made inert for spreadsheets."""
    text = io.StringIO()
    # Only with its default line ending does the writer quote a carriage return.
    csv.writer(text).writerow(map(_stored, values))
    return text.getvalue().removesuffix("\r\n") + "\n"


def option_text(value: Any) -> str:
    """An option's value as ``Results.runs`` holds it."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def read(folder: Path | str) -> Results:
    """Read a study's folder. Only runs.csv has to be there."""
    folder = Path(folder)
    path = folder / "runs.csv"
    if not path.is_file():
        raise InputError(f"{folder} holds no runs.csv; `score bench STUDY --out DIR` writes one")
    runs = _read_cells(path)
    for version in runs.get("format_version", pd.Series()).unique():
        _check_version(version, path)
    for name in ("generator", "seed", "method", "status"):
        if name not in runs:
            raise InputError(f"{path} has no column {name!r}")
    if runs.empty:
        raise InputError(f"{path} holds no runs")

    header = list(runs)
    divide = max(header.index(name) for name in ("seed", "method", "status"))
    options = [name for name in header[:divide] if name not in RESERVED]
    metrics = [name for name in header[divide:] if name not in RESERVED]
    runs = runs.reindex(columns=["generator", *options, *_FIT, *metrics, *_TRAILING], fill_value="")
    for name in ("seed", *COSTS, *metrics, *SORTABILITY):
        runs[name] = [_number(cell, name, f"{path}, line {n}") for n, cell in runs[name].items()]
    for line, seed, status in zip(runs.index, runs["seed"], runs["status"], strict=True):
        if not float(seed).is_integer():
            raise InputError(f"{path}, line {line}: the seed must be a whole number")
        if status not in STATUSES:
            raise InputError(f"{path}, line {line}: {unknown('status', status, STATUSES)}")
    for line in runs.index[runs.duplicated(["generator", *options, "seed", "method"])]:
        raise InputError(f"{path}, line {line}: repeats an earlier scenario, seed and method")
    runs = runs.astype({"seed": int}).drop(columns="format_version").reset_index(drop=True)
    graphs = _read_json(folder / "graphs.json").get("scenarios", [])
    return Results(runs, options, metrics, _read_json(folder / "study.json"), graphs)


def _stored(value: Any) -> str:
    if isinstance(value, str):
        return spreadsheet_cell(value)
    if isinstance(value, Real) and not isinstance(value, Integral):
        return "" if math.isnan(value) else repr(float(value))
    return option_text(value)


def _read_cells(path: Path) -> pd.DataFrame:
    """The file as text, indexed by line. Guessing types would turn a label "NA" into NaN."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            reader = csv.reader(file)
            header = list(map(from_spreadsheet_cell, next(reader, [])))
            rows = {}
            for row in filter(any, reader):
                rows[reader.line_num] = list(map(from_spreadsheet_cell, row))
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path} is not a CSV file in UTF-8: {error}") from None
    _refuse_repeats(header, str(path))
    for line, row in rows.items():
        if len(row) != len(header):
            raise InputError(f"{path}, line {line}: {len(row)} cells under {len(header)} headings")
    return pd.DataFrame(list(rows.values()), index=list(rows), columns=header, dtype=object)


def _refuse_repeats(header: list[str], where: str) -> None:
    for name in header:
        if header.count(name) > 1:
            raise InputError(f"{where} cannot have two columns named {name!r}")


def _number(cell: str, column: str, where: str) -> float:
    try:
        value = float(cell) if cell.strip() not in ("", "NA") else math.nan
    except ValueError:
        value = math.inf
    if math.isinf(value):
        raise InputError(f"{where}: {column} is {cell!r}, which is not a finite number")
    return value


def _read_json(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    _check_version(content.get("format_version") if isinstance(content, dict) else None, path)
    for key, needed in _ENTRIES.items():
        entries = content.get(key, [])
        if not isinstance(entries, list) or not all(
            isinstance(entry, dict) and set(needed) <= set(entry) for entry in entries
        ):
            raise InputError(f"{path}: {key} must be a list of entries with {', '.join(needed)}")
    return content


def _check_version(version: object, path: Path) -> None:
    text = str(version).removesuffix(".0")
    if not text.isdecimal() or int(text) < 1:
        raise InputError(f"{path} has no valid format_version (found {version!r})")
    if int(text) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {text}, newer than the version {FORMAT_VERSION} that this "
            "release reads; upgrade score-causal"
        )
