"""A study that has been read and found sound."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from score.plugins.catalogue import Plugin, is_shipped
from score.plugins.tracing import is_users
from score.results.records import ScenarioKey, StoredData, StoredStudy, scenario_key


@dataclass(frozen=True)
class Scenario:
    """A generator with one value for each option. Each seed makes a data set of it.

    stored: by seed, what the study that this one extends has of it. If that leaves nothing to fit,
    the generator is not needed, and may be None.
    prepared: whether the generator has fetched its files already.
    tags: its ``display``, its ``family`` and whether it is ``blind``, as far as the study says.
    """

    name: str
    options: dict[str, Any]
    seeds: list[int]
    generator: Plugin | None
    inputs: list[Path] = field(default_factory=list)
    stored: dict[int, StoredData] = field(default_factory=dict)
    prepared: bool = False
    tags: dict[str, Any] = field(default_factory=dict)

    @property
    def key(self) -> ScenarioKey:
        return scenario_key(self.name, self.options)

    @property
    def values(self) -> dict[str, Any]:
        """All that ``only`` can choose by."""
        defaults = self.generator.options() if self.generator else {}
        return {"generator": self.name, **self.tags, **defaults, **self.options}

    def matches(self, only: dict[str, list[Any]]) -> bool:
        return not only or all(self.values.get(key) in wanted for key, wanted in only.items())

    @property
    def metadata(self) -> dict[str, Any]:
        """Its entry in study.json."""
        entry = {"generator": self.name, "options": self.options, "seeds": self.seeds}
        return entry | self.tags | _declared(self.generator)

    def __str__(self) -> str:
        return " ".join([self.name, *(f"{key}={value}" for key, value in self.options.items())])


@dataclass(frozen=True)
class Resources:
    """What one fit needs."""

    threads: int = 1
    memory_mb: int | None = None
    gpus: int = 0


@dataclass(frozen=True)
class Override:
    """Options that take the place of a method's own in the scenarios that match ``only``."""

    only: dict[str, list[Any]]
    options: dict[str, Any]


@dataclass(frozen=True)
class Selection:
    """A grid, of which each scenario gets the candidate that is best on ``seeds``.

    across: if one candidate is to serve every scenario, the scenarios that it is chosen on.
    only: what picked those.
    winner: the position of that candidate, if stored results have chosen it already.
    """

    metric: Plugin
    seeds: list[int]
    grid: dict[str, list[Any]]
    candidates: list[Method]
    across: list[Scenario] = field(default_factory=list)
    only: dict[str, list[Any]] = field(default_factory=dict)
    winner: int | None = None

    @property
    def combinations(self) -> list[dict[str, Any]]:
        """Each candidate's values of the grid's options."""
        return [{key: each.options[key] for key in self.grid} for each in self.candidates]

    @property
    def metadata(self) -> dict[str, Any]:
        """The value of ``select`` in study.json."""
        entry = {"metric": self.metric.name, "seeds": self.seeds}
        return entry | ({"across": True, "only": self.only} if self.across else {})


@dataclass(frozen=True)
class Method:
    """A plug-in or a command, with its options. The label is its identity in the results.

    family: the label of the grid that it comes from.
    source: the digest of its code, as far as that is known before it runs.
    outdated: the scenarios and seeds in which other code made the stored rows of its label.
    """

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
    family: str | None = None
    overrides: list[Override] = field(default_factory=list)
    seeds_per_job: int | None = None
    source: str = ""
    outdated: frozenset[tuple[ScenarioKey, int]] = frozenset()

    def runs_on(self, scenario: Scenario) -> bool:
        return scenario.matches(self.only)

    def on(self, scenario: Scenario) -> Method:
        """The method with the options that it has in one scenario."""
        options = dict(self.options)
        for override in self.overrides:
            options |= override.options if scenario.matches(override.only) else {}
        return replace(self, options=options, overrides=[])

    def with_choice_of(self, stored: Mapping[str, Any]) -> Method:
        """The method, held to any choice for all scenarios in its stored entry of study.json."""
        chosen = stored.get("choice", {}).get("chosen")
        if self.selection is None or chosen not in self.selection.combinations:
            return self
        winner = self.selection.combinations.index(chosen)
        return replace(self, selection=replace(self.selection, winner=winner))

    def seeds_to_fit(self, scenario: Scenario) -> list[int]:
        """The scenario's seeds, but for those on which a stored fit of this label succeeded."""
        if not self.runs_on(scenario):
            return [seed for seed in scenario.seeds if (scenario.key, seed) in self.outdated]
        fits = {seed: data.fits.get(self.label) for seed, data in scenario.stored.items()}
        done = {seed for seed, fit in fits.items() if fit and fit.status == "ok"}
        return [seed for seed in scenario.seeds if seed not in done]

    @property
    def metadata(self) -> dict[str, Any]:
        """Its entry in study.json."""
        always = ("label", "name", "options", "description", "citation")
        entry = {key: getattr(self, key) for key in always} | _declared(self.plugin)
        extra = {key: getattr(self, key) for key in ("display", "family", "only", "command")}
        extra |= {"python": self.python, "gpus": self.resources.gpus}
        own = (path for path in self.inputs if self.command and is_users(path.absolute()))
        extra["inputs"] = [os.path.relpath(path) for path in own]
        extra["overrides"] = [asdict(override) for override in self.overrides]
        extra["threads"] = self.resources.threads if self.resources.threads > 1 else None
        if chosen := self.selection:
            extra["grid"] = chosen.grid
            extra["select"] = chosen.metadata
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
        "shipped": is_shipped(plugin),
    }
