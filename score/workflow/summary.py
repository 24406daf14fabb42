"""What to tell the user of a run: before it, while it lasts and when it has ended."""

import os
from collections import Counter
from pathlib import Path

from score.core.errors import InputError
from score.results import folder as files
from score.results.records import StoredData, StoredStudy
from score.workflow import aggregate, locking, machine, store
from score.workflow.progress import Progress
from score.workflow.store import Record

_LISTED = 20


def shown(path: Path) -> str:
    """A path as the user would type it."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def outline(progress: Progress) -> str:
    """One line on what a run will do."""
    plan = progress.plan
    line = f"{plan['about']['name']}: {progress.total} fits, {len(progress.waiting)} to run."
    if "extends" in plan["about"]:
        reused = plan["rows"] - sum(len(entry["fits"]) for entry in plan["data_sets"])
        line += f" {reused} rows come from {plan['about']['extends']}."
    return line


def dry_run(plan: Record) -> str:
    progress = Progress(plan, active=False)
    due = {
        rule: sum(not (progress.folder / name).exists() for name in names)
        for rule, names in plan["jobs"].items()
    }
    jobs = ", ".join(f"{count} {rule}" for rule, count in due.items() if count) or "none"
    return "\n".join([outline(progress), *_table(progress), f"Jobs: {jobs}. Nothing was run."])


def status(out: Path) -> str:
    """What is done, running and failed in a results folder."""
    plan = store.read_plan(out)
    if not plan:
        if not files.holds_results(out):
            raise InputError(f"{out} holds no study; `score bench STUDY --out DIR` starts one")
        study = files.read(out)
        head = f"{study.metadata.get('name', out)}: finished, with {len(study.fits)} stored rows."
        return "\n".join([head, *(_failures(study, out, inherited=True) or ["None failed."])])
    progress = Progress(plan, active=locking.is_locked(out))
    done = progress.total - len(progress.waiting)
    failed = sum(count for (_, how), count in progress.done.items() if how != "ok")
    counts = (
        f"{done} of {progress.total} fits done, {len(progress.running)} running, {failed} failed"
    )
    if progress.active:
        state = "running" + (f", {progress.time_left()}" if progress.waiting else "")
    elif progress.waiting:
        cores = machine.hardware()["cores"]
        state = f"stopped, {progress.time_left(cores)}; the same command resumes"
    elif all((progress.folder / name).exists() for name in plan["jobs"]["render"]):
        state = "finished"
    else:
        state = "stopped before its tables; the same command resumes"
    lines = [f"{plan['about']['name']}: {state}.", f"{counts}.", *_table(progress)]
    for name in list(progress.running)[:_LISTED]:
        lines.append(f"  running: {_described(progress, name)}")
    records = ((name, store.read(progress.folder / name)) for name in plan["jobs"]["fit"])
    faulty = [(name, r) for name, r in records if r.get("status", "ok") != "ok"] if failed else []
    for name, record in faulty[:_LISTED]:
        lines.append(f"  failed: {_described(progress, name)}: {record['note']}")
        lines.append(f"    log: {shown(store.log_of(progress.folder / name))}")
    return "\n".join(lines)


def summarise(plan: Record, retry: str) -> tuple[str, bool]:
    """The summary, and whether every fit succeeded. ``retry`` is the flag that retries the rest."""
    out, study = Path(plan["out"]), aggregate.gather(plan)
    lines = _failures(study, out)
    ok = not lines
    inherited = sum(fit.status != "ok" and not fit.log for fit in study.fits)
    if not ok:
        lines.append(f"To retry just these, run the same command with {retry}.")
    elif not inherited:
        lines.append(f"All {len(study.fits)} fits are ok.")
    if inherited:
        lines.append(f"{inherited} rows of {plan['about']['extends']} had failed, and stay so.")
    records = {
        name: store.read(out / "jobs" / name) for jobs in plan["jobs"].values() for name in jobs
    }
    trials = [
        name
        for job in plan["jobs"]["evaluate"].values()
        for t in job.get("trials", [])
        for name in t[1:]
    ]
    if lost := [name for name in trials if records[name].get("status") != "ok"]:
        log = shown(store.log_of(out / "jobs" / lost[0]))
        lines.append(
            f"{len(lost)} of the {len(trials)} trials of `select` failed; one log is {log}"
        )
    if any(record.get("edited") for record in records.values()):
        lines.append("Code was edited during the run. Run it again to redo the jobs concerned.")
    for name in plan["jobs"]["aggregate"]:
        if records[name].get("aside") and (out / "jobs" / name).stat().st_mtime > plan["time"]:
            aside = shown(Path(records[name]["aside"]))
            lines.append(f"Stored rows were dropped or replaced. The earlier ones are in {aside}")
    lines.append(f"Results: {shown(out / 'runs.csv')} and {shown(out / 'report.html')}")
    return "\n".join(lines), ok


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
    counts: dict[str, Counter[str]] = {m["label"]: Counter() for m in progress.plan["methods"]}
    for (label, how), count in progress.done.items():
        counts[label]["ok" if how == "ok" else "failed"] += count
    for name, job in progress.waiting.items():
        counts[progress.label(job)]["running" if name in progress.running else "to run"] += 1
    rows = [[label, *(str(row[head]) for head in heads)] for label, row in counts.items() if row]
    width = max((len(row[0]) for row in rows), default=0)
    lines = [
        f"  {row[0]:<{width}}" + "".join(f"{cell:>9}" for cell in row[1:])
        for row in [["", *heads], *rows[: 2 * _LISTED]]
    ]
    more = [f"  ... and {len(rows) - 2 * _LISTED} more"] if len(rows) > 2 * _LISTED else []
    return lines + more if rows else []


def _described(progress: Progress, name: str) -> str:
    job = progress.plan["jobs"]["fit"][name]
    scenario = progress.plan["scenarios"][job["scenario"]]
    data = StoredData(scenario["generator"], scenario["options"], job["seed"])
    return f"{progress.label(job)} on {data}"
