"""Each data set and each fit has a record of its own, so that a batch resumes where it stopped.

This module names those records, and says whether one still stands.
"""

import math
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from score.core.digests import digest
from score.plugins.code import current_digest
from score.workflow import names, records
from score.workflow.records import Record


class Cache:
    """The records in a plan's folder. A user's file is read once, so make one for each question."""

    def __init__(self, plan: Record) -> None:
        self.plan, self.folder = plan, Path(plan["out"]) / "jobs"
        self._digest = cache(lambda name: current_digest(str(Path(plan["cwd"], name))))
        self._written: dict[str, set[str]] = {}

    def data_path(self, scenario: str, seed: int) -> Path:
        key = self.plan["scenarios"][scenario]["data"][str(seed)]["key"]
        return self.folder / scenario / "data" / f"seed{seed}.{key}.json"

    def fit_path(self, scenario: str, method: Record, data: Record) -> Path:
        """It goes by content, so an edit to a generator that changes no sample refits nothing."""
        key = digest(method["key"], data.get("content"))
        return (
            self.folder / scenario / names.slug(method["name"]) / f"seed{data['seed']}.{key}.json"
        )

    def is_repeated(self, name: str) -> bool:
        """Whether a job must do its work anew, as under --forcerun, and reuse no earlier run's."""
        is_forced = self.plan["refit"] and self.plan["jobs"][name]["rule"] == "fit"
        return is_forced or finished_mark(self.folder / name).exists()

    def reusable(self, path: Path, part: Record, repeated: bool) -> Record | None:
        """The record at ``path``, if a job may take it. ``part`` is the scenario or the method."""
        record = records.read(path)
        if record and record["run"] == self.plan["time"]:
            return record if _holds_under(part, record) else None
        return record if record and not repeated and self.stands(record, part) else None

    def stands(self, record: Record, part: Record) -> bool:
        """Whether an earlier run's record is what this run would make."""
        if record.get("edited") or (self.plan["retry_failed"] and records.has_failed(record)):
            return False
        if "arrays" in record and _size(self.folder / record["arrays"]) != record["bytes"]:
            return False
        read = self.files_read([record], part)
        return _holds_under(part, record) and all(self._digest(f) == read[f] for f in read)

    def files_read(self, made: Iterable[Record], part: Record) -> dict[str, str]:
        """The user's files that the tasks read, leaving out those that any such task has written.

        Where two tasks read different versions of a file, its digest is "edited".
        """
        found: dict[str, str] = {}
        for record in made:
            for name, content in record.get("read", {}).items():
                if name not in self._written_by(part):
                    found[name] = content if found.get(name, content) == content else "edited"
        return found

    def note_written(self, part: Record, written: list[str]) -> None:
        """One fit may write a file that a later one only reads, so the list outlasts both."""
        if new := set(written) - self._written_by(part):
            self._written_by(part).update(new)
            self._ledger(part).parent.mkdir(exist_ok=True)
            with self._ledger(part).open("a", errors="surrogateescape") as file:
                file.write("".join(f"{name}\n" for name in sorted(new)))

    def _written_by(self, part: Record) -> set[str]:
        if (ledger := self._ledger(part)).name not in self._written:
            text = ledger.read_text(errors="surrogateescape") if ledger.exists() else ""
            self._written[ledger.name] = set(text.splitlines())
        return self._written[ledger.name]

    def _ledger(self, part: Record) -> Path:
        return self.folder / "written" / f"{names.slug(part.get('name') or part['generator'])}.txt"


def finished_mark(output: Path) -> Path:
    """Snakemake deletes an output before it forces a job. This file tells the job of that."""
    return output.with_name(f".{output.name}.finished")


def _holds_under(part: Record, record: Record) -> bool:
    """Whether a fit would have ended the same way under the method's present limits."""
    timeout = part.get("timeout")
    if record["status"] != "ok" and record.get("memory_mb") != part.get("memory_mb"):
        return False
    if record["status"] == "timeout":
        return bool(record["timeout"] == timeout)
    return record.get("timeout") == timeout or (record.get("seconds") or 0) <= (timeout or math.inf)


def _size(path: Path) -> int | None:
    return path.stat().st_size if path.exists() else None
