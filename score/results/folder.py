"""Read a results folder of any format, and write one in today's.

New files are first put, whole, in ``.incoming``. Renaming that folder into being is the one step
at which they take over: a reader prefers what is there, and the next writer finishes the move.
"""

import json
import os
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from score.core.errors import InputError, unknown
from score.plugins import catalogue
from score.results import derived, format1, graphs_file, runs_file
from score.results.records import (
    ANSWER,
    FORMAT_VERSION,
    StoredData,
    StoredStudy,
    pairs,
    plain,
    tag,
)
from score.writing.files import check_folder

#: In the order in which they are put in place: runs.csv never stands beside another's files.
FILES = ("graphs.parquet", "study.json", "runs.csv")
_INCOMING = ".incoming"
_ORIGIN = ("versions", "commit", "dirty", "hardware")
_ENTRIES = {"methods": ("label",), "metrics": ("name",), "scenarios": ("generator",)}


def holds_results(folder: Path) -> bool:
    return _current(folder, "runs.csv").is_file()


def locate(name: str) -> Path:
    """The results that ``name`` means: a folder, a shipped study, or one in ./results."""
    homes = [catalogue.shipped("results"), Path("results")]
    path = Path(name).expanduser()
    for folder in (path, *(home / name for home in homes if name == path.name)):
        if holds_results(folder):
            return folder
    if path.exists() or name != path.name:
        raise InputError(f"{name} is not a folder with a runs.csv, as `score bench` writes")
    if (catalogue.shipped("studies") / f"{name}.yaml").is_file():
        raise InputError(f"{name} has no stored results; run `score bench {name}` first")
    stored = {runs.parent.name for home in homes for runs in home.glob("*/runs.csv")}
    raise InputError(unknown("study", name, sorted(stored)))


def read(folder: Path | str, on_problem: Callable[[str], None] = runs_file.refuse) -> StoredStudy:
    """Only runs.csv has to be there. ``on_problem`` is told of each row that cannot be used."""
    folder = Path(folder)
    if not holds_results(folder):
        raise InputError(f"{folder} holds no runs.csv; `score bench STUDY --out DIR` writes one")
    metadata = _json(_current(folder, "study.json"), _ENTRIES)
    rows = runs_file.read(_current(folder, "runs.csv"), on_problem, metadata)
    origins = metadata.pop("origins", {})
    if not isinstance(origins, dict) or not all(map(_is_origin, [metadata, *origins.values()])):
        raise InputError(f"{folder / 'study.json'}: versions and hardware must be mappings")
    if rows.format_version == 1:
        origins = {None: {key: metadata[key] for key in _ORIGIN if key in metadata}}
    path, graphs = read_graphs(folder, rows.format_version)
    # By the exact cells if possible, or else as they are after a trip through pandas.
    kept = {key: data for data in graphs for key in (loose_key(data), data.key)}
    data_sets = [
        _joined(data, kept.get(data.key) or kept.get(loose_key(data)), origins, path, on_problem)
        for data in rows.data_sets
    ]
    if "metrics" in metadata:
        measured = rows.metrics
        metadata["metrics"] = [entry for entry in metadata["metrics"] if entry["name"] in measured]
    return StoredStudy(metadata, data_sets, rows.format_version)


def read_rows(folder: Path) -> StoredStudy:
    """The rows and study.json, without the graphs, which take most of the time to read."""
    metadata = _json(_current(folder, "study.json"), _ENTRIES)
    rows = runs_file.read(_current(folder, "runs.csv"), metadata=metadata)
    return replace(rows, metadata=metadata)


def read_graphs(folder: Path, format_version: int) -> tuple[Path, list[StoredData]]:
    """The file of graphs, and its data sets, whose fits hold only their answers."""
    if format_version == 1:
        path = folder / format1.GRAPHS
        listed = _json(path, {"scenarios": format1.GRAPH_KEYS}).get("scenarios", [])
        return path, format1.graphs(listed, path)
    path = _current(folder, "graphs.parquet")
    return path, graphs_file.read(path) if path.exists() else []


def described(study: StoredStudy) -> dict[str, Any]:
    """The content of study.json."""
    origins = {tag("o", fit.origin): dict(fit.origin) for fit in study.fits if fit.origin}
    return {"format_version": study.format_version, **study.metadata, "origins": origins}


