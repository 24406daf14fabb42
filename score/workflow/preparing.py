"""What comes before a run's first job: the overwrite guard, the lock, downloads and the plan."""

import os
from importlib.util import find_spec
from pathlib import Path

import filelock

from score.core.errors import InputError
from score.plugins import catalogue
from score.results import entries, overwriting
from score.results import folder as files
from score.study.model import Study
from score.workflow import locking, provenance, records
from score.workflow.records import Record
from score.writing.files import check_folder


def require_posix() -> None:
    if not (hasattr(os, "fork") and find_spec("fcntl")):
        raise InputError("fitting a study needs Linux or macOS. On Windows, use WSL")


def check(study: Study, out: Path, force: bool, flag: str) -> None:
    """Refuse a run that would drop another study's rows. ``flag`` is how the user says force."""
    require_posix()
    check_folder(out)
    if study.base and out.exists() and out.samefile(study.base.folder):
        raise InputError(f"the study extends {out}, so its results need another folder")
    if force:
        return
    overwriting.refuse_foreign(out)
    try:
        stored = files.read_rows(out)
    except (InputError, FileNotFoundError):  # What is damaged is copied to replaced/ as it is.
        return
    if stored.metadata.get("name", study.name) == study.name:
        return
    options = {label: entry.get("options") for label, entry in entries.methods(stored).items()}
    same = [m for m in study.methods if options.get(m.label, m.options) == m.options]
    kept = set()
    for scenario in study.scenarios:
        kept |= {((scenario.key, s), m.label) for m in same for s in m.seeds_to_fit(scenario)}
        for data in (scenario.stored[s] for s in scenario.seeds if s in scenario.stored):
            kept |= {(data.key, label) for label in data.fits}
    rows = overwriting.rows(stored)
    if dropped := len(rows.keys() - kept):
        raise InputError(
            f"{out} holds the study {stored.metadata['name']!r}, and {study.name!r} would drop "
            f"{dropped} of its {len(rows)} rows. Choose another folder, with `extends: {out}` to "
            f"build on them, or replace them with {flag}"
        )


def begin(plan: Record) -> filelock.BaseFileLock:
    """Lock the folder, let generators download, and put the plan where the jobs find it."""
    jobs, claim = Path(plan["out"]) / "jobs", locking.lock(Path(plan["out_as_given"]))
    try:
        generating = records.jobs_of(plan, "generate").items()
        due = {job["scenario"] for name, job in generating if not (jobs / name).exists()}
        for scenario in (entry for folder, entry in plan["scenarios"].items() if folder in due):
            if not scenario["prepared"]:
                catalogue.load("generators", Path(scenario["path"])).prepare(scenario["options"])
        for name, record in plan.pop("stored").items():
            if not records.read(jobs / name):
                records.write(jobs / name, record)
        plan["provenance"] = provenance.software()
        records.write(jobs / records.PLAN, plan)
    except BaseException:
        claim.release()
        raise
    return claim
