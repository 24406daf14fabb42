"""Read a study, and refuse any mistake in it before a job starts."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from score.core.errors import InputError, unknown
from score.plugins import catalogue
from score.reading.documents import read_yaml
from score.study import data, extension, methods, metrics, schema, sources, values
from score.study.model import Base, Method, Scenario, Study
from score.study.places import Place


def named_studies() -> dict[str, Path]:
    folders = (catalogue.shipped("studies"), Path("studies"))
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.y*ml"))}


def locate(study: str) -> Path:
    """The file of ``study``: a path, or a name in ./studies or among the shipped studies."""
    if Path(study).is_file():
        return Path(study)
    named = named_studies()
    if study in named:
        return named[study]
    if Path(study).suffix or len(Path(study).parts) > 1:
        raise InputError(f"there is no study file {study}")
    raise InputError(unknown("study", study, named))


def load(source: Path | Mapping[str, Any]) -> Study:
    """Read a study file, or the mapping that one would hold."""
    if isinstance(source, Mapping):
        name, content, top = "study", _as_in_a_file(source), Place(None)
    else:
        name, content, top = source.stem, read_yaml(source), Place(source)
    schema.check(content, top)
    base = extension.read(content["extends"], top / "extends") if "extends" in content else None
    title = content.get("title", "")
    seeds = values.seeds(content["seeds"], top / "seeds") if "seeds" in content else None
    named = metrics.named(content, top)
    if base:
        usual = seeds or sorted({stored.seed for stored in base.results.data_sets})
        columns = [*named, *base.results.metrics]
        added = data.read(content, usual, columns, top)
        scenarios = extension.scenarios(base, seeds, added)
        title = title or base.results.metadata.get("title") or ""
    else:
        scenarios = data.read(content, seeds, list(named), top)
    measures = metrics.read(named, base.results.metrics if base else [], scenarios, top)
    study = Study(name, title, scenarios, _methods(content, scenarios, base, top), measures, base)
    return extension.completed(study, base, top) if base else study


def _methods(
    content: Mapping[str, Any], scenarios: list[Scenario], base: Base | None, top: Place
) -> list[Method]:
    found: dict[str, Method] = {}
    fits = 0
    for entry, place in values.entries(content, "methods", top):
        for method in methods.read(entry, content.get("timeout"), scenarios, place):
            if method.label in found:
                raise place.error(
                    f"two methods are called {method.label!r}; give each its own `label`"
                )
            if base:
                extension.check_namesake(base, method, place)
            found[method.label] = method
            mine = [scenario for scenario in scenarios if method.runs_on(scenario)]
            fits += sum(len(scenario.seeds) for scenario in mine)
            if chosen := method.selection:
                fits += len(chosen.candidates) * len(chosen.seeds) * len(chosen.across or mine)
            values.check_total(fits, place)
    return sources.with_sources(found.values())


def _as_in_a_file(value: Any) -> Any:
    """Python's paths, tuples, ranges and NumPy's numbers, as YAML would give them."""
    if isinstance(value, Mapping):
        return {key: _as_in_a_file(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_as_in_a_file(item) for item in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value
