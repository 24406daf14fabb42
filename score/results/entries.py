"""What the entries of study.json say of single fits: their options, and which were planned."""

from collections.abc import Iterable, Mapping
from typing import Any

from score.results.records import ScenarioKey, StoredStudy, scenario_key

Entry = Mapping[str, Any]
#: What a study may say of a scenario, apart from the options of its generator.
TAGS = ("display", "family", "blind")
_ALL = "all"


def scenarios(study: StoredStudy) -> dict[ScenarioKey, dict[str, Any]]:
    listed = study.metadata.get("scenarios", [])
    return {scenario_key(entry["generator"], entry.get("options", {})): entry for entry in listed}


def methods(study: StoredStudy) -> dict[str, dict[str, Any]]:
    return {entry["label"]: entry for entry in study.metadata.get("methods", [])}


def metrics(study: StoredStudy) -> dict[str, dict[str, Any]]:
    """A column of runs.csv that study.json does not describe gets an entry with its name alone."""
    described = {entry["name"]: entry for entry in study.metadata.get("metrics", [])}
    return {name: described.get(name, {"name": name}) for name in study.metrics}


def codes(study: StoredStudy, label: str) -> set[str]:
    """Those of a label's rows. There is one, unless the rows were put together by hand."""
    return {data.fits[label].code for data in study.data_sets if label in data.fits}


def tags(scenario: Entry) -> dict[str, Any]:
    return {key: scenario[key] for key in TAGS if key in scenario}


def matches(only: Mapping[str, list[Any]], scenario: Entry) -> bool:
    """Whether a scenario has one of the listed values of each option, or of ``generator``."""
    values = {**tags(scenario), **scenario.get("defaults", {}), **scenario.get("options", {})}
    values["generator"] = scenario["generator"]
    return all(values.get(key) in wanted for key, wanted in only.items())


def options_in(method: Entry, scenario: Entry) -> dict[str, Any]:
    """A method's options in one scenario, after its overrides."""
    options = dict(method.get("options") or {})
    for override in method.get("overrides", []):
        options |= override["options"] if matches(override["only"], scenario) else {}
    return options


def reinterpreted(study: StoredStudy, method: Entry) -> bool:
    """Whether ``method`` gives a stored row of its label other options than it was fitted with."""
    stored, described = methods(study)[method["label"]], scenarios(study)
    used = {data.scenario: data for data in study.data_sets if method["label"] in data.fits}
    places = (
        described.get(key, {"generator": data.generator, "options": data.options})
        for key, data in used.items()
    )
    return any(options_in(stored, place) != options_in(method, place) for place in places)


def planned(scenario: Entry) -> set[tuple[int, str]]:
    """The seed and label of each fit that a scenario should have. Format 3 was the first to say."""
    return {
        (seed, label)
        for label, seeds in scenario.get("planned", {}).items()
        for seed in (scenario.get("seeds", []) if seeds == _ALL else seeds)
    }


def with_planned(scenario: Entry, fits: Iterable[tuple[int, str]]) -> dict[str, Any]:
    """The entry, with those of ``fits`` that are on its seeds as its plan."""
    seeds: dict[str, set[int]] = {}
    wanted = set(scenario["seeds"])
    for seed, label in fits:
        if seed in wanted:
            seeds.setdefault(label, set()).add(seed)
    plan = {label: _ALL if own == wanted else sorted(own) for label, own in sorted(seeds.items())}
    return {**scenario, "planned": plan}
