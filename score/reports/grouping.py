"""Group a study's stored rows by scenario, method and metric."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from score.reports import shipped
from score.reports.independence import grouped
from score.reports.naming import labelled
from score.reports.summary import COSTS, TIMES, Method, Metric, Scenario, Spread, Summary
from score.results.columns import option_text
from score.results.records import StoredData, StoredFit, StoredStudy, scenario_key

_FIRST = ("shd", "sid", "d_top", "parent_aid", "precision", "recall", "f1")


def summarise(stored: StoredStudy) -> Summary:
    metadata, names = stored.metadata, stored.metrics
    tags = dict.fromkeys(fit.machine for fit in stored.fits if fit.seconds is not None)
    letters = {tag: chr(ord("A") + i) if i < 26 else f"M{i + 1}" for i, tag in enumerate(tags)}
    machines = letters if len(letters) > 1 else {}

    entries = {
        scenario_key(entry["generator"], entry.get("options") or {}): entry
        for entry in metadata.get("scenarios", [])
    }
    groups: dict[Any, list[StoredData]] = {}
    for data in stored.data_sets:
        groups.setdefault(data.scenario, []).append(data)
    scenarios = [
        _scenario(data_sets, entries.get(key, {}), names, machines, "planned" in metadata)
        for key, data_sets in groups.items()
    ]
    context, scenarios = labelled(_by_family(scenarios))

    described = {entry["name"]: entry for entry in metadata.get("metrics", [])}
    finished = [fit for fit in stored.fits if fit.status == "ok"]
    metrics = []
    for name in dict.fromkeys(name for name in [*_FIRST, *names] if name in names):
        values = [value for fit in finished if (value := fit.values.get(name)) is not None]
        if values or not finished:
            metrics.append(_metric(name, described.get(name), values))
    title = str(metadata.get("title") or metadata.get("name") or "Benchmark results")
    return Summary(stored, title, context, scenarios, _methods(stored), metrics, machines)


def _by_family(scenarios: list[Scenario]) -> list[Scenario]:
    """Blind data first, then other people's, then our generator's. Families stay together."""
    if not any(s.family or s.is_blind for s in scenarios):
        return scenarios
    families = grouped(scenarios, lambda s: (s.family, s.is_blind))
    families.sort(key=lambda f: (not f[0].is_blind, not f[0].family, f[0].generator == "anm"))
    return [scenario for family in families for scenario in family]


def _scenario(
    data_sets: list[StoredData],
    entry: Mapping[str, Any],
    metrics: list[str],
    machines: Mapping[str, str],
    partial: bool,
) -> Scenario:
    seeds = max(len(data_sets), len(entry.get("seeds") or []) if partial else 0)
    counted = sorted((data for data in data_sets if data.weight), key=lambda data: data.seed)
    seeds -= len(data_sets) - len(counted)
    weights = {data.seed: data.weight for data in counted}
    labels = dict.fromkeys(label for data in data_sets for label in data.fits)
    fits = {m: {data.seed: data.fits[m] for data in counted if m in data.fits} for m in labels}
    done = {m: {seed: fit for seed, fit in fits[m].items() if fit.status == "ok"} for m in labels}
    spreads: dict[str, dict[str, Spread]] = {label: {} for label in labels}
    for name in dict.fromkeys([*metrics, *COSTS]):
        is_cost = name not in metrics
        values = {label: _values(done[label], name, is_cost) for label in labels}
        answered = frozenset(seed for own in values.values() for seed in own)
        for label in labels:
            timed = done[label].values() if is_cost and name in TIMES else []
            spreads[label][name] = Spread(
                values[label],
                weights,
                len(done[label]),
                seeds,
                "+".join(sorted({machines.get(fit.machine, "") for fit in timed} - {""})),
                failed=frozenset(fits[label].keys() - done[label].keys()),
                blank=answered & (done[label].keys() - values[label].keys()),
            )
    first = data_sets[0]
    options = {name: value for name, value in first.options.items() if option_text(value)}
    return Scenario(first.generator, options, "", data_sets, spreads, entry)


def _values(fits: Mapping[int, StoredFit], name: str, is_cost: bool) -> dict[int, float]:
    """A metric or a cost, by seed, where it is defined."""
    found = {s: getattr(fit, name) if is_cost else fit.values.get(name) for s, fit in fits.items()}
    return {seed: value for seed, value in found.items() if value is not None}


def _methods(stored: StoredStudy) -> list[Method]:
    entries = {entry["label"]: entry for entry in stored.metadata.get("methods", [])}
    present = dict.fromkeys(label for data in stored.data_sets for label in data.fits)
    labels = dict.fromkeys(label for label in [*entries, *present] if label in present)
    methods = [_method(label, entries.get(label)) for label in labels]
    uses = Counter(method.display for method in methods)
    return [
        replace(m, display=f"{m.display} ({m.label})")
        if uses[m.display] > 1 and m.display.lower() != m.label.lower()
        else m
        for m in methods
    ]


def _method(label: str, entry: Mapping[str, Any] | None) -> Method:
    name = str((entry or {}).get("name") or label)
    facts = shipped.facts("baselines", name)
    if entry is None:
        entry = {"description": facts.get("description"), "citation": facts.get("CITATION")}
    # Format 1 did not say whose a method is, but a command there has no description.
    is_shipped = bool(facts and entry.get("shipped", entry.get("description", True)))
    usual = facts.get("DISPLAY") if is_shipped and label == name else None
    return Method(label, name, str(entry.get("display") or usual or label), is_shipped, entry)


def _metric(name: str, entry: Mapping[str, Any] | None, values: Iterable[float]) -> Metric:
    if entry is None:
        facts = shipped.facts("metrics", name)
        entry = {"label": facts.get("LABEL"), "higher_is_better": facts.get("HIGHER_IS_BETTER")}
    largest = max(map(abs, values), default=0)
    if 0 < largest < 0.1 or largest >= 1e9:
        spec = ".3g"
    elif largest >= 100 or (largest > 1 and all(value % 1 == 0 for value in values)):
        spec = ".1f"
    else:
        spec = ".2f"
    return Metric(name, str(entry.get("label") or name), entry.get("higher_is_better"), spec)
