"""A study that has been read and found sound."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from score.plugins.catalogue import Plugin, shipped
from score.results.records import ScenarioKey, StoredData, StoredStudy, scenario_key


@dataclass(frozen=True)
class Scenario:
    """A generator with one value for each option. Each seed makes a data set of it.

    stored: by seed, what the study that this one extends has of it. If that leaves nothing to fit,
    the generator is not needed, and may be None.
    prepared: whether the generator has fetched its files already.
    """

    name: str
    options: dict[str, Any]
    seeds: list[int]
    generator: Plugin | None
    inputs: list[Path] = field(default_factory=list)
    stored: dict[int, StoredData] = field(default_factory=dict)
    prepared: bool = False

    @property
    def key(self) -> ScenarioKey:
        return scenario_key(self.name, self.options)

    @property
    def values(self) -> dict[str, Any]:
        """All that ``only`` can choose by."""
        defaults = self.generator.options() if self.generator else {}
        return {"generator": self.name, **defaults, **self.options}

    @property
    def metadata(self) -> dict[str, Any]:
        """Its entry in study.json."""
        entry = {"generator": self.name, "options": self.options, "seeds": self.seeds}
        return entry | _declared(self.generator)

    def __str__(self) -> str:
        return " ".join([self.name, *(f"{key}={value}" for key, value in self.options.items())])


@dataclass(frozen=True)
class Resources:
    """What one fit needs."""

    threads: int = 1
    memory_mb: int | None = None
    gpus: int = 0


@dataclass(frozen=True)
class Selection:
    """A grid, of which each scenario gets the candidate that is best on ``seeds``."""

    metric: Plugin
    seeds: list[int]
    grid: dict[str, list[Any]]
    candidates: list[Method]


@dataclass(frozen=True)
class Method:
    """A plug-in or a command, with its options. The label is its identity in the results."""

    label: str
    name: str
    options: dict[str, Any]
    only: dict[str, list[Any]]
    timeout: float | None
    inputs: list[Path]
    description: str
    citation: str
    plugin: Plugin | None = None
    command: list[str] | None = None
    display: str | None = None
    python: str | None = None
    resources: Resources = Resources()
    selection: Selection | None = None
    family: str | None = None  # the label of the grid that it comes from

    def runs_on(self, scenario: Scenario) -> bool:
        return all(scenario.values.get(key) in values for key, values in self.only.items())

    def seeds_to_fit(self, scenario: Scenario) -> list[int]:
        """The scenario's seeds, but for those on which a stored fit of this label succeeded."""
        fits = {seed: data.fits.get(self.label) for seed, data in scenario.stored.items()}
        done = {seed for seed, fit in fits.items() if fit and fit.status == "ok"}
        return [s for s in scenario.seeds if s not in done] if self.runs_on(scenario) else []

    @property
    def metadata(self) -> dict[str, Any]:
        """Its entry in study.json."""
        always = ("label", "name", "options", "description", "citation")
        entry = {key: getattr(self, key) for key in always} | _declared(self.plugin)
        extra = {key: getattr(self, key) for key in ("display", "family", "only", "command")}
        extra |= {"python": self.python, "gpus": self.resources.gpus}
        extra["threads"] = self.resources.threads if self.resources.threads > 1 else None
        if chosen := self.selection:
            extra["grid"] = chosen.grid
            extra["select"] = {"metric": chosen.metric.name, "seeds": chosen.seeds}
        return entry | {key: value for key, value in extra.items() if value}


@dataclass(frozen=True)
class Base:
    """The results that a study extends. ``name`` is as the study wrote it."""

    name: str
    folder: Path
    results: StoredStudy


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    scenarios: list[Scenario]
    methods: list[Method]
    metrics: list[Plugin]
    base: Base | None = None
    notes: list[str] = field(default_factory=list)


def _declared(plugin: Plugin | None) -> dict[str, Any]:
    """What a plug-in says of itself, and whether it is one that published figures apply to."""
    if plugin is None:
        return {"shipped": False}
    plain = (type(None), bool, int, float, str)
    return {
        "defaults": {key: value for key, value in plugin.options().items() if type(value) in plain},
        "citation": plugin.citation,
        "shipped": plugin.path.parent.samefile(shipped(plugin.kind)),
    }
