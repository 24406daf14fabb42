"""What a study says of itself in study.json, joined with what the results that it extends say."""

from score.plugins import catalogue
from score.results.records import scenario_key
from score.study.model import Method, Study
from score.workflow import keys
from score.workflow.store import Record


def missing_metrics(study: Study) -> list[str]:
    """The metrics that stored rows lack, or have by another definition."""
    if study.base is None:
        return []
    stored = study.base.results
    then = {entry["name"]: entry for entry in stored.metadata.get("metrics", [])}

    def differs(metric: catalogue.Plugin) -> bool:
        entry = then.get(metric.name, {})
        if "code" in entry:
            return bool(entry["code"] != keys.metric(metric)["code"])
        return bool(catalogue.replacement(metric.path))

    names = stored.metrics
    return [metric.name for metric in study.metrics if metric.name not in names or differs(metric)]


def void_metrics(study: Study, missing: list[str]) -> list[str]:
    """Those of the ``missing`` whose stored values must go even where no new one can be had.

    A shipped metric's file changes between releases, but its meaning does not.
    """
    home = catalogue.shipped("metrics")
    return [m.name for m in study.metrics if m.name in missing and not m.path.parent.samefile(home)]


def describe(study: Study) -> Record:
    """study.json, as far as it is known before the run."""
    about: Record = {"name": study.name, "title": study.title}
    methods: dict[str, Record] = {}
    metrics: dict[str, Record] = {}
    scenarios = [scenario.metadata for scenario in study.scenarios]
    if study.base:
        about["extends"], stored = study.base.name, study.base.results
        methods = {entry["label"]: entry for entry in stored.metadata.get("methods", [])}
        metrics = {name: {"name": name} for name in stored.metrics}
        metrics |= {entry["name"]: entry for entry in stored.metadata.get("metrics", [])}
        # The stored data were recognised, so what was said of their generator still holds.
        then = {
            scenario_key(e["generator"], e.get("options", {})): e
            for e in stored.metadata.get("scenarios", [])
        }
        scenarios = [s.metadata | then.get(s.key, {}) | {"seeds": s.seeds} for s in study.scenarios]
    for method in study.methods:
        methods[method.label] = _entry(method, methods.get(method.label))
    metrics |= {metric.name: keys.metric(metric) for metric in study.metrics}
    lists = {"scenarios": scenarios, "methods": [*methods.values()], "metrics": [*metrics.values()]}
    return about | lists


def _entry(method: Method, stored: Record | None) -> Record:
    """A stored method that is listed again keeps its entry, but may be shown by another name."""
    entry = method.metadata | (stored or {})
    return entry | ({"display": method.display} if method.display else {})
