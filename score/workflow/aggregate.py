"""Gather the jobs' records, and the rows that the study extends, into its results."""

from dataclasses import replace
from pathlib import Path

from score.core.errors import InputError, listing
from score.plugins.code import Code
from score.results.records import StoredData, StoredFit, StoredStudy, scenario_key
from score.workflow import inherited, provenance, records
from score.workflow.cache import Cache
from score.workflow.records import Record
from score.workflow.tasks import arrays, evaluate

_LISTED = 10


def gather(plan: Record) -> StoredStudy:
    """The results of a run whose jobs have all ended. A row with a ``log`` failed in this run."""
    rows = _Rows(plan)
    if rows.other_data:
        found = rows.other_data
        more = [f"... and {len(found) - _LISTED} more"] if len(found) > _LISTED else []
        head = (
            f"the rows of {plan['metadata']['extends']} are about other data than are generated "
            "here. Restore the generator, or list the data and methods in place of `extends`:"
        )
        raise InputError("\n  ".join([head, *found[:_LISTED], *more]))
    if rows.edited:
        raise InputError(
            f"the code of {listing(sorted(rows.edited))} was edited during the run, so its rows "
            "would mix two versions. The same command does them again"
        )
    return rows.study


def unfinished(folder: Path | str) -> StoredStudy | None:
    """The rows so far of a run that has not stored its own, or None if there is no such run.

    ``metadata["planned"]`` is the number of rows to come in all. Nothing is written.
    """
    plan = records.read_plan(Path(folder))
    if not plan or Path(folder, "jobs", *records.jobs_of(plan, "aggregate")).exists():
        return None
    study = _Rows(plan).study
    return replace(study, metadata=study.metadata | {"planned": plan["rows"]})


