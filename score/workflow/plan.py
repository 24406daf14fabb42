"""Turn a study into jobs. The name of a job's output holds a hash of all that it depends on."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from score.core.digests import digest, file_digest
from score.results import entries
from score.study.model import Method, Resources, Scenario, Selection, Study
from score.workflow import inherited, metadata, names, records
from score.workflow.cache import Cache
from score.workflow.keys import Keys
from score.workflow.records import Record

_DATA_SETS_PER_JOB = 25
_FITS_PER_JOB = 20  # Starting a job costs as much as several quick fits.
_LEAST_JOBS = 4  # for each method, so that a small study still uses several cores


def make(
    study: Study, out: Path, *, retry_failed: bool = False, force: bool = False, refit: bool = False
) -> Record:
    """The plan, as JSON: all that the Snakefile and the jobs know of the study.

    ``jobs`` holds each job by its output's path under ``out/jobs``. A job has a ``rule``, lists the
    outputs that it ``needs``, and points into ``scenarios`` and ``methods`` by their keys.
    """
    described, missing, void = metadata.describe(study)
    plan: Record = {
        **{"version": records.VERSION, "time": time.time(), "cwd": str(Path.cwd())},
        **{"out": str(out.absolute()), "out_as_given": str(out)},
        **{"retry_failed": retry_failed, "force": force, "refit": refit},
        **{"metadata": described, "missing": missing, "void": void},
        **{"scenarios": {}, "methods": {}, "jobs": {}, "stored": {}, "has_failures": False},
        "rows": sum(len(entries.planned(scenario)) for scenario in described["scenarios"]),
    }
    planner = _Planner(study, plan)
    scenarios = study.scenarios + planner.tuning_scenarios()
    slugs = [names.slug(scenario.name, scenario.options) for scenario in scenarios]
    identities = [(s.name, s.options, s.seeds) for s in scenarios]
    folders = dict(zip(names.distinct(slugs, identities), scenarios, strict=True))
    for folder, scenario in folders.items():
        planner.add_data(folder, scenario)
    planner.add_choices(folders)
    for folder, scenario in folders.items():
        planner.add_fits(folder, scenario)
    planner.add_results()
    return plan


class _Planner:
    def __init__(self, study: Study, plan: Record) -> None:
        self.study, self.plan, self.keys, self.cache = study, plan, Keys(), Cache(plan)
        labels = [method.label for method in study.methods]
        slugs = names.distinct([*map(names.slug, labels)], labels)
        self.folders = dict(zip(labels, slugs, strict=True))
        self.sizes = {method.label: _batch_size(method, study) for method in study.methods}
        self.generated = cache(lambda name: records.by_seed(self.cache.folder / name))
        self.recognition = self.keys.recognition()
        plan["metrics"] = self.keys.metrics(study.metrics)
        # The methods that have fits to run, and must first make one choice for all scenarios.
        self.undecided = [
            (method, selection)
            for method in study.methods
            if (selection := method.selection) and selection.across and selection.winner is None
            if any(map(method.seeds_to_fit, study.scenarios))
        ]
        self.choices: dict[str, str] = {}

    def tuning_scenarios(self) -> list[Scenario]:
        """Those that a choice is made on but that have no rows, as in a part of a larger study."""
        wanted = {s.key: s for _, selection in self.undecided for s in selection.across}
        present = {scenario.key for scenario in self.study.scenarios}
        return [replace(s, seeds=[]) for key, s in wanted.items() if key not in present]

    def add_data(self, folder: str, scenario: Scenario) -> None:
        entry = self.keys.scenario(scenario) | {"seeds": scenario.seeds, "data": {}}
        self.plan["scenarios"][folder] = entry
        entry["stored"] = self._stored(folder, scenario)
        due = self._due(scenario)
        fitted = {seed for _, seeds in due for seed in seeds}
        tuned = [m.selection for m, _ in due if m.selection and not m.selection.across]
        tuned += [s for _, s in self.undecided if scenario.key in [each.key for each in s.across]]
        held_out = {seed for selection in tuned for seed in selection.seeds}
        for seeds in ([seed for seed in scenario.seeds if seed in fitted], sorted(held_out)):
            self._generate(folder, scenario, seeds)

    def add_choices(self, scenarios: dict[str, Scenario]) -> None:
        """The choices that serve all scenarios. ``scenarios`` holds each by its folder."""
        folders = {scenario.key: folder for folder, scenario in scenarios.items()}
        for method, selection in self.undecided:
            on = {folders[scenario.key]: scenario for scenario in selection.across}
            self.choices[method.label] = self._select("across", method, selection, on)

    def add_fits(self, folder: str, scenario: Scenario) -> None:
        entry, due = self.plan["scenarios"][folder], self._due(scenario)
        fitted = {seed for _, seeds in due for seed in seeds}
        entry["fits"] = [
            name for method, seeds in due for name in self._method(folder, scenario, method, seeds)
        ]
        entry["metrics"] = None
        if entry["fits"] or (entry["stored"] and self.plan["missing"]):
            metrics, data = self.plan["metrics"], self._data_jobs(folder, sorted(fitted))
            key = digest(entry["fits"], entry["stored"], metrics["key"], self.plan["missing"])
            job = {"rule": "evaluate", "scenario": folder, "needs": entry["fits"], "data": data}
            entry["metrics"] = self._add(f"{folder}/{key}", job, partial(self._stands, metrics))

    def add_results(self) -> None:
        """The jobs that write to the results folder. They run again if a file there is altered."""
        out = Path(self.plan["out"])

        def add(rule: str, needs: list[str], *content: object) -> str:
            return self._add(digest(needs, content), {"rule": rule, "needs": needs}, is_intact)

        def is_intact(record: Record) -> bool:
            files = ((out / name, then) for name, then in record["wrote"].items())
            return all(path.is_file() and file_digest(path) == then for path, then in files)

        scenarios, code = self.plan["scenarios"].values(), self.keys.rendering()
        measured = [scenario["metrics"] for scenario in scenarios if scenario["metrics"]]
        stored = [scenario["stored"] for scenario in scenarios]
        rows = add("aggregate", measured, self.plan["metadata"], stored, self.keys.aggregation())
        add("report", [add("tables", [rows], code), add("figures", [rows], code)])

    def _due(self, scenario: Scenario) -> list[tuple[Method, list[int]]]:
        return [(m, seeds) for m in self.study.methods if (seeds := m.seeds_to_fit(scenario))]

    def _stored(self, folder: str, scenario: Scenario) -> str | None:
        if not (kept := [scenario.stored[s] for s in scenario.seeds if s in scenario.stored]):
            return None
        record = {"seeds": [inherited.packed(data) for data in kept]}
        self.plan["stored"][name := f"{folder}/{digest(record)}.inherited.json"] = record
        return name

    def _generate(self, folder: str, scenario: Scenario, seeds: list[int]) -> None:
        entry = self.plan["scenarios"][folder]
        for batch in _batches(seeds, _DATA_SETS_PER_JOB):
            keys = [
                digest(entry["key"], inherited.facts(scenario.stored[seed]), self.recognition)
                if seed in scenario.stored
                else entry["key"]
                for seed in batch
            ]
            job = {"rule": "generate", "scenario": folder, "seeds": batch, "needs": []}
            stem = f"{folder}/data/{names.batch(batch)}.{digest(batch, keys)}"
            name = self._add(stem, job, partial(self._stands, entry))
            for seed, key in zip(batch, keys, strict=True):
                entry["data"][str(seed)] = {"job": name, "key": key}

    def _method(
        self, folder: str, scenario: Scenario, method: Method, seeds: list[int]
    ) -> list[str]:
        """The jobs whose fits are the method's rows. With ``select``, they wait for a choice."""
        home = self.folders[method.label]
        if (selection := method.selection) is None:
            return self._fit(folder, home, method, [self._form(method.on(scenario))], seeds, [])
        forms = [self._form(candidate.on(scenario)) for candidate in selection.candidates]
        if selection.winner is not None:
            return self._fit(folder, home, method, [forms[selection.winner]], seeds, [])
        if selection.across:
            choice = self.choices[method.label]
        else:
            choice = self._select(folder, method, selection, {folder: scenario})
        return self._fit(folder, home, method, forms, seeds, [choice])

    def _form(self, method: Method) -> str:
        """Enter a method with one set of options in the plan, and give its key there."""
        entry = self.keys.method(method)
        name = digest(entry["key"], entry["timeout"], entry["memory_mb"])
        self.plan["methods"][name] = entry
        return name

    def _fit(
        self,
        folder: str,
        home: str,
        method: Method,
        forms: list[str],
        seeds: list[int],
        choice: list[str],
    ) -> list[str]:
        def stands(record: Record) -> bool:
            made = {seed: data for name in sources for seed, data in self.generated(name).items()}
            return self._stands(self.plan["methods"][forms[0]], record) and all(
                made[fit["seed"]].get("content") == fit["data"]
                for fit in record["seeds"]
                if fit["seed"] in made
            )

        found = []
        for batch in _batches(seeds, self.sizes[method.label]):
            sources = self._data_jobs(folder, batch)
            job: Record = {
                "rule": "fit",
                "scenario": folder,
                "label": method.label,
                "methods": forms,
            }
            job |= {"seeds": batch, "data": sources, "needs": choice}
            key = digest(batch, forms, sources, choice)
            found.append(self._add(f"{folder}/{home}/{names.batch(batch)}.{key}", job, stands))
        return found

    def _select(
        self, folder: str, method: Method, selection: Selection, on: dict[str, Scenario]
    ) -> str:
        """Add the trials in the scenarios of ``on``, by their folders, and the job that chooses."""
        home, seeds = self.folders[method.label], selection.seeds
        trials: list[list[str]] = [[] for _ in selection.candidates]
        for at, scenario in on.items():
            for i, candidate in enumerate(selection.candidates):
                form = self._form(candidate.on(scenario))
                trials[i] += self._fit(at, f"{home}-trial{i + 1}", method, [form], seeds, [])
        metric = self.keys.metrics([selection.metric])
        job = {
            **{"rule": "select", "label": method.label, "on": list(on)},
            **{"needs": [name for names in trials for name in names], "trials": trials},
            **{"data": [name for at in on for name in self._data_jobs(at, seeds)]},
            **{"metric": metric, "grid": selection.combinations},
            "higher_is_better": metadata.metric_entry(selection.metric)["higher_is_better"],
        }
        stem = f"{folder}/{home}/{digest(trials, metric['key'])}"
        return self._add(stem, job, lambda record: self._stands(metric, {"seeds": [record]}))

    def _data_jobs(self, folder: str, seeds: list[int]) -> list[str]:
        data = self.plan["scenarios"][folder]["data"]
        return list(dict.fromkeys(data[str(seed)]["job"] for seed in seeds))

    def _add(self, stem: str, job: Record, is_usable: Callable[[Record], bool]) -> str:
        name = records.current(self.cache.folder, stem, job["rule"], is_usable)
        self.plan["jobs"][name] = job
        return name

    def _stands(self, part: Record, batch: Record) -> bool:
        self.plan["has_failures"] |= any(map(records.has_failed, batch["seeds"]))
        return all(self.cache.stands(record, part) for record in batch["seeds"])


def _batch_size(method: Method, study: Study) -> int:
    """A fit that reserves threads, memory or a GPU holds them for itself alone."""
    if method.seeds_per_job or method.resources != Resources():
        return method.seeds_per_job or 1
    fits = sum(len(method.seeds_to_fit(scenario)) for scenario in study.scenarios)
    return max(1, min(_FITS_PER_JOB, math.ceil(fits / _LEAST_JOBS)))


def _batches(seeds: list[int], size: int) -> list[list[int]]:
    return [seeds[start : start + size] for start in range(0, len(seeds), size)]
