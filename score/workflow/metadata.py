"""study.json as far as it is known before a run, joined with that of the results extended."""

from score.core.digests import file_digest
from score.plugins import catalogue
from score.plugins.catalogue import Plugin
from score.plugins.code import KEYS, Code
from score.plugins.fingerprint import Fingerprinter
from score.results import entries
from score.study.model import Method, Scenario, Study
from score.workflow.records import Record


def describe(study: Study) -> tuple[Record, list[str], list[str]]:
    """study.json, the metrics to measure on the stored rows, and those whose values are void.

    A void value goes even where no new one can be had, as when the metric needs p-values.
    """
    metadata: Record = {"name": study.name, "title": study.title}
    scenarios, methods, metrics = {}, {}, {}
    if study.base:
        metadata["extends"], stored = study.base.name, study.base.results
        scenarios, methods = entries.scenarios(stored), entries.methods(stored)
        metrics = entries.metrics(stored)
        metadata["added"] = [m.label for m in study.methods if m.label not in methods]
    for method in study.methods:
        methods[method.label] = _method(method, methods.get(method.label))
    sources, missing, void = Fingerprinter(), [], []
    for metric in study.metrics:
        code, then = Code(sources.source(metric.path)), metrics.get(metric.name)
        if then and _is_unchanged(metric, code, then):
            code = Code.of(then) or code
        elif study.base:
            missing.append(metric.name)
            # A shipped metric's code changes between releases, but its meaning does not.
            is_known = then and ("code" in then or catalogue.replacement(metric.path))
            void += [metric.name] if is_known and not catalogue.is_shipped(metric) else []
        metrics[metric.name] = metric_entry(metric) | code.entry
    metadata["scenarios"] = [_scenario(study, s, scenarios.get(s.key, {})) for s in study.scenarios]
    return (
        metadata | {"methods": [*methods.values()], "metrics": [*metrics.values()]},
        missing,
        void,
    )


def metric_entry(plugin: Plugin) -> Record:
    return {
        "name": plugin.name,
        "label": str(getattr(plugin.module, "LABEL", plugin.name)),
        "higher_is_better": getattr(plugin.module, "HIGHER_IS_BETTER", None),
        "shipped": catalogue.is_shipped(plugin),
    } | ({"takes_true_pairs": True} if plugin.takes_true_pairs else {})


def _is_unchanged(metric: Plugin, code: Code, stored: Record) -> bool:
    if then := Code.of(stored):
        return not then.change(code.source)
    # Format 2 kept the digest of the file alone, which says nothing of a user's helpers.
    return catalogue.is_shipped(metric) and stored.get("code") == file_digest(metric.path)


def _method(method: Method, stored: Record | None) -> Record:
    """A label whose rows are reused keeps its entry, but may gain a shown name and overrides."""
    entry = method.metadata | Code(method.source).entry
    if stored is None:
        return entry
    if method.outdated or not set(KEYS) & set(stored):
        return {key: stored[key] for key in ("display",) if key in stored} | entry
    renewed = {key: entry[key] for key in ("display", "overrides") if key in entry}
    return entry | {key: value for key, value in stored.items() if key != "overrides"} | renewed


def _scenario(study: Study, scenario: Scenario, stored: Record) -> Record:
    """Stored data are checked against the generator, so what was said of it still holds."""
    fits = {(seed, label) for seed, data in scenario.stored.items() for label in data.fits}
    fits |= {(seed, m.label) for m in study.methods for seed in m.seeds_to_fit(scenario)}
    entry = scenario.metadata | stored | scenario.tags | {"seeds": scenario.seeds}
    return entries.with_planned(entry, fits | entries.planned(stored))
