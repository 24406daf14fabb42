"""Join the rows of several folders, and refuse those that cannot both be true."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from score.core.errors import InputError, listing
from score.plugins import catalogue
from score.plugins import code as codes
from score.plugins.code import Code
from score.results import entries, sketch
from score.results.records import StoredData, StoredFit, StoredStudy, pairs, plain

_DEFINITION = ("name", "options", "command", "shipped", "grid", "select")


def merge(studies: Mapping[str, StoredStudy], say: Callable[[str], None] = print) -> StoredStudy:
    """``studies`` maps a folder's name to its content. The first gives the title and the order."""
    first_study = next(iter(studies.values()))
    metadata = {k: v for k, v in first_study.metadata.items() if k in ("name", "title")}
    methods: dict[str, tuple[str, dict[str, Any]]] = {}
    metrics: dict[str, dict[str, Any]] = {}
    scenarios: dict[Any, dict[str, Any]] = {}
    planned: dict[Any, set[tuple[int, str]]] = {}
    data_sets: dict[Any, list[tuple[str, StoredData]]] = {}
    defaults = {
        entry["generator"]: entry["defaults"]
        for study in studies.values()
        for entry in study.metadata.get("scenarios", [])
        if entry.get("defaults")
    }

    def meaning(generator: str, options: Mapping[str, Any]) -> Any:
        """The same for an option that is left out and for one that spells out the default."""
        usual = defaults.get(generator, {})
        cells = {(k, plain(v)) for k, v in options.items() if v is not None}
        return generator, frozenset(cells - {(k, plain(v)) for k, v in usual.items()})

    conflicts = []
    for folder, study in studies.items():
        for entry in study.metadata.get("methods", []):
            first, known = methods.setdefault(entry["label"], (folder, dict(entry)))
            if key := _differing(known, entry):
                conflicts.append(
                    f"the method {entry['label']!r} has the {key} {known[key]} in {first} "
                    f"and {entry[key]} in {folder}"
                )
            if "choice" in entry:
                ours, theirs = known.setdefault("choice", entry["choice"]), entry["choice"]
                if ours["chosen"] != theirs["chosen"]:
                    conflicts.append(
                        f"the method {entry['label']!r} chose {theirs['chosen']} for all scenarios "
                        f"in {folder}, but {ours['chosen']} in an earlier folder"
                    )
            _add_method(known, entry)
        for entry in study.metadata.get("metrics", []):
            known = metrics.setdefault(entry["name"], dict(entry))
            # A shipped metric's code changes between releases, but its meaning does not.
            is_shipped = known.get("shipped") and entry.get("shipped")
            if not (
                _join_metric(known, entry) or (is_shipped and entry["name"] in catalogue.METRICS)
            ):
                conflicts.append(
                    f"the metric {entry['name']!r} has other code in {folder}. A study that "
                    "extends a folder measures it again"
                )
        for entry in study.metadata.get("scenarios", []):
            key = meaning(entry["generator"], entry.get("options", {}))
            known = scenarios.setdefault(key, dict(entry))
            known["seeds"] = list(dict.fromkeys([*known.get("seeds", []), *entry.get("seeds", [])]))
            planned.setdefault(key, set()).update(entries.planned(entry))
        for data in study.data_sets:
            key = meaning(data.generator, data.options)
            spelled = scenarios.setdefault(
                key, {"generator": data.generator, "options": data.options}
            )
            if data.seed not in spelled.get("seeds", []):
                spelled["seeds"] = [*spelled.get("seeds", []), data.seed]
            planned.setdefault(key, set()).update((data.seed, label) for label in data.fits)
            same = replace(data, options=spelled.get("options", {}))
            data_sets.setdefault((key, data.seed), []).append((folder, same))

    differences: list[str] = []
    joined = [_joined(copies, differences, say) for copies in data_sets.values()]
    for label in dict.fromkeys(label for data in joined for label in data.fits):
        _, entry = methods.get(label, ("", {"label": label}))
        _join_method(entry, studies, joined, conflicts)
    if conflicts := conflicts + differences:
        more = [f"and {len(conflicts) - 10} more"] if conflicts[10:] else []
        lines = "\n  ".join([*conflicts[:10], *more])
        raise InputError(f"the folders conflict, so nothing was merged:\n  {lines}")
    metadata |= {
        "scenarios": [entries.with_planned(scenarios[key], planned[key]) for key in scenarios],
        "methods": [entry for _, entry in methods.values()],
        "metrics": list(metrics.values()),
    }
    merged = StoredStudy(metadata, joined)
    for folder, study in studies.items():
        if absent := [name for name in merged.metrics if name not in study.metrics]:
            say(f"{folder} did not measure {listing(absent)}; a study that extends the result does")
            for name in absent:
                _forget_code(metrics.get(name, {}))
    if any(len({data.confounded is None for _, data in each}) > 1 for each in data_sets.values()):
        for metric in (metric for metric in metrics.values() if metric.get("takes_true_pairs")):
            say(
                f"some rows of {metric['name']} were measured without the true confounded pairs; "
                "a study that extends the result measures them again"
            )
            _forget_code(metric)
    return merged


