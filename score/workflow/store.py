"""Job files. Each is named by what it depends on, and appears whole or not at all."""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from score.writing.files import write_file

Record = dict[str, Any]
#: Raise it when a plan or a record changes shape, so that older ones are not read.
VERSION = 2


def write(path: Path, record: Record) -> None:
    write_file(path, json.dumps(record, separators=(",", ":")))


def read(path: Path) -> Record:
    """A job's record, or {} if it is missing or damaged, as after a power cut."""
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def read_plan(out: Path) -> Record:
    """The plan of the last run in a results folder, wherever that now lies. {} if it has none."""
    plan = read(out / "jobs" / "plan.json")
    return plan | {"out": str(out.absolute())} if plan.get("version") == VERSION else {}


def log_of(record: Path) -> Path:
    return record.with_suffix(".log")


def current(folder: Path, stem: str, usable: Callable[[Path, Record], bool]) -> str:
    """The name of the record that stands for a job: its last attempt if usable, else the next.

    A rerun gets a new name, so planning deletes nothing and a dry run is harmless.
    """

    def name(attempt: int) -> str:
        return f"{stem}.json" if attempt == 1 else f"{stem}.try{attempt}.json"

    attempt = 1
    while (folder / name(attempt + 1)).exists():
        attempt += 1
    last = folder / name(attempt)
    if last.exists() and not ((record := read(last)) and usable(last, record)):
        attempt += 1
    return name(attempt)


def has_failed(record: Record) -> bool:
    return record["status"] != "ok" or bool(record.get("faults"))


def holds_under(timeout: float | None, fit: Record) -> bool:
    """Whether a fit would have ended the same way under this time limit."""
    if fit["status"] == "timeout":
        return bool(fit["timeout"] == timeout)
    return fit.get("timeout") == timeout or (fit.get("seconds") or 0) <= (timeout or math.inf)
