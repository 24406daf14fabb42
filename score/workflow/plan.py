"""Turn a study into jobs. A job's file name holds a hash of all that its result depends on."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from score.study.model import Scenario, Selection, Study
from score.workflow import about, inherited, keys, store
from score.plugins.fingerprint import digest, file_digest
from score.workflow.store import Record


def make(study: Study, out: Path, retry_failed: bool = False) -> Record:
    """The plan, as JSON: all that the Snakefile and the jobs know of the study.

    ``jobs`` maps each rule to its jobs, by their record's path under ``out/jobs``. A job lists the
    records that it ``needs``, and points into ``scenarios`` and ``methods`` by position.
    """
    out, began = out.absolute(), time.time()
    planner = _Planner(study, out / "jobs", retry_failed)
    data_sets = [entry for s in range(len(study.scenarios)) for entry in planner.data_sets(s)]
    plan = {
        "version": store.VERSION,
        "about": about.describe(study),
        "scenarios": planner.scenarios,
        "methods": planner.methods,
        "metrics": [keys.metric(m) | {"path": str(m.path)} for m in study.metrics],
        "metric_files": planner.metrics["files"],
        "missing": planner.missing,
        "void": about.void_metrics(study, planner.missing),
        "data_sets": data_sets,
        "rows": planner.rows,
    }
    current, jobs = partial(store.current, out / "jobs", usable=_intact(out)), planner.jobs
    labels = [method["label"] for method in planner.methods]
    content = plan["about"], labels, planner.missing, data_sets, planner.keys.aggregation()
    table = current(f"aggregate/{digest(*content)}")
    report = current(f"render/{digest(table, planner.keys.rendering())}")
    jobs["aggregate"] = {table: {"needs": list(jobs["evaluate"])}}
    jobs["render"] = {report: {"needs": [table]}}
    where = {"cwd": str(Path.cwd()), "out": str(out), "time": began}
    return plan | where | {"jobs": jobs, "stored": planner.stored, "has_failures": planner.failed}


class _Planner:
    """``methods`` holds the study's own, and after them the candidates of each ``select``."""

    def __init__(self, study: Study, folder: Path, retry_failed: bool) -> None:
        self.study, self.folder, self.retry_failed = study, folder, retry_failed
        self.keys = keys.Keys()
        self.scenarios = [self.keys.scenario(scenario) for scenario in study.scenarios]
        self.methods = [self.keys.method(method) for method in study.methods]
        for m, method in enumerate(study.methods):
            if method.selection:
                first = len(self.methods)
                self.methods += map(self.keys.method, method.selection.candidates)
                self.methods[m]["candidates"] = list(range(first, len(self.methods)))
        self.metrics, self.missing = self.keys.metrics(study.metrics), about.missing_metrics(study)
        self.jobs: dict[str, dict[str, Record]] = {"generate": {}, "fit": {}, "evaluate": {}}
        self.stored: dict[str, Record] = {}
        self.rows, self.failed = 0, False

    def data_sets(self, s: int) -> list[Record]:
        scenario, found = self.study.scenarios[s], []
        due = [set(method.seeds_to_fit(scenario)) for method in self.study.methods]
        choices = {
            m: [self._choice(s, m, method.selection)]
            for m, method in enumerate(self.study.methods)
            if method.selection and due[m]
        }
        for seed in scenario.seeds:
            chosen = [m for m, seeds in enumerate(due) if seed in seeds]
            stored = self._stored(scenario, seed)
            data = self._data(s, seed, stored) if chosen else None
            fits = [(m, self._fit(s, seed, m, [data, *choices.get(m, [])])) for m in chosen if data]
            scores = None
            if data or (stored and self.missing):
                needs = [data, *dict.fromkeys(fit for _, fit in fits)] if data else []
                key = digest(needs, self.metrics["key"], stored, self.missing)
                job = {"needs": needs, "stored": stored}
                scores = self._add(f"evaluate/{self._folder(s, seed)}/{key}", job, self._stands)
            labels = {self.methods[m]["label"] for m in chosen}
            self.rows += len(labels.union(scenario.stored[seed].fits if stored else ()))
            if data or stored:
                entry = {"scenario": s, "seed": seed, "stored": stored}
                found.append(entry | {"data": data, "fits": fits, "scores": scores})
        return found

    def _stored(self, scenario: Scenario, seed: int) -> str | None:
        if seed not in scenario.stored:
            return None
        record = inherited.packed(scenario.stored[seed])
        self.stored[name := f"stored/{digest(record)}.json"] = record
        return name

    def _data(self, s: int, seed: int, stored: str | None = None) -> str:
        def stands(path: Path, record: Record) -> bool:
            arrays = path.with_suffix(".npz")
            whole = arrays.exists() and arrays.stat().st_size == record.get("bytes")
            return (whole or record["status"] != "ok") and self._stands(path, record)

        key, job = self.scenarios[s]["key"], {"needs": [], "scenario": s, "seed": seed}
        if stored:
            known = [self.stored[stored][fact] for fact in ("truth", "sketch", "shared")]
            key, job["stored"] = digest(key, known, self.keys.recognition()), stored
        return self._add(f"generate/{self._folder(s, seed)}/{key}", job, stands)

    def _fit(self, s: int, seed: int, m: int, needs: list[str]) -> str:
        def stands(path: Path, record: Record) -> bool:
            # A failure may have been for want of memory.
            fair = record["status"] == "ok" or record.get("memory_mb") == method["memory_mb"]
            return (
                self._stands(path, record) and fair and store.holds_under(method["timeout"], record)
            )

        method = self.methods[m]
        job = {"needs": needs, "method": m, "scenario": s, "seed": seed}
        return self._add(
            f"fit/{self._folder(s, seed)}/{method['stem']}.{digest(needs)}", job, stands
        )

    def _choice(self, s: int, m: int, selection: Selection) -> str:
        """The job that picks a scenario's candidate, after the fits of them all."""
        trials = []
        for seed in selection.seeds:
            data = self._data(s, seed)
            trials.append(
                [data, *(self._fit(s, seed, c, [data]) for c in self.methods[m]["candidates"])]
            )
        code = self.keys.metrics([selection.metric])
        job = {
            "needs": [name for trial in trials for name in trial],
            "trials": trials,
            "scenario": s,
            "labels": [self.methods[m]["label"]],
            "grid": [{key: c.options[key] for key in selection.grid} for c in selection.candidates],
            "metric": keys.metric(selection.metric) | {"path": str(selection.metric.path)},
            "files": code["files"],
        }
        stem = f"evaluate/{self.scenarios[s]['folder']}/choice-{digest(trials, code['key'])}"
        name = store.current(self.folder, stem, self._stands)
        job["labels"] += self.jobs["evaluate"].get(name, {}).get("labels", [])
        self.jobs["evaluate"][name] = job
        return name

    def _folder(self, s: int, seed: int) -> str:
        return f"{self.scenarios[s]['folder']}/seed{seed}"

    def _add(self, stem: str, job: Record, stands: Callable[[Path, Record], bool]) -> str:
        name = store.current(self.folder, stem, stands)
        self.jobs[stem.partition("/")[0]][name] = job
        return name

    def _stands(self, _: Path, record: Record) -> bool:
        failed = store.has_failed(record)
        self.failed |= failed
        return not record.get("edited") and not (self.retry_failed and failed)


def _intact(out: Path) -> Callable[[Path, Record], bool]:
    """Whether the files that a job wrote to ``out`` are still there, and still its own."""
    return lambda _, record: all(
        (out / file).is_file() and file_digest(out / file) == was
        for file, was in record["wrote"].items()
    )
