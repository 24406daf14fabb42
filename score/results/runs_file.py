"""runs.csv: a row a fit.

Its header describes it, so that it can be read alone: the generators' options stand between
``generator`` and ``seed``, and the metrics after ``peak_mb``.
"""

import csv
import math
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from score.core.errors import InputError, unknown
from score.plugins.code import UNKNOWN
from score.results import columns, resaved
from score.results.columns import COSTS, RESERVED, SORTABILITY, STATUSES
from score.results.graphs_file import answer_tag
from score.results.records import FORMAT_VERSION, StoredData, StoredFit, StoredStudy, tag

_ROUNDED_FROM = 1e11  # Excel writes such a number with six digits, as in 1.23457E+11.


def header(study: StoredStudy) -> list[str]:
    names = ["generator", *study.options, *columns.FIT, *study.metrics, *columns.TRAILING]
    _refuse_repeats(names, "runs.csv")
    return [*names, *columns.added(names).values()]


def rows(study: StoredStudy) -> Iterator[dict[str, Any]]:
    own = columns.added([*study.options, *study.metrics])
    for data in study.data_sets:
        for label, fit in data.fits.items():
            yield {
                **data.options,
                **data.shared,
                **fit.values,
                **{name: getattr(fit, name) for name in ("status", *COSTS, "note", "log")},
                "generator": data.generator,
                "seed": data.seed,
                "method": label,
                own["weight"]: data.weight,
                own["commit"]: (fit.origin.get("commit") or "")[:12],
                own["machine"]: fit.machine,
                own["origin"]: tag("o", fit.origin) if fit.origin else "",
                own["answer"]: answer_tag(fit),
                own["code"]: fit.code or UNKNOWN,
                own["cpu_seconds"]: fit.cpu_seconds,
            }


def text(study: StoredStudy) -> str:
    names = header(study)
    lines = (columns.csv_line([*map(row.get, names), FORMAT_VERSION]) for row in rows(study))
    return columns.csv_line([*names, "format_version"]) + "".join(lines)


def refuse(problem: str) -> None:
    raise InputError(problem) from None


def read(
    path: Path,
    on_problem: Callable[[str], None] = refuse,
    metadata: Mapping[str, Any] | None = None,
) -> StoredStudy:
    """The rows alone. A fit's ``origin`` holds the cells that point into the other files.

    ``on_problem`` is told of each row that cannot be used, which is then left out. ``metadata`` is
    study.json, by which cells that another program respelt are restored.
    """
    sheet = _sheet(path)
    originals = resaved.Originals(metadata or {}, sheet.resaved)
    names = list(map(originals.heading, sheet.names))
    _refuse_repeats(names, str(path))
    lines = {line: dict(zip(names, row, strict=True)) for line, row in sheet.lines.items()}
    stated = {cells.get("format_version", "1") for cells in lines.values()}
    version = max((checked_version(cell, path) for cell in sorted(stated)), default=1)
    for name in ("generator", "seed", "method", "status"):
        if name not in names:
            raise InputError(f"{path} has no column {name!r}")
    if not lines:
        raise InputError(f"{path} holds no runs")
    present = [name for name, since in columns.ADDED.items() if since <= version]
    own = {name: columns.longest(name, names) for name in present}
    ours = {*RESERVED, *filter(None, own.values())}
    divide = max(names.index(name) for name in ("seed", "method", "status"))
    options = [name for name in names[:divide] if name not in ours]
    metrics = [name for name in names[divide:] if name not in ours]
    numeric = {"seed", *COSTS, *SORTABILITY, *metrics, own.get("weight"), own.get("cpu_seconds")}
    try:
        resaved.use_decimal_points(lines, [name for name in names if name in numeric])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None

    data_sets: dict[Any, StoredData] = {}
    for line, cells in lines.items():
        try:
            added = {name: cells[heading] for name, heading in own.items() if heading}
            data = _data(cells, options, added.pop("weight", ""), originals)
            fits, label = (
                data_sets.setdefault(data.key, data).fits,
                originals.label(cells["method"]),
            )
            if label in fits:
                advice = f". {resaved.ADVICE}" if sheet.resaved else ""
                raise InputError(
                    f"repeats an earlier scenario, seed and method: {label} on {data}{advice}"
                )
            fits[label] = _fit(cells, metrics, added)
        except InputError as error:
            on_problem(f"{path}, line {line}: {error}")
    return StoredStudy({}, list(data_sets.values()), version)


def checked_version(version: object, path: Path) -> int:
    text = str(version).removesuffix(".0").removesuffix(",0")
    if not text.isdecimal() or int(text) < 1:
        raise InputError(f"{path} has no valid format_version (found {version!r})")
    if int(text) > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {text}, newer than the version {FORMAT_VERSION} that this "
            "release reads; upgrade score-causal"
        )
    return int(text)


def _data(
    cells: dict[str, str], options: list[str], weight: str, originals: resaved.Originals
) -> StoredData:
    seed, share = _number("seed", cells["seed"]), _number("weight", weight)
    if seed is None or seed != int(seed):
        raise InputError("the seed must be a whole number")
    if seed >= _ROUNDED_FROM and "E" in cells["seed"]:
        raise InputError(f"the seed {cells['seed']} has lost digits. {resaved.ADVICE}")
    if share is not None and share < 0:
        raise InputError("the weight must not be negative")
    given = originals.scenario({name: cells[name] for name in ("generator", *options)}, int(seed))
    return StoredData(
        given["generator"],
        {name: columns.option_value(given[name]) if given[name] else None for name in options},
        int(seed),
        shared={name: _number(name, cells.get(name, "")) for name in SORTABILITY},
        weight=1.0 if share is None else share,
    )


def _fit(cells: dict[str, str], metrics: list[str], added: dict[str, str]) -> StoredFit:
    if cells["status"] not in STATUSES:
        raise InputError(unknown("status", cells["status"], STATUSES))
    seconds, peak_mb = (_number(name, cells.get(name, "")) for name in COSTS)
    values = {name: _number(name, cells[name]) for name in metrics}
    note, log = cells.get("note", ""), cells.get("log", "")
    code, cpu_seconds = added.pop("code", ""), _number("cpu_seconds", added.pop("cpu_seconds", ""))
    if "commit" in added:
        added["commit"] = resaved.commit(added["commit"])
    return StoredFit(
        *(cells["status"], seconds, peak_mb, values, note, log, added),
        whole=False,
        code="" if code == UNKNOWN else code,
        cpu_seconds=cpu_seconds,
    )


def _sheet(path: Path) -> resaved.Sheet:
    """The cells as text. Guessing types would turn "NA" into NaN."""
    try:
        return resaved.parse(path.read_bytes())
    except (UnicodeError, csv.Error) as error:
        raise InputError(f"{path} is not a CSV file: {error}") from None
    except InputError as error:
        raise InputError(f"{path}, {error}") from None


def _refuse_repeats(names: list[str], where: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"{where} cannot have two columns named {name!r}")


def _number(column: str, cell: str) -> float | None:
    """A whole number stays one, so that a row is written back as it was read."""
    try:
        value = float(cell) if cell.strip() not in ("", "NA") else math.nan
    except ValueError:
        value = math.inf
    if math.isinf(value):
        raise InputError(f"{column} is {cell!r}, which is not a finite number. {resaved.ADVICE}")
    if math.isnan(value):
        return None
    return int(cell) if cell.removeprefix("-").isdecimal() else value
