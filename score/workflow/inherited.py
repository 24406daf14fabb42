"""The stored data sets of an extended study, as its jobs see them.

Each is copied into ``jobs/stored`` under a hash of its content. So a job reads only its own, and
a run does not mind if the folder that it extends changes meanwhile.
"""

from pathlib import Path
from typing import Any

from score.core.errors import InputError
from score.results.records import StoredData, StoredFit
from score.workflow import store
from score.workflow.store import Record

_LISTED = 10


def packed(data: StoredData) -> Record:
    """Without the fits' logs, which stay in the other folder."""
    fits = {label: _plain(fit) | {"log": ""} for label, fit in data.fits.items()}
    return _plain(data) | {"fits": fits}


def read(jobs: Path, name: str | None) -> StoredData | None:
    if name is None:
        return None
    record = store.read(jobs / name)
    fits = {label: StoredFit(**fit) for label, fit in record.pop("fits").items()}
    return StoredData(**record, fits=fits)


def difference(jobs: Path, name: str, drawn: str) -> str | None:
    """How the data beside the record ``drawn`` differ from the stored data set, if they do."""
    from score.workflow.tasks import arrays, recognise

    stored = read(jobs, name)
    how = stored and recognise.difference(stored, *arrays.load(jobs / drawn))
    return f"{stored}: {how}" if how else None


def refuse_other_data(plan: Record) -> None:
    jobs = Path(plan["out"]) / "jobs"
    names = [name for name, job in plan["jobs"]["generate"].items() if "stored" in job]
    records = (store.read(jobs / name) for name in names)
    if found := [record["note"] for record in records if record.get("differs")]:
        more = [f"... and {len(found) - _LISTED} more"] if len(found) > _LISTED else []
        head = (
            f"the rows of {plan['about']['extends']} are about other data than are drawn here. "
            "Restore the generator, or list the data and methods in place of `extends`:"
        )
        raise InputError("\n  ".join([head, *found[:_LISTED], *more]))


def _plain(record: Any) -> Record:
    return {k: v.tolist() if hasattr(v, "tolist") else v for k, v in vars(record).items()}
