"""The JSON files under ``out/jobs``. Each is named by what it depends on, and is written whole."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from score.writing.files import write_file

Record = dict[str, Any]
#: Raise it when a plan or a record changes shape, so that older ones are not read.
VERSION = 4
PLAN = "plan.json"
#: ``score bench`` plans for the Snakemake that it starts, and names the file in this variable.
PLAN_VARIABLE = "SCORE_PLAN"
#: How the output of each rule ends.
ENDINGS = {
    "generate": ".data.json",
    "fit": ".fits.json",
    "select": ".choice.json",
    "evaluate": ".metrics.json",
    "aggregate": ".stored.json",
    "tables": ".tables",
    "figures": ".figures",
    "report": ".report.json",
}


def write(path: Path, record: Record) -> None:
    write_file(path, json.dumps(record, separators=(",", ":")))


def read(path: Path) -> Record:
    """A record, or {} if it is missing or damaged, as after a power cut. A folder holds one."""
    try:
        record = json.loads((path / "record.json" if path.is_dir() else path).read_bytes())
    except (OSError, ValueError):
        return {}
    return record if isinstance(record, dict) else {}


def by_seed(path: Path) -> dict[int, Record]:
    """The output of a job that works through a batch of seeds."""
    return {record["seed"]: record for record in read(path).get("seeds", [])}


def read_plan(out: Path) -> Record:
    """The plan of the last run in a results folder, wherever that now lies. {} if it has none."""
    plan = read(out / "jobs" / PLAN)
    return plan | {"out": str(out.absolute())} if plan.get("version") == VERSION else {}


def jobs_of(plan: Record, rule: str) -> dict[str, Record]:
    return {name: job for name, job in plan["jobs"].items() if job["rule"] == rule}


def current(folder: Path, stem: str, rule: str, is_usable: Callable[[Record], bool]) -> str:
    """The name of a job's output: that of its last attempt if this is usable, or else the next.

    A job that must run again gets a new name, so planning deletes nothing.
    """

    def name(attempt: int) -> str:
        return stem + (f"-try{attempt}" if attempt > 1 else "") + ENDINGS[rule]

    attempt = 1
    while (folder / name(attempt + 1)).exists():
        attempt += 1
    last = folder / name(attempt)
    if last.exists() and not ((record := read(last)) and is_usable(record)):
        attempt += 1
    return name(attempt)


def has_failed(record: Record) -> bool:
    return record["status"] != "ok" or bool(record.get("faults"))