def _differing(known: Mapping[str, Any], entry: Mapping[str, Any]) -> str | None:
    return next(
        (k for k in _DEFINITION if k in known and k in entry and known[k] != entry[k]), None
    )


def _add_method(known: dict[str, Any], entry: Mapping[str, Any]) -> None:
    if known.get("only") != entry.get("only"):
        known["only"] = {}
    if added := [o for o in entry.get("overrides", []) if o not in known.get("overrides", [])]:
        known["overrides"] = [*known.get("overrides", []), *added]
    if new := [c for c in entry.get("choices") or [] if c not in (known.get("choices") or [])]:
        known["choices"] = [*(known.get("choices") or []), *new]


def _join_method(
    merged: dict[str, Any],
    studies: Mapping[str, StoredStudy],
    joined: list[StoredData],
    conflicts: list[str],
) -> None:
    """Give the merged entry the one code of its label, or add to ``conflicts`` why it has none."""
    label = merged["label"]
    described = {f: entry for f, s in studies.items() if (entry := entries.methods(s).get(label))}
    for folder in described:
        if "overrides" in merged and entries.reinterpreted(studies[folder], merged):
            conflicts.append(f"the method {label!r} has other overrides in {folder}")
    known = {folder: code for folder, entry in described.items() if (code := Code.of(entry))}
    # A runs.csv may stand alone, or have been put together by hand, so its own cells count too.
    cells = {folder: entries.codes(study, label) - {""} for folder, study in studies.items()}
    everywhere = set().union(*cells.values())
    for folder, found in cells.items():
        if found - {known[folder].digest} if folder in known else found and len(everywhere) > 1:
            conflicts.append(f"the method {label!r} has rows of other code in {folder}")
    if not known:
        if everywhere and any(not data.fits[label].code for data in joined if label in data.fits):
            conflicts.append(f"the method {label!r} has rows of both known and unknown code")
        return
    (home, whole), *others = known.items()
    for folder, code in others:
        if what := whole.conflict(code):
            conflicts.append(
                f"the method {label!r} has other code in {folder} than in {home}: {what} differs. "
                "Fit it again in one of them, or give each version its own label"
            )
        whole |= code
    if any(not data.fits[label].code for data in joined if label in data.fits):
        conflicts.append(
            f"the method {label!r} has rows whose code is unknown, which cannot join those of "
            f"{home} under one label. A study that extends them and lists {label!r} fits them again"
        )
    merged |= whole.entry
    for data in (data for data in joined if label in data.fits):
        data.fits[label] = replace(data.fits[label], code=whole.digest)


