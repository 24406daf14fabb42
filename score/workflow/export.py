"""A study's data sets as CSV files, in the layout that the ``folder`` generator reads."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from score.core.digests import digest
from score.core.errors import InputError
from score.core.progress import track
from score.plugins import catalogue
from score.results import folder as files
from score.results.columns import csv_line
from score.results.records import ScenarioKey, StoredData, scenario_key
from score.workflow import records
from score.workflow.tasks import arrays, recognise
from score.workflow.tasks.generate import sample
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
            names, X, A, B = _recovered(data, kept.get(data.key))
        except InputError as error:
            left_out.append(f"{data}: {error}")
            continue
        edges = ([names[i], names[j]] for i, j in np.argwhere(A))
        tables = {
            "data.csv": _csv(names, X.tolist()),
            "truth.csv": _csv(["cause", "effect"], edges),
        }
        if B is not None:
            pairs = ([names[i], names[j]] for i, j in np.argwhere(np.triu(B)))
            tables["confounded.csv"] = _csv(["from", "to"], pairs)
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
        name = _folder_name(generator, group[0].options)
        name += f"-{digest(sorted(cells))}" if name.lower() in taken else ""
        taken.add(name.lower())
        width = len(str(max(data.seed for data in group)))
        folders |= {data.key: f"{name}/seed{data.seed:0{width}}" for data in group}
    return folders


def _folder_name(generator: str, options: Mapping[str, Any]) -> str:
    words = (v if isinstance(v, str) else f"{k}{v}" for k, v in sorted(options.items()))
    return re.sub(r"[^A-Za-z0-9]+", "_", "_".join([generator, *words]))[:60]


def _kept(source: Path) -> dict[Any, Path]:
    """The arrays of the data sets that the folder's jobs still hold."""
    plan, kept = records.read_plan(source), {}
    for name, job in records.jobs_of(plan, "generate").items() if plan else ():
        scenario = plan["scenarios"][job["scenario"]]
        key = scenario_key(scenario["generator"], scenario["options"])
        for seed, record in records.by_seed(source / "jobs" / name).items():
            if "arrays" in record:
                kept[key, seed] = source / "jobs" / record["arrays"]
    return kept


def _recovered(
    data: StoredData, kept: Path | None
) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray | None]:
    """Names, samples, true graph and confounded pairs: from the jobs, or else generated again."""
    if kept and data.names:
        with suppress(OSError, ValueError, EOFError, KeyError, zipfile.BadZipFile):
            X, A = arrays.load(kept)
            if not recognise.difference(data, X, A):
                return data.names, X, A, data.true_pairs
    plugin = catalogue.find("generators", data.generator)
    plugin.check_options(data.options)
    plugin.prepare(data.options)
    try:
        generated = sample(plugin.path, dict(data.options), data.seed)
    except Exception as error:
        raise InputError(catalogue.describe(error, plugin.path)) from None
    X = generated.samples.to_numpy()
    if how := recognise.difference(data, X, generated.adjacency, generated.confounded):
        raise InputError(f"generated again here, {how}")
    pairs = generated.confounded if data.confounded is None else data.true_pairs
    return list(generated.samples.columns), X, generated.adjacency, pairs


def _csv(header: list[str], rows: Iterable[list[Any]]) -> str:
    """Floats keep all their digits, and a name such as ``=2+2`` stays text in a spreadsheet."""
    return "".join(map(csv_line, [header, *rows]))


def _write(folder: Path, tables: dict[str, str], force: bool) -> None:
    for name, text in tables.items():
        if not force and (folder / name).exists() and (folder / name).read_bytes() != text.encode():
            raise InputError(f"{folder / name} holds something else; --force replaces it")
    write_files(folder, tables)


def _is_index(path: Path) -> bool:
    return path.is_file() and path.read_bytes().startswith(b"folder,generator,")
