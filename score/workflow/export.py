"""A study's data sets as CSV files, in the layout that the ``folder`` generator reads."""

import csv
import io
import zipfile
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from score.core.errors import InputError
from score.core.progress import track
from score.plugins import catalogue
from score.results import folder as files
from score.results.columns import csv_line
from score.results.records import ScenarioKey, StoredData, scenario_key
from score.workflow import keys, store
from score.plugins.fingerprint import digest
from score.workflow.tasks import arrays, recognise
from score.workflow.tasks.generate import draw
from score.writing.files import check_folder, write_files

INDEX = "data_sets.csv"


def export(source: Path, out: Path, force: bool = False) -> tuple[int, list[str]]:
    """Write ``out/SCENARIO/SEED/``. Returns how many, and why each other one was left out."""
    study = files.read(source)
    check_folder(out)
    folders, kept = _folders(study.data_sets), _kept(source)
    index = [csv_line(["folder", "generator", *study.options, "seed", "weight"])]
    left_out = []
    for data in track(study.data_sets, "export"):
        try:
            names, X, A = _recovered(data, kept.get(data.key))
        except InputError as error:
            left_out.append(f"{data}: {error}")
            continue
        edges = ([names[i], names[j]] for i, j in np.argwhere(A))
        tables = {
            "data.csv": _csv(names, X.tolist()),
            "truth.csv": _csv(["cause", "effect"], edges),
        }
        _write(out / folders[data.key], tables, force)
        options = (data.options.get(name) for name in study.options)
        index.append(
            csv_line([folders[data.key], data.generator, *options, data.seed, data.weight])
        )
    if len(index) > 1:
        _write(out, {INDEX: "".join(index)}, force or _is_index(out / INDEX))
    return len(index) - 1, left_out


def _folders(data_sets: list[StoredData]) -> dict[Any, str]:
    """Seeds are padded, since the ``folder`` generator takes them in the order of their names."""
    groups: dict[ScenarioKey, list[StoredData]] = defaultdict(list)
    for data in data_sets:
        groups[data.scenario].append(data)
    folders: dict[Any, str] = {}
    taken = set()
    for (generator, cells), group in groups.items():
        name = keys.slug(generator, dict(group[0].options))
        name += f"-{digest(sorted(cells))}" if name.lower() in taken else ""
        taken.add(name.lower())
        width = len(str(max(data.seed for data in group)))
        folders |= {data.key: f"{name}/seed{data.seed:0{width}}" for data in group}
    return folders


def _kept(source: Path) -> dict[Any, Path]:
    """The records of the data sets that the folder's jobs still hold."""
    plan, kept = store.read_plan(source), {}
    for name, job in plan["jobs"]["generate"].items() if plan else ():
        scenario = plan["scenarios"][job["scenario"]]
        key = scenario_key(scenario["generator"], scenario["options"]), job["seed"]
        kept[key] = source / "jobs" / name
    return kept


def _recovered(data: StoredData, kept: Path | None) -> tuple[list[str], np.ndarray, np.ndarray]:
    """Names, samples and true graph: from the jobs if they are there, and else drawn again."""
    if kept and data.names:
        with suppress(OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile):
            X, A = arrays.load(kept)
            if not recognise.difference(data, X, A):
                return data.names, X, A
    plugin = catalogue.find("generators", data.generator)
    plugin.check_options(data.options)
    plugin.prepare(data.options)
    try:
        drawn = draw(plugin.path, dict(data.options), data.seed)
    except Exception as error:
        raise InputError(catalogue.describe(error, plugin.path)) from None
    X = drawn.samples.to_numpy()
    if how := recognise.difference(data, X, drawn.adjacency):
        raise InputError(f"drawn again here, {how}")
    return list(drawn.samples.columns), X, drawn.adjacency


def _csv(header: list[str], rows: Iterable[list[Any]]) -> str:
    """Floats with all their digits. Names as they are: programs read these, not spreadsheets."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([header, *rows])
    return text.getvalue()


def _write(folder: Path, tables: dict[str, str], force: bool) -> None:
    for name, text in tables.items():
        if not force and (folder / name).exists() and (folder / name).read_bytes() != text.encode():
            raise InputError(f"{folder / name} holds something else; --force replaces it")
    write_files(folder, tables)


def _is_index(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(b"folder,generator,")
