"""Turn a study into jobs. A job's file name holds a hash of all that its result depends on."""

import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from score.bench.jobs import store
from score.bench.jobs.fingerprint import digest, file_digest, fingerprint
from score.bench.jobs.store import Record
from score.bench.study import Method, Scenario, Study
from score.plugins import catalogue

#: Raise it when a job's record changes shape, so that older ones are not read.
RECORD_VERSION = 1
_BENCH = Path(__file__).resolve().parents[1]


def make(study: Study, out: Path, retry_failed: bool = False) -> Record:
    """The plan, as JSON: all that the Snakefile and the jobs know of the study.

    ``jobs`` maps each rule to its jobs, by their record's path under ``out/jobs``. A job lists the
    records that it ``needs``, and points into ``scenarios`` and ``methods`` by position.
    """
    out, began = out.absolute(), time.time()
    current = partial(store.current, out / "jobs")

    failures = []

    def stands(_: Path, record: Record) -> bool:
        failed = record["status"] != "ok" or bool(record.get("faults"))
        failures.append(failed)
        return not record.get("edited") and not (retry_failed and failed)

    def data_stands(path: Path, record: Record) -> bool:
        present = record["status"] != "ok" or path.with_suffix(".npz").exists()
        return present and stands(path, record)

    def fit_stands(timeout: float | None, path: Path, record: Record) -> bool:
        return stands(path, record) and store.holds_under(timeout, record)

    methods = [_method(method) for method in study.methods]
    scenarios = [_scenario(scenario) for scenario in study.scenarios]
    metric_code = fingerprint(
        [*(m.path for m in study.metrics), _BENCH.parent / "evaluation/sortability.py"]
    )
    metrics = [
        {
            "name": metric.name,
            "path": str(metric.path),
            "label": str(getattr(metric.module, "LABEL", metric.name)),
            "higher_is_better": getattr(metric.module, "HIGHER_IS_BETTER", None),
        }
        for metric in study.metrics
    ]

    jobs: dict[str, dict[str, Record]] = {"generate": {}, "fit": {}, "evaluate": {}}
    data_sets = []
    for s, scenario in enumerate(study.scenarios):
        chosen = [m for m, method in enumerate(study.methods) if method.runs_on(scenario)]
        for seed in scenario.seeds if chosen else []:
            folder = f"{scenarios[s]['folder']}/seed{seed}"
            data = current(f"generate/{folder}/{scenarios[s]['key']}", data_stands)
            jobs["generate"][data] = {"needs": [], "scenario": s, "seed": seed}
            fits = []
            for m in chosen:
                method = methods[m]
                stem = f"fit/{folder}/{_slug(method['name'])}-{method['key']}.{digest(data)}"
                fit = current(stem, partial(fit_stands, method["timeout"]))
                jobs["fit"][fit] = {"needs": [data], "method": m, "seed": seed}
                fits.append([m, fit])
            needs = [data, *dict.fromkeys(fit for _, fit in fits)]
            key = digest(needs, metric_code.digest, [metric["name"] for metric in metrics])
            scores = current(f"evaluate/{folder}/{key}", stands)
            jobs["evaluate"][scores] = {"needs": needs}
            data_sets.append(
                {"scenario": s, "seed": seed, "data": data, "fits": fits, "scores": scores}
            )

    plan = {
        "name": study.name,
        "title": study.title,
        "scenarios": scenarios,
        "methods": methods,
        "metrics": metrics,
        "metric_files": metric_code.files,
        "data_sets": data_sets,
    }
    intact = _intact(out)
    table = current(
        f"aggregate/{digest(plan, file_digest(_BENCH / 'results/__init__.py'))}", intact
    )
    drawing = [
        _BENCH / "render",
        *sorted((_BENCH / "render").glob("*.py")),
        catalogue.shipped("studies") / "published.csv",
    ]
    report = current(f"render/{digest(table, fingerprint(drawing).digest)}", intact)
    jobs["aggregate"] = {table: {"needs": list(jobs["evaluate"])}}
    jobs["render"] = {report: {"needs": [table]}}
    where = {"cwd": str(Path.cwd()), "out": str(out), "time": began}
    return plan | where | {"jobs": jobs, "has_failures": any(failures)}


def _intact(out: Path) -> Callable[[Path, Record], bool]:
    """Whether the files that a job wrote to ``out`` are still there, and still its own."""
    return lambda _, record: all(file_digest(out / f) == was for f, was in record["wrote"].items())


def _scenario(scenario: Scenario) -> Record:
    name, options = scenario.generator.name, scenario.options
    code = fingerprint([scenario.generator.path, *scenario.inputs])
    words = [
        name,
        *(v if isinstance(v, str) else f"{k}{v}" for k, v in sorted(options.items())),
    ]
    return {
        "generator": name,
        "path": str(scenario.generator.path),
        "options": options,
        "folder": f"{_slug('_'.join(words))}-{digest(name, options)}",
        "key": digest(RECORD_VERSION, code.digest),
        "files": code.files,
    }


def _method(method: Method) -> dict[str, Any]:
    code = fingerprint([*([method.plugin.path] if method.plugin else []), *method.inputs])
    return {
        "label": method.label,
        "name": method.name,
        "options": method.options,
        "description": method.description,
        "citation": method.citation,
        "path": str(method.plugin.path) if method.plugin else None,
        "command": method.command,
        "timeout": method.timeout,
        "key": digest(RECORD_VERSION, method.name, method.options, method.command, code.digest),
        "files": code.files,
    }


def _slug(text: str) -> str:
    """Readable, and safe in a path, a shell and a Snakemake pattern. A hash makes it unique."""
    return re.sub(r"[^A-Za-z0-9]+", "_", text)[:60]
