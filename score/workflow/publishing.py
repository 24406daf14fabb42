"""The jobs that write to the results folder. Each records the digests of the files that it wrote.

Which tables and figures a study has depends on its rows. So the output that Snakemake knows is a
folder under ``jobs/`` with a copy of each, and the exhibits that the report is made from.
"""

import pickle
import shutil
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import filelock

from score.core.digests import file_digest
from score.results import derived, overwriting
from score.results import folder as files
from score.workflow import records
from score.workflow.records import Record
from score.writing.files import write_files

_EXHIBITS = "exhibits.pickle"


def aggregate(plan: Record, name: str) -> None:
    from score.workflow.aggregate import gather

    out, study = Path(plan["out"]), gather(plan)
    copy = overwriting.back_up(out, study)
    wrote = _digests(out, (path.name for path in files.write(out, study)))
    record = {"wrote": wrote, "run": plan["time"], "copy": copy and str(copy.relative_to(out))}
    records.write(out / "jobs" / name, record)


def tables(plan: Record, name: str) -> None:
    _draw(plan, name, "tables")


def figures(plan: Record, name: str) -> None:
    _draw(plan, name, "figures")


def report(plan: Record, name: str) -> None:
    from score.reports import contents, page
    from score.reports.grouping import summarise

    out = Path(plan["out"])
    folders = [out / "jobs" / need for need in plan["jobs"][name]["needs"]]
    steps = [step for folder in folders for step in pickle.loads((folder / _EXHIBITS).read_bytes())]
    made = {"report.html": page.html(summarise(files.read(out)), contents.sections(steps))}
    derived.replace(out, made, part="report.html", force=plan["force"])
    records.write(out / "jobs" / name, {"wrote": _digests(out, made)})


def _draw(plan: Record, name: str, kind: str) -> None:
    from score.reports import contents
    from score.reports.grouping import summarise

    out = Path(plan["out"])
    steps = contents.steps(summarise(files.read(out)), partial(print, flush=True), kind)
    drawn = contents.files(contents.sections(steps))
    # The jobs for tables and for figures share the list of drawn files.
    with filelock.FileLock(out / "jobs" / "drawn.lock"):
        derived.replace(out, drawn, part=f"{kind}/", force=plan["force"])
    output, draft = out / "jobs" / name, out / "jobs" / f".{name}.draft"
    for folder in (draft, output):
        shutil.rmtree(folder, ignore_errors=True)
    write_files(draft, drawn | {_EXHIBITS: pickle.dumps(steps)})
    records.write(draft / "record.json", {"wrote": _digests(out, drawn)})
    draft.rename(output)


def _digests(out: Path, names: Iterable[str]) -> dict[str, str]:
    return {name: file_digest(out / name) for name in names}