def write(folder: Path, study: StoredStudy) -> list[Path]:
    """Store ``study`` in the place of what is there, whose tables and figures go first."""
    metadata = described(study) | {"format_version": FORMAT_VERSION}
    texts = (
        json.dumps(metadata, indent=2, ensure_ascii=False, default=str) + "\n",
        runs_file.text(study),
    )
    contents = graphs_file.content(study), *(text.encode(errors="replace") for text in texts)
    files = dict(zip(FILES, contents, strict=True))

    check_folder(folder)
    _settle(folder)
    if not all((folder / n).is_file() and (folder / n).read_bytes() == files[n] for n in files):
        draft = folder / f"{_INCOMING}.draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        for name, content in files.items():
            with (draft / name).open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        derived.clear(folder)
        draft.rename(folder / _INCOMING)
        _settle(folder)
    return [folder / name for name in FILES]


def _settle(folder: Path) -> None:
    incoming = folder / _INCOMING
    if (incoming / "runs.csv").exists():
        (folder / "runs.csv").unlink(missing_ok=True)
        if (old := folder / format1.GRAPHS).is_file() and b"format_version" in old.read_bytes():
            old.unlink()
        for name in FILES:
            if (incoming / name).exists():
                (incoming / name).replace(folder / name)
    shutil.rmtree(incoming, ignore_errors=True)


def _current(folder: Path, name: str) -> Path:
    return path if (path := folder / _INCOMING / name).exists() else folder / name


def loose_key(data: StoredData) -> tuple[Any, ...]:
    """A data set's key, the same whether an option is spelt 1000 or 1000.0."""
    cells = frozenset((name, plain(text)) for name, text in data.scenario[1])
    return data.generator, cells, data.seed


def _joined(
    rows: StoredData,
    graphs: StoredData | None,
    origins: dict[Any, Any],
    path: Path,
    on_problem: Callable[[str], None],
) -> StoredData:
    """A data set's rows, with what the other two files know of them."""
    if graphs and not _is_sound(graphs):
        raise InputError(f"{path}: the graphs of {rows} do not fit its variables")
    fits = {}
    for label, fit in rows.fits.items():
        cells = fit.origin
        alone = {key: cells[key] for key in ("commit", "machine") if cells.get(key)}
        fit = replace(fit, origin=origins.get(cells.get("origin"), alone))
        if graphs and (kept := graphs.fits.get(label)):
            if "answer" in cells and cells["answer"] != graphs_file.answer_tag(kept):
                on_problem(
                    f"{path} is from another run than runs.csv: they differ on {label!r} for "
                    f"{rows}. Restore both, or remove {path.name} to read the rows alone"
                )
            answer = {key: getattr(kept, key) for key in (*ANSWER, "whole")}
            fit = replace(fit, **answer)
        fits[label] = fit
    return replace(graphs or rows, fits=fits, shared=rows.shared, weight=rows.weight)


def _is_sound(data: StoredData) -> bool:
    d, fits = len(data.names or ()), data.fits.values()
    lists = [data.confounded, *(fit.confounded for fit in fits)]
    confounded = [pairs(listed) for listed in lists if listed is not None]
    flagged: list[tuple[Any, Any]] = [(f.settled, f.edges) for f in fits if f.settled is not None]
    positions = [data.truth, *confounded, *(p for fit in fits for p in (fit.edges, fit.order))]
    arrays = [np.asarray(part) for part in positions if part is not None]
    return (
        all(((array >= 0) & (array < d)).all() for array in arrays)
        and all((ends[:, 0] < ends[:, 1]).all() for ends in confounded)
        and all(fit.scores is None or np.size(fit.scores) == d * d for fit in fits)
        and all(np.shape(settled) == np.shape(edges)[:1] for settled, edges in flagged)
    )


def _is_origin(entry: Any) -> bool:
    parts = ("versions", "hardware")
    return isinstance(entry, dict) and all(isinstance(entry.get(k) or {}, dict) for k in parts)


def _json(path: Path, lists: dict[str, Any]) -> dict[str, Any]:
    if not path.exists():
        return {}
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    version = content.pop("format_version", None) if isinstance(content, dict) else None
    runs_file.checked_version(version, path)
    for key, needed in lists.items():
        entries = content.get(key, [])
        if not isinstance(entries, list) or not all(
            isinstance(entry, dict) and set(needed) <= set(entry) for entry in entries
        ):
            raise InputError(f"{path}: {key} must be a list of entries with {', '.join(needed)}")
    return content
