"""A study's runs, arranged by scenario, method and metric."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from score.bench.results import Results
from score.plugins import catalogue

_FIRST = ("shd", "sid", "d_top", "parent_aid", "precision", "recall", "f1")
_SELF_EXPLAINING = ("name", "graph", "noise")  # options whose value needs no key beside it


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    higher_is_better: bool | None = None
    spec: str = ".1f"

    def text(self, value: float) -> str:
        return format(value, "z" + self.spec)


@dataclass(frozen=True)
class Method:
    label: str
    name: str
    options: Mapping[str, Any] = field(default_factory=dict)
    description: str = ""
    citation: str = ""

    @property
    def is_oracle(self) -> bool:
        return self.name.startswith("oracle")


@dataclass(frozen=True, eq=False)
class Sample:
    """One metric of one method in one scenario.

    values: by seed, for the fits that finished and on which the metric is defined.
    finished: how many fits finished. seeds: how many seeds the scenario has.
    """

    values: dict[int, float]
    finished: int
    seeds: int

    @property
    def n(self) -> int:
        return len(self.values)

    @property
    def mean(self) -> float | None:
        return float(np.mean(list(self.values.values()))) if self.n else None

    @property
    def sd(self) -> float | None:
        return float(np.std(list(self.values.values()), ddof=1)) if self.n > 1 else None

    @property
    def shortfall(self) -> str:
        """Such as "8/10", or "" if no seed is missing."""
        counted = self.n or self.finished
        return f"{counted}/{self.seeds}" if counted < self.seeds else ""


@dataclass(frozen=True, eq=False)
class Scenario:
    """A generator with its options. ``samples`` maps a method's label and a metric's name."""

    generator: str
    options: dict[str, str]
    label: str
    runs: pd.DataFrame
    samples: dict[str, dict[str, Sample]]


@dataclass(frozen=True, eq=False)
class Study:
    """``setting`` is what all scenarios share. ``metrics`` omits those that no run defines."""

    results: Results
    title: str
    setting: str
    scenarios: list[Scenario]
    methods: list[Method]
    metrics: list[Metric]
    seconds: Metric
    memory: Metric

    def methods_in(self, scenario: Scenario) -> list[Method]:
        return [method for method in self.methods if method.label in scenario.samples]


def summarise(results: Results) -> Study:
    runs, about = results.runs, results.study
    groups = list(runs.groupby(["generator", *results.options], sort=False))
    settings = [
        {name: v for name, v in zip(["generator", *results.options], key, strict=True) if v}
        for key, _ in groups
    ]
    setting, labels = _labels(settings)
    measured = [*results.metrics, "seconds", "peak_mb"]
    scenarios = [
        Scenario(options.pop("generator", ""), options, label, rows, _samples(rows, measured))
        for options, label, (_, rows) in zip(settings, labels, groups, strict=True)
    ]

    stored = {entry["label"]: entry for entry in about.get("methods", [])}
    present = list(runs["method"].unique())
    in_order = dict.fromkeys(label for label in [*stored, *present] if label in present)
    methods = [_method(label, stored.get(label)) for label in in_order]

    finished = runs[runs["status"] == "ok"]
    stored = {entry["name"]: entry for entry in about.get("metrics", [])}
    names = dict.fromkeys(name for name in [*_FIRST, *results.metrics] if name in results.metrics)
    metrics = [_metric(name, stored.get(name), finished[name].dropna()) for name in names]
    # With no finished fit at all, the tables keep their columns to show the failures in.
    undefined = [m for m in metrics if len(finished) and finished[m.name].isna().all()]
    return Study(
        results,
        str(about.get("title") or about.get("name") or "Benchmark results"),
        setting,
        scenarios,
        methods,
        [metric for metric in metrics if metric not in undefined],
        Metric("seconds", "Seconds", spec=".2f"),
        Metric("peak_mb", "Peak MB", spec=".0f"),
    )


def _samples(rows: pd.DataFrame, metrics: list[str]) -> dict[str, dict[str, Sample]]:
    seeds = rows["seed"].nunique()
    samples = {}
    for label, fits in rows.groupby("method", sort=False):
        ok = fits[fits["status"] == "ok"].set_index("seed").sort_index()
        samples[label] = {m: Sample(ok[m].dropna().to_dict(), len(ok), seeds) for m in metrics}
    return samples


def _labels(settings: list[dict[str, str]]) -> tuple[str, list[str]]:
    """What all scenarios share, and for each a short name made of the rest."""

    def words(setting: dict[str, str], short: bool = True) -> str:
        hidden = ("generator", "path") if short and "name" in setting else ()
        bare = ("generator", *_SELF_EXPLAINING) if short else ("generator",)
        shown = [(key, value) for key, value in setting.items() if key not in hidden]
        shown.sort(key=lambda item: item[0] not in bare)
        return ", ".join(value if key in bare else f"{key}={value}" for key, value in shown)

    if len(settings) == 1:
        return "", [words(settings[0])]
    shared = {k: v for k, v in settings[0].items() if all(s.get(k) == v for s in settings)}
    own = [{k: v for k, v in setting.items() if k not in shared} for setting in settings]
    labels = [words(setting) or "defaults" for setting in own]
    if len(set(labels)) < len(labels):
        labels = [words(setting, short=False) or "defaults" for setting in own]
    return words(shared), labels


def _method(label: str, entry: Mapping[str, Any] | None) -> Method:
    if entry is None:
        plugin = _shipped("baselines", label)
        entry = {"description": plugin.description, "citation": plugin.citation} if plugin else {}
    return Method(
        label,
        entry.get("name") or label,
        entry.get("options") or {},
        entry.get("description") or "",
        entry.get("citation") or "",
    )


def _metric(name: str, entry: Mapping[str, Any] | None, values: pd.Series) -> Metric:
    if entry is None:
        plugin = _shipped("metrics", name)
        known = vars(plugin.module) if plugin else {}
        entry = {"label": known.get("LABEL"), "higher_is_better": known.get("HIGHER_IS_BETTER")}
    largest = values.abs().max()
    if 0 < largest < 0.1 or largest >= 1e9:
        spec = ".3g"
    elif largest >= 100 or (largest > 1 and (values % 1 == 0).all()):
        spec = ".1f"
    else:
        spec = ".2f"
    return Metric(name, entry.get("label") or name, entry.get("higher_is_better"), spec)


def _shipped(kind: str, name: str) -> catalogue.Plugin | None:
    """Stands in for study.json. Never a user's file: drawing figures should run no user code."""
    files = {path.stem: path for path in catalogue.shipped(kind).glob("*.py")}
    try:
        return catalogue.load(kind, files[name]) if name in files else None
    except catalogue.LoadError:  # costs only a description
        return None
