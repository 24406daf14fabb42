"""Gather the jobs' records into runs.csv, study.json and graphs.json."""

from collections.abc import Iterator
from pathlib import Path

from score.bench import results
from score.bench.jobs import provenance, store
from score.bench.jobs.store import Record


def aggregate(plan: Record) -> None:
    out = Path(plan["out"])
    options = list({key: None for scenario in plan["scenarios"] for key in scenario["options"]})
    shown = ("label", "name", "options", "description", "citation")
    study = {
        "name": plan["name"],
        "title": plan["title"],
        "methods": [{key: method[key] for key in shown} for method in plan["methods"]],
        "metrics": [{k: v for k, v in m.items() if k != "path"} for m in plan["metrics"]],
    }
    results.write_study(out, study | plan["provenance"] | {"hardware": provenance.hardware()})
    results.write_graphs(out, _graphs(plan))
    results.write_runs(out, rows(plan), options, [metric["name"] for metric in plan["metrics"]])


def rows(plan: Record) -> Iterator[Record]:
    """A row for each fit, in the study's order. A row with a ``log`` is one that failed."""
    jobs = Path(plan["out"]) / "jobs"
    for data_set in plan["data_sets"]:
        scenario = plan["scenarios"][data_set["scenario"]]
        scores = store.read(jobs / data_set["scores"])
        for m, path in data_set["fits"]:
            fit = store.read(jobs / path)
            row = {
                "generator": scenario["generator"],
                **scenario["options"],
                "seed": data_set["seed"],
                "method": plan["methods"][m]["label"],
                "status": fit["status"],
                "note": fit.get("note"),
                **scores.get("shared", {}),
                **scores.get("values", {}).get(path, {}),
            }
            for cost, digits in (("seconds", 6), ("peak_mb", 1)):
                row[cost] = round(fit[cost], digits) if cost in fit else None
            if scores["status"] == "ok":
                faults = scores["faults"].get(path)
            else:
                faults = [f"the metrics failed: {scores['note']}"]
            if fit["status"] != "ok":
                row["log"] = str("jobs" / store.log_of(Path(path)))
            elif faults:
                row["note"] = "; ".join(faults)
                row["log"] = str("jobs" / store.log_of(Path(data_set["scores"])))
            yield row


def _graphs(plan: Record) -> Iterator[Record]:
    jobs = Path(plan["out"]) / "jobs"
    drawn = []
    for data_set in plan["data_sets"]:
        scenario = plan["scenarios"][data_set["scenario"]]
        if scenario["folder"] in drawn:
            continue
        data = store.read(jobs / data_set["data"])
        if data["status"] != "ok":
            continue
        drawn.append(scenario["folder"])
        edges = {
            plan["methods"][m]["label"]: store.read(jobs / path).get("edges")
            for m, path in data_set["fits"]
        }
        yield {
            "generator": scenario["generator"],
            "options": scenario["options"],
            "seed": data_set["seed"],
            "names": data["names"],
            "truth": data["truth"],
            "estimates": {label: found for label, found in edges.items() if found is not None},
        }