class _Rows:
    """The rows that are ready, in the study's order, and what speaks against storing them."""

    def __init__(self, plan: Record) -> None:
        self.plan, self.cache, self.jobs = plan, Cache(plan), Path(plan["out"]) / "jobs"
        self.other_data: list[str] = []
        self.edited: set[str] = set()
        data_sets = [data for folder in plan["scenarios"] for data in self._scenario(folder)]
        metadata = plan["metadata"] | plan["provenance"] | {"hardware": provenance.hardware()}
        metadata["methods"] = [self._method(entry) for entry in metadata["methods"]]
        metadata["metrics"] = self._metrics(metadata["metrics"])
        # A fit may read a file that the label's earlier fits did not, and so add to its code.
        fitted = {job["label"] for job in records.jobs_of(plan, "fit").values()}
        codes = {e["label"]: e["code"] for e in metadata["methods"] if e["label"] in fitted}
        for data in data_sets:
            for label in data.fits.keys() & codes:
                data.fits[label] = replace(data.fits[label], code=codes[label])
        self.study = StoredStudy(metadata, [data for data in data_sets if data.fits])

    def _scenario(self, folder: str) -> list[StoredData]:
        scenario = self.plan["scenarios"][folder]
        stored = inherited.read(self.jobs, scenario)
        generated: dict[int, Record] = {}
        for name in dict.fromkeys(data["job"] for data in scenario["data"].values()):
            generated |= records.by_seed(self.jobs / name)
        self.other_data += [data["note"] for data in generated.values() if data.get("differs")]
        self._files_read(scenario["generator"], list(generated.values()), scenario)
        fits: dict[int, dict[str, Record]] = {seed: {} for seed in scenario["seeds"]}
        for name in scenario["fits"]:
            for seed, fit in records.by_seed(self.jobs / name).items():
                fits[seed][self.plan["jobs"][name]["label"]] = fit
        scores = records.by_seed(self.jobs / scenario["metrics"]) if scenario["metrics"] else {}
        return [
            self._data_set(
                stored.get(seed) or StoredData(scenario["generator"], scenario["options"], seed),
                generated.get(seed, {}),
                fits[seed],
                scores.get(seed) or self._first_scores(generated.get(seed, {}), fits[seed]),
            )
            for seed in scenario["seeds"]
        ]

    def _first_scores(self, generated: Record, fits: dict[str, Record]) -> Record:
        """For fits whose scenario is not yet evaluated. Showing results runs no user's code."""
        if generated.get("status") != "ok" or not fits:
            return {}
        shipped = [metric for metric in self.plan["metrics"]["plugins"] if metric["shipped"]]
        return evaluate.evaluate(shipped, self.jobs, generated, fits, None, [])

    def _data_set(
        self, data: StoredData, generated: Record, new: dict[str, Record], scores: Record
    ) -> StoredData:
        def measured(fit: StoredFit, label: str, affected: bool) -> StoredFit:
            fit = replace(fit, values={**fit.values, **scores.get("values", {}).get(label, {})})
            faults = scores.get("faults", {}).get(label)
            if affected and scores.get("status", "ok") != "ok":
                faults = [f"the metrics failed: {scores['note']}"]
            if fit.status == "ok" and faults:
                return replace(fit, note="; ".join(faults), log=scores.get("log", ""))
            return fit

        fits = {}
        for label, fit in data.fits.items():
            values = {k: value for k, value in fit.values.items() if k not in self.plan["void"]}
            fits[label] = measured(replace(fit, values=values), label, bool(self.plan["missing"]))
        fits |= {label: measured(_fit(record), label, True) for label, record in new.items()}
        known = {name: value for name, value in data.shared.items() if value is not None}
        data = replace(data, fits=fits, shared={**scores.get("shared", {}), **known})
        if data.confounded is None and new:
            data = replace(data, confounded=generated.get("confounded"))
        if generated.get("status") != "ok" or data.sketch:
            return data
        facts = {key: generated[key] for key in ("names", "truth", "weight")}
        return replace(data, sketch=scores.get("sketch"), **facts)

    def _method(self, entry: Record) -> Record:
        """Its entry in study.json, with the files that its fits read and what ``select`` chose."""
        choices = {scenario_key(c["generator"], c["options"]): c for c in entry.get("choices", [])}
        made, part = [], {}
        for name, job in self.plan["jobs"].items():
            if job.get("label") != entry["label"]:
                continue
            if job["rule"] == "fit":
                part = self.plan["methods"][job["methods"][0]]
                made += [_usage(fit) for fit in records.by_seed(self.jobs / name).values()]
            elif "winner" in (record := records.read(self.jobs / name)):
                scenarios = (self.plan["scenarios"][folder] for folder in job["on"])
                on = [{key: each[key] for key in ("generator", "options")} for each in scenarios]
                choice = {"chosen": job["grid"][record["winner"]], "value": record["value"]}
                if entry["select"].get("across"):
                    tried = zip(job["grid"], record["means"], strict=True)
                    candidates = [{"options": options, **mean} for options, mean in tried]
                    entry = entry | {"choice": choice | {"scenarios": on, "candidates": candidates}}
                else:
                    choices[scenario_key(**on[0])] = on[0] | choice
        entry = _with_files(entry, self._files_read(entry["label"], made, part))
        return entry | ({"choices": list(choices.values())} if choices else {})

    def _metrics(self, entries: list[Record]) -> list[Record]:
        """The user's metrics run together, so each is taken to depend on all that they read."""
        names = records.jobs_of(self.plan, "evaluate")
        made = [record for name in names for record in records.by_seed(self.jobs / name).values()]
        read = self._files_read("the metrics", made, self.plan["metrics"])
        own = {m["name"] for m in self.plan["metrics"]["plugins"] if not m["shipped"]}
        return [_with_files(entry, read if entry["name"] in own else {}) for entry in entries]

    def _files_read(self, what: str, made: list[Record], part: Record) -> dict[str, str]:
        read = self.cache.files_read(made, part)
        if "edited" in read.values() or any(record.get("edited") for record in made):
            self.edited.add(what)
        return read


def _usage(fit: Record) -> Record:
    return {key: fit[key] for key in ("read", "edited") if key in fit}


def _with_files(entry: Record, read: dict[str, str]) -> Record:
    code = Code.of(entry)
    return entry | (code | Code(code.source, read)).entry if code and read else entry


def _fit(record: Record) -> StoredFit:
    costs = {"seconds": 6, "cpu_seconds": 6, "peak_mb": 1}
    plain = ("note", "origin", "edges", "order", "confounded", "settled")
    return StoredFit(
        record["status"],
        log="" if record["status"] == "ok" else record["log"],
        **{cost: round(record[cost], digits) for cost, digits in costs.items() if cost in record},
        **{key: record[key] for key in plain if key in record},
        scores=arrays.scores(record),
    )
