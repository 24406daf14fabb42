"""The stored results of a study: runs.csv, study.json and graphs.json.

The header of runs.csv describes the file, so that it can be read alone: the generators' options
stand between ``generator`` and ``seed``, and the metrics after ``peak_mb``.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from score.bench.results.columns import csv_line, option_text
from score.core.errors import InputError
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


def read(folder: Path | str) -> Results:
    """Read a study's folder. Only runs.csv has to be there."""
    from score.bench.results import folder as files
    from score.bench.results import runs_file
    from score.bench.results.records import pairs

    study = files.read(folder)
    names = ["generator", *study.options, *_FIT, *study.metrics, *_TRAILING[:-1]]
    rows = [
        row | {name: option_text(row.get(name)) for name in study.options}
        for row in runs_file.rows(study)
    ]
    numbers = dict.fromkeys([*COSTS, *study.metrics, *SORTABILITY], float)
    graphs: dict[Any, dict[str, Any]] = {}
    for data in study.data_sets:
        if data.truth is not None and data.scenario not in graphs:
            graphs[data.scenario] = {
                **{key: getattr(data, key) for key in ("generator", "options", "seed", "names")},
                "truth": pairs(data.truth).tolist(),
                "estimates": {
                    m: pairs(f.edges).tolist() for m, f in data.fits.items() if f.edges is not None
                },
            }
    runs = pd.DataFrame(rows, columns=names).astype(numbers)
    return Results(runs, study.options, study.metrics, study.about, list(graphs.values()))


def _refuse_repeats(header: list[str], where: str) -> None:
    for name in header:
        if header.count(name) > 1:
            raise InputError(f"{where} cannot have two columns named {name!r}")
