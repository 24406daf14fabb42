"""Run a job's tasks: each supervised, with its own log, and with the files that it read noted.

A task belongs to a ``part`` of the plan: a scenario, a method or the metrics. That gives its
limits, its options and the files of its code.
"""

import os
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from score.core.digests import file_digest
from score.plugins import tracing
from score.plugins.clock import Clock
from score.workflow import batch, kernels, records
from score.workflow.cache import Cache, finished_mark
from score.workflow.records import Record
from score.workflow.supervisor import supervise

#: A task is given a scratch folder, and the clock that a time limit applies to.
Task = Callable[[Path, Clock], Record]
SeedTask = Callable[[int, Path, Clock], Record]
_KILLED = "the job was killed from outside"


class Runner:
    """For the job whose output is ``name``. It ends if the process ``owner`` does."""

    def __init__(self, cache: Cache, name: str, owner: int) -> None:
        self.cache, self.plan, self.jobs = cache, cache.plan, cache.folder
        self.name, self.owner, self.pid = name, owner, os.getpid()

    def resumed(
        self,
        paths: dict[int, Path],
        part: Record,
        task: SeedTask,
        preload: Callable[[], None],
        annotated: Callable[[Record], Record] = dict,
    ) -> list[Record]:
        """The record of each seed: the one at its path if that stands, or else a new one."""
        if self.cache.is_repeated(self.name):
            # They go at once, so that a run that is stopped and resumed reuses none of them.
            for path in paths.values():
                if records.read(path).get("run") != self.plan["time"]:
                    path.unlink(missing_ok=True)
            finished_mark(self.jobs / self.name).unlink(missing_ok=True)
        found = {seed: self.cache.reusable(path, part, False) for seed, path in paths.items()}
        home = (self.jobs / self.name).parent
        logs = {s: home / paths[s].with_suffix(".log").name for s in paths if not found[s]}
        for record in map(annotated, self.each(logs, part, task, preload)):
            records.write(paths[record["seed"]], record)
            found[record["seed"]] = record
        return [record for record in found.values() if record]

    def each(
        self,
        logs: dict[int, Path],
        part: Record,
        task: SeedTask,
        preload: Callable[[], None],
    ) -> Iterator[Record]:
        """Run the task for each seed, with its output in that seed's log."""

        def listing_kernels(seed: int, scratch: Path, clock: Clock) -> Record:
            return task(seed, scratch, clock) | {"kernels": kernels.used()}

        def work(seed: int) -> Record:
            if used:
                kernels.load(used.pop())
            record = self.once(partial(listing_kernels, seed), part, logs[seed])
            used.append(record.pop("kernels", ""))
            return record

        used: list[str] = []

        limits = {key: part[key] for key in ("timeout", "memory_mb") if key in part}
        for seed, record in batch.run(list(logs), work, preload, self.owner):
            if record is None:
                with logs[seed].open("a") as log:
                    print(f"error: {_KILLED}", file=log)
                record = {"status": "error", "note": _KILLED, "log": self._shown(logs[seed])}
            print(
                f"seed {seed}: {record['status']}", *filter(None, [record.get("log")]), flush=True
            )
            yield record | limits | {"seed": seed, "run": self.plan["time"]}

    def once(self, task: Task, part: Record, log: Path) -> Record:
        """The task's record, with the user's files that it read."""

        def traced(clock: Clock) -> Record:
            tracing.start(events)
            return task(scratch, clock)

        # In a batch, the task's owner is the job's process, which watches Snakemake in turn.
        began, owner = time.monotonic(), self.owner if os.getpid() == self.pid else self.pid
        log.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="score-", ignore_cleanup_errors=True) as folder:
            scratch, events = Path(folder), Path(folder, "opened")
            record = supervise(traced, log, scratch, part.get("timeout"), owner)
            known = [scratch, self.jobs, *map(Path, part["files"])]
            usage = tracing.usage(events, part.get("options"), ignored=known)
        self.cache.note_written(part, usage.written)
        if "note" in record:
            for place in (folder, self.plan["cwd"]):  # The note is then the same wherever it ran.
                record["note"] = record["note"].replace(f"{place}/", "")
        if record["status"] == "ok" and not log.stat().st_size:
            log.unlink()
        else:
            record["log"] = self._shown(log)
        record |= {"elapsed": time.monotonic() - began, "read": usage.read}
        return record | ({"edited": True} if self._is_edited(part["files"]) else {})

    def _is_edited(self, files: dict[str, str]) -> bool:
        """Whether code has changed since the plan, so that a record is not what its name says."""
        if not all(map(os.path.exists, files)):
            return True
        touched = (f for f in map(Path, files) if f.stat().st_ctime > self.plan["time"] - 1)
        return any(file_digest(file) != files[str(file)] for file in touched)

    def _shown(self, log: Path) -> str:
        return log.relative_to(self.jobs.parent).as_posix()
