"""From stored rows to a summary, and from that to the part that a user asks for."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from score.core.errors import InputError, unknown
from score.reports import shipped
from score.reports.summary import MEMORY, SECONDS, Entrant, Metric, Setting, Spread, Summary
from score.results.columns import option_text
from score.results.records import StoredData, StoredFit, StoredStudy, plain, scenario_key

_FIRST = ("shd", "sid", "d_top", "parent_aid", "precision", "recall", "f1")
_SELF_EXPLAINING = ("generator", "name", "graph", "noise")  # a value that needs no key beside it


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
    settings = [
        _setting(data_sets, entries.get(key, {}), names, machines, "planned" in metadata)
        for key, data_sets in groups.items()
    ]
    context, settings = labelled(settings)

    described = {entry["name"]: entry for entry in metadata.get("metrics", [])}
    finished = [fit for fit in stored.fits if fit.status == "ok"]
    metrics = []
    for name in dict.fromkeys(name for name in [*_FIRST, *names] if name in names):
        values = [value for fit in finished if (value := fit.values.get(name)) is not None]
        if values or not finished:
            metrics.append(_metric(name, described.get(name), values))
    title = str(metadata.get("title") or metadata.get("name") or "Benchmark results")
    return Summary(stored, title, context, settings, _entrants(stored), metrics, machines)


def narrowed(
    summary: Summary,
    methods: Sequence[str] | None = None,
    where: Mapping[str, Any] | None = None,
    math: bool = False,
) -> Summary:
    """These methods, in this order, on the scenarios that match."""
    chosen = summary.methods
    if methods is not None:
        chosen = list({m: None for word in methods for m in find_methods(summary, word)})
    labels = [method.label for method in chosen]
    settings = [
        replace(setting, spreads=spreads)
        for setting in matching(summary.settings, where or {})
        if (spreads := {m: setting.spreads[m] for m in labels if m in setting.spreads})
    ]
    if not settings:
        raise InputError("none of these methods ran on these scenarios")
    ran = [m for m in chosen if methods or any(m.label in s.spreads for s in settings)]
    context, settings = labelled(settings)
    shown = [replace(method, math=math) for method in ran]
    return replace(summary, context=context, settings=settings, methods=shown)


def matching(settings: list[Setting], where: Mapping[str, Any]) -> list[Setting]:
    """A list stands for any of its values. An option that is left out has its default."""
    found = settings
    for key, wanted in where.items():
        if not any(key in setting.factors for setting in settings):
            raise InputError(
                unknown("data option", key, {k: 0 for s in settings for k in s.factors})
            )
        present = dict.fromkeys(s.factors[key] for s in settings if key in s.factors)
        several = isinstance(wanted, list | tuple) and plain(wanted) not in present
        values = list(map(plain, wanted if several else [wanted]))
        for value in values:
            if value not in present:
                raise InputError(unknown(key, value, present))
        found = [setting for setting in found if setting.factors.get(key) in values]
    if not found:
        asked = ", ".join(f"{key}={option_text(value)}" for key, value in where.items())
        raise InputError(f"no scenario has all of {asked}")
    return found


def find_methods(summary: Summary, word: str) -> list[Entrant]:
    """By label, or else all rows of the grid that has this label, or else by the name shown."""
    for key in (lambda m: m.label, lambda m: m.entry.get("family"), lambda m: m.display):
        if found := [method for method in summary.methods if key(method) == word]:
            return found
    raise InputError(unknown("method", word, [method.label for method in summary.methods]))


def find_metric(summary: Summary, name: str) -> Metric:
    known = {metric.name: metric for metric in [*summary.metrics, SECONDS, MEMORY]}
    if name in summary.stored.metrics and name not in known:
        raise InputError(f"the metric {name} is defined for none of these fits")
    if (found := {"time": SECONDS, **known}.get(name)) is None:
        raise InputError(unknown("metric", name, known))
    return found


def _setting(
    data_sets: list[StoredData],
    entry: Mapping[str, Any],
    metrics: list[str],
    machines: Mapping[str, str],
    partial: bool,
) -> Setting:
    seeds = max(len(data_sets), len(entry.get("seeds") or []) if partial else 0)
    counted = sorted((data for data in data_sets if data.weight), key=lambda data: data.seed)
    seeds -= len(data_sets) - len(counted)
    weights = {data.seed: data.weight for data in counted}
    labels = dict.fromkeys(label for data in data_sets for label in data.fits)
    fits = {m: {data.seed: data.fits[m] for data in counted if m in data.fits} for m in labels}
    done = {m: {seed: fit for seed, fit in fits[m].items() if fit.status == "ok"} for m in labels}
    spreads: dict[str, dict[str, Spread]] = {label: {} for label in labels}
    for name in [*metrics, SECONDS.name, MEMORY.name]:
        values = {label: _values(done[label], name) for label in labels}
        answered = frozenset(seed for own in values.values() for seed in own)
        for label in labels:
            timed = done[label].values() if name == SECONDS.name else []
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
    return Setting(first.generator, options, "", data_sets, spreads, entry)


def _values(fits: Mapping[int, StoredFit], name: str) -> dict[int, float]:
    """A metric or a cost, by seed, where it is defined."""
    is_cost = name in (SECONDS.name, MEMORY.name)
    found = {s: getattr(fit, name) if is_cost else fit.values.get(name) for s, fit in fits.items()}
    return {seed: value for seed, value in found.items() if value is not None}


def labelled(settings: list[Setting], without: str = "") -> tuple[str, list[Setting]]:
    """What the scenarios of each generator share, and each with a short name made of the rest."""
    cells = [
        {
            "generator": s.generator,
            **{k: option_text(v) for k, v in s.options.items() if k != without},
        }
        for s in settings
    ]
    shared = {}
    for generator in dict.fromkeys(s.generator for s in settings):
        first, *others = (each for each in cells if each["generator"] == generator)
        if others:
            shared[generator] = {
                k: v for k, v in first.items() if all(o.get(k) == v for o in others)
            }
    named = ("generator",) if len({s.generator for s in settings}) > 1 else ()
    own = [
        {k: v for k, v in each.items() if k in named or k not in shared.get(each["generator"], ())}
        for each in cells
    ]
    labels = [_words(each) or "defaults" for each in own]
    if len(set(labels)) < len(labels):
        labels = [_words(each, short=False) or "defaults" for each in own]
    context = "; ".join(_words(each) for each in shared.values() if len(each) > len(named))
    return context, [replace(s, label=label) for s, label in zip(settings, labels, strict=True)]


def _words(cells: Mapping[str, str], short: bool = True) -> str:
    hidden = ("generator", "path") if short and "name" in cells else ()
    bare = _SELF_EXPLAINING if short else ("generator",)
    shown = sorted((key for key in cells if key not in hidden), key=lambda key: key not in bare)
    return ", ".join(cells[key] if key in bare else f"{key}={cells[key]}" for key in shown)


def _entrants(stored: StoredStudy) -> list[Entrant]:
    entries = {entry["label"]: entry for entry in stored.metadata.get("methods", [])}
    present = dict.fromkeys(label for data in stored.data_sets for label in data.fits)
    labels = dict.fromkeys(label for label in [*entries, *present] if label in present)
    methods = [_entrant(label, entries.get(label)) for label in labels]
    uses = Counter(method.display for method in methods)
    return [
        replace(m, display=f"{m.display} ({m.label})")
        if uses[m.display] > 1 and m.display.lower() != m.label.lower()
        else m
        for m in methods
    ]


def _entrant(label: str, entry: Mapping[str, Any] | None) -> Entrant:
    name = str((entry or {}).get("name") or label)
    facts = shipped.facts("baselines", name)
    if entry is None:
        entry = {"description": facts.get("description"), "citation": facts.get("CITATION")}
    # Format 1 did not say whose a method is, but a command there has no description.
    is_shipped = bool(facts and entry.get("shipped", entry.get("description", True)))
    usual = facts.get("DISPLAY") if is_shipped and label == name else None
    return Entrant(label, name, str(entry.get("display") or usual or label), is_shipped, entry)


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
