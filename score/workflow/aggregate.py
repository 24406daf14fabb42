"""Gather the jobs' records, and the rows that the study extends, into its stored results."""

from dataclasses import replace
from pathlib import Path

from score.results import folder as files
from score.results.records import StoredData, StoredFit, StoredStudy, scenario_key
from score.workflow import inherited, keeping, machine, store
from score.workflow.store import Record


def aggregate(plan: Record) -> tuple[list[Path], Record]:
    """The files written, and where the rows that they replace were put."""
    inherited.refuse_other_data(plan)
    out, study = Path(plan["out"]), gather(plan)
    aside = keeping.set_aside(out, study)
    return files.write(out, study), {"aside": aside and str(aside)}


def unfinished(folder: Path | str) -> StoredStudy | None:
    """The rows so far of a run that has not stored its own, or None if there is no such run.

    ``about["planned"]`` is the number of rows to come in all. Nothing is written.
    """
    plan = store.read_plan(Path(folder))
    if not plan or all(Path(folder, "jobs", name).exists() for name in plan["jobs"]["aggregate"]):
        return None
    study = gather(plan)
    return replace(study, metadata=study.metadata | {"planned": plan["rows"]})


def gather(plan: Record) -> StoredStudy:
    """The rows that are ready, in the study's order. One with a ``log`` failed in this folder."""
    jobs = Path(plan["out"]) / "jobs"
    about = plan["about"] | plan["provenance"] | {"hardware": machine.hardware()}
    about["methods"] = [method | _choices(plan, method) for method in about["methods"]]
    data_sets = [_data_set(plan, jobs, entry) for entry in plan["data_sets"]]
    return StoredStudy(about, [data for data in data_sets if data.fits])


def _data_set(plan: Record, jobs: Path, entry: Record) -> StoredData:
    scenario = plan["scenarios"][entry["scenario"]]
    data = inherited.read(jobs, entry["stored"]) or StoredData(
        scenario["generator"], scenario["options"], entry["seed"]
    )
    scores = store.read(jobs / entry["scores"]) if entry["scores"] else {}

    def measured(fit: StoredFit, name: str, affected: bool) -> StoredFit:
        fit = replace(fit, values={**fit.values, **scores.get("values", {}).get(name, {})})
        faults = scores.get("faults", {}).get(name)
        if affected and scores.get("status", "ok") != "ok":
            faults = [f"the metrics failed: {scores['note']}"]
        if fit.status == "ok" and faults:
            return replace(fit, note="; ".join(faults), log=_log(entry["scores"]))
        return fit

    fits = {}
    for label, fit in data.fits.items():
        values = {name: value for name, value in fit.values.items() if name not in plan["void"]}
        fits[label] = measured(replace(fit, values=values), label, bool(plan["missing"]))
    for m, name in entry["fits"] if scores else ():
        if record := store.read(jobs / name):
            fits[plan["methods"][m]["label"]] = measured(_fit(record, name), name, True)

    known = {name: value for name, value in data.shared.items() if value is not None}
    data = replace(data, fits=fits, shared={**scores.get("shared", {}), **known})
    drawn = store.read(jobs / entry["data"]) if entry["data"] else {}
    if drawn.get("status") != "ok" or data.sketch:
        return data
    facts = {key: drawn[key] for key in ("names", "truth", "weight")}
    return replace(data, sketch=scores.get("sketch"), **facts)


def _fit(record: Record, name: str) -> StoredFit:
    costs = {"seconds": 6, "peak_mb": 1}
    return StoredFit(
        record["status"],
        log="" if record["status"] == "ok" else _log(name),
        **{cost: round(record[cost], digits) for cost, digits in costs.items() if cost in record},
        **{k: record[k] for k in ("note", "origin", "edges", "order", "scores") if k in record},
    )


def _log(name: str) -> str:
    return str("jobs" / store.log_of(Path(name)))


def _choices(plan: Record, method: Record) -> Record:
    """What ``select`` chose for a method, in the extended study and then in this one."""
    stored = method.get("choices", [])
    choices = {scenario_key(choice["generator"], choice["options"]): choice for choice in stored}
    for name, job in plan["jobs"]["evaluate"].items() if "select" in method else ():
        mine = method["label"] in job.get("labels", ())
        if mine and "winner" in (record := store.read(Path(plan["out"], "jobs", name))):
            data = {
                key: plan["scenarios"][job["scenario"]][key] for key in ("generator", "options")
            }
            choice = {"chosen": job["grid"][record["winner"]], "value": record["value"]}
            choices[scenario_key(**data)] = data | choice
    return {"choices": list(choices.values())} if choices else {}