def _join_metric(known: dict[str, Any], entry: Mapping[str, Any]) -> bool:
    """Whether the two were measured alike, as far as they say."""
    ours, theirs = Code.of(known), Code.of(entry)
    if ours and theirs and not ours.conflict(theirs):
        known |= (ours | theirs).entry
        return True
    same, stated = known.get("code") == entry.get("code"), known.get("code") and entry.get("code")
    if not same:
        _forget_code(known)
    return same or bool(ours) != bool(theirs) or not stated


def _forget_code(metric: dict[str, Any]) -> None:
    """With no code, a metric is measured again by any study that extends the result."""
    for key in codes.KEYS:
        metric.pop(key, None)
    metric["code"] = ""


def _joined(
    copies: list[tuple[str, StoredData]], conflicts: list[str], say: Callable[[str], None]
) -> StoredData:
    """One data set from its copies, starting with the one that is best described."""

    def detail(data: StoredData) -> tuple[bool, ...]:
        return bool(data.sketch), data.truth is not None, data.confounded is not None

    home, best = max(copies, key=lambda copy: detail(copy[1]))
    fits: dict[str, tuple[str, StoredFit]] = {}
    for folder, data in copies:
        if why := _data_difference(best, data):
            conflicts.append(f"{data} is not the same data in {home} and {folder}: {why}")
            continue
        for label, fit in data.fits.items():
            first, known = fits.setdefault(label, (folder, fit))
            if known.status == fit.status == "ok":
                if why := _fit_difference(known, fit):
                    conflicts.append(f"{label!r} on {data} differs in {first} and {folder}: {why}")
                kept = max(known, fit, key=lambda each: (bool(each.code), each.whole))
                measured = {
                    k: v for f in (fit, known) for k, v in f.values.items() if v is not None
                }
                fits[label] = first, replace(kept, values={**kept.values, **measured})
            elif "ok" in (known.status, fit.status):
                fits[label] = (folder, fit) if fit.status == "ok" else (first, known)
                say(f"{label!r} on {data} failed in one folder; kept the fit in {fits[label][0]}")
    shared = {k: v for _, data in copies for k, v in data.shared.items() if v is not None}
    return replace(best, fits={label: fit for label, (_, fit) in fits.items()}, shared=shared)


def _data_difference(a: StoredData, b: StoredData) -> str | None:
    if a.truth is not None and b.truth is not None:
        if _differ(a.truth, b.truth):
            return "the true graphs differ"
        if _differ(a.confounded, b.confounded):
            return "the true confounded pairs differ"
        if not math.isclose(a.weight, b.weight):
            return f"its weights are {a.weight:g} and {b.weight:g}"
    if a.sketch and b.sketch:
        return sketch.difference(a.sketch, b.sketch)
    return _value_difference(a.shared, b.shared)  # all that format 1 tells of the samples


def _fit_difference(a: StoredFit, b: StoredFit) -> str | None:
    if why := _value_difference(a.values, b.values):
        return why
    if _differ(a.edges, b.edges):
        return "the graphs differ"
    if _differ(a.confounded, b.confounded):
        return "the confounded pairs differ"
    if _differ(a.settled_edges, b.settled_edges):
        return "the settled arrows differ"
    if a.order is not None and b.order is not None and not np.array_equal(a.order, b.order):
        return "the orders differ"
    return None


def _value_difference(a: Mapping[str, float | None], b: Mapping[str, float | None]) -> str | None:
    for name, x in a.items():
        y = b.get(name)
        if x is not None and y is not None and not math.isclose(x, y, rel_tol=1e-6, abs_tol=1e-12):
            return f"{name} is {x:.7g} and {y:.7g}"
    return None


def _differ(a: Any, b: Any) -> bool:
    """Whether two lists of pairs are both known, and are not the same."""
    if a is None or b is None:
        return False
    return sorted(pairs(a).tolist()) != sorted(pairs(b).tolist())
