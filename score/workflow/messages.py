"""What to tell the user of a run: before it, while it lasts and when it has ended."""

import os
from collections import Counter
from pathlib import Path

from score.core.errors import InputError
from score.results import folder as files
from score.results.records import StoredData, StoredStudy
from score.workflow import locking, provenance, records
from score.workflow.progress import Fit, Progress
from score.workflow.records import Record

_LISTED = 20


def shown(path: Path) -> str:
    """A path as the user would type it."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def is_stored(plan: Record, rule: str = "aggregate") -> bool:
    """Whether a run has got as far as the one job of ``rule``."""
    return Path(plan["out"], "jobs", *records.jobs_of(plan, rule)).exists()


def outline(progress: Progress) -> str:
    """One line on what a run will do."""
    plan, metadata = progress.plan, progress.plan["metadata"]
    line = f"{metadata['name']}: {progress.total} fits, {len(progress.waiting)} to run."
    if "extends" in metadata:
        jobs = (
            plan["jobs"][name] for entry in plan["scenarios"].values() for name in entry["fits"]
        )
        reused = plan["rows"] - sum(len(job["seeds"]) for job in jobs)
        line += f" {reused} rows come from {metadata['extends']}."
    return line


def dry_run(plan: Record) -> str:
    progress, folder = Progress(plan, active=False), Path(plan["out"], "jobs")
    due = Counter(job["rule"] for name, job in plan["jobs"].items() if not (folder / name).exists())
    jobs = ", ".join(f"{due[rule]} {rule}" for rule in records.ENDINGS if due[rule]) or "none"
    return "\n".join([outline(progress), *_table(progress), f"Jobs: {jobs}. Nothing was run."])


def status(out: Path) -> str:
    """What is done, running and failed in a results folder."""
    plan = records.read_plan(out)
    if not plan:
        if not files.holds_results(out):
            raise InputError(f"{out} holds no study; `score bench STUDY --out DIR` starts one")
        study = files.read(out)
        head = f"{study.metadata.get('name', out)}: finished, with {len(study.fits)} stored rows."
        return "\n".join([head, *(_failures(study, out, inherited=True) or ["None failed."])])
    progress = Progress(plan, active=locking.is_locked(out))
    done = progress.total - len(progress.waiting)
    failed = len(progress.failed)
    counts = (
        f"{done} of {progress.total} fits done, {len(progress.running)} running, {failed} failed"
    )
    if progress.active:
        state = "running" + (f", {progress.time_left()}" if progress.waiting else "")
    elif progress.waiting:
        cores = provenance.hardware()["cores"]
        state = f"stopped, {progress.time_left(cores)}; the same command resumes"
    elif is_stored(plan, "report"):
        state = "finished"
    else:
        state = "stopped before its tables; the same command resumes"
    lines = [f"{plan['metadata']['name']}: {state}.", f"{counts}.", *_table(progress)]
    lines += [f"  running: {_described(plan, fit)}" for fit in list(progress.running)[:_LISTED]]
    for fit, record in list(progress.failed.items())[:_LISTED]:
        lines.append(f"  failed: {_described(plan, fit)}: {record['note']}")
        lines.append(f"    log: {shown(out.absolute() / record['log'])}")
    return "\n".join(lines)


def summary(plan: Record, retry: str) -> tuple[str, bool]:
    """How a run ended, and whether every fit succeeded. ``retry`` is the flag that retries."""
    out = Path(plan["out"])
    study = files.read_rows(out)
    lines = _failures(study, out)
    is_ok = not lines
    inherited = sum(fit.status != "ok" and not fit.log for fit in study.fits)
    if not is_ok:
        lines.append(f"To retry just these, run the same command with {retry}.")
    elif not inherited:
        lines.append(f"All {len(study.fits)} fits are ok.")
    if inherited:
        lines.append(f"{inherited} rows of {plan['metadata']['extends']} had failed, and stay so.")
    names = [name for job in records.jobs_of(plan, "select").values() for name in job["needs"]]
    trials = [fit for name in names for fit in records.by_seed(out / "jobs" / name).values()]
    if lost := [fit for fit in trials if fit["status"] != "ok"]:
        lines.append(
            f"{len(lost)} of the {len(trials)} trials of `select` failed; "
            f"one log is {shown(out / lost[0]['log'])}"
        )
    stored = records.read(Path(out, "jobs", *records.jobs_of(plan, "aggregate")))
    if stored["copy"] and stored["run"] == plan["time"]:
        copy = shown(out / stored["copy"])
        lines.append(f"Stored rows were dropped or replaced. The earlier ones are in {copy}")
    results = ["runs.csv", *(["report.html"] if is_stored(plan, "report") else [])]
    lines.append(f"Results: {' and '.join(shown(out / name) for name in results)}")
    return "\n".join(lines), is_ok


def _failures(study: StoredStudy, out: Path, inherited: bool = False) -> list[str]:
    rows = [(data, label, fit) for data in study.data_sets for label, fit in data.fits.items()]
    failed = [row for row in rows if row[2].log or (inherited and row[2].status != "ok")]
    if not failed:
        return []
    kinds = Counter("metric error" if fit.status == "ok" else fit.status for *_, fit in failed)
    counts = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    by_method = Counter(label for _, label, _ in failed)
    methods = ", ".join(f"{method} ({count})" for method, count in by_method.items())
    lines = [f"{len(failed)} of {len(rows)} fits failed ({counts}): {methods}"]
    for data, label, fit in failed[:_LISTED]:
        lines.append(f"  {label} on {data}: {fit.note}")
        lines += [f"    log: {shown(out.absolute() / fit.log)}"] if fit.log else []
    if len(failed) > _LISTED:
        lines.append(f"  ... and {len(failed) - _LISTED} more, listed in runs.csv")
    return lines


def _table(progress: Progress) -> list[str]:
    """A line for each method."""
    heads = ("ok", "failed", "running", "to run")
    counts: dict[str, Counter[str]] = {
        method["label"]: Counter() for method in progress.plan["metadata"]["methods"]
    }
    for (label, how), count in progress.done.items():
        counts[label]["ok" if how == "ok" else "failed"] += count
    for fit in progress.waiting:
        counts[fit.label]["running" if fit in progress.running else "to run"] += 1
    rows = [[label, *(str(row[head]) for head in heads)] for label, row in counts.items() if row]
    width = max((len(row[0]) for row in rows), default=0)
    lines = [
        f"  {row[0]:<{width}}" + "".join(f"{cell:>9}" for cell in row[1:])
        for row in [["", *heads], *rows[: 2 * _LISTED]]
    ]
    more = [f"  ... and {len(rows) - 2 * _LISTED} more"] if len(rows) > 2 * _LISTED else []
    return lines + more if rows else []


def _described(plan: Record, fit: Fit) -> str:
    scenario = plan["scenarios"][fit.scenario]
    return f"{fit.label} on {StoredData(scenario['generator'], scenario['options'], fit.seed)}"
