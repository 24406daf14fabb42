"""The stored results of a study: runs.csv, study.json and graphs.json.

The header of runs.csv describes the file, so that it can be read alone: the generators' options
stand between ``generator`` and ``seed``, and the metrics after ``peak_mb``.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from score.bench.results.columns import csv_line
from score.bench.results.columns import option_text as option_text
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


def _refuse_repeats(header: list[str], where: str) -> None:
    for name in header:
        if header.count(name) > 1:
            raise InputError(f"{where} cannot have two columns named {name!r}")
