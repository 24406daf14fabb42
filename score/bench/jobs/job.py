"""One job of a plan, as the Snakefile runs it from the study's working directory:

    python -m score.bench.jobs.job JOBS_FOLDER RECORD OWNER_PID [lost]

There are thousands of these, so this process imports nothing heavy: its child does.
"""

import gc
import os
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from score.bench.jobs import store
from score.bench.jobs.store import Record
from score.bench.jobs.supervisor import Clock, Task, is_alive, supervise

_THREADS = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMEXPR", "NUMBA", "RAYON")


class Job:
    def __init__(self, folder: Path, name: str, owner: int) -> None:
        self.folder, self.name, self.owner = folder, name, owner
        self.plan = store.read(folder / "plan.json")
        self.rule = name.partition("/")[0]
        self.spec = self.plan["jobs"][self.rule][name]
        self.target = folder / name
        self.log = store.log_of(self.target)

    def run(self) -> None:
        self.target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="score-", ignore_cleanup_errors=True) as scratch:
            self.scratch = Path(scratch)
            record = getattr(self, self.rule)()
        store.write(self.target, record)
        if record["status"] == "ok" and self.log.exists() and not self.log.stat().st_size:
            self.log.unlink()

    def lost(self) -> None:
        """Record that the job's own process was killed, so that the study can go on."""
        time.sleep(1)  # if the whole run is being killed, this ends too
        if is_alive(self.owner) and not self.target.exists():
            note = "the job was killed from outside"
            with self.log.open("a") as file:
                print(f"error: {note}", file=file)
            store.write(self.target, {"status": "error", "note": note})

    def generate(self) -> Record:
        def task(_: Clock) -> Record:
            from score.bench.jobs import tasks

            return tasks.generate(scenario, self.spec["seed"], self.target)

        scenario = self.plan["scenarios"][self.spec["scenario"]]
        return self._supervised(task, scenario["files"])

    def fit(self) -> Record:
        def task(clock: Clock) -> Record:
            from score.bench.jobs import tasks

            return tasks.fit(method, self.spec["seed"], path, self.scratch, clock)

        method = self.plan["methods"][self.spec["method"]]
        path = self.folder / self.spec["needs"][0]
        data = store.read(path)
        if data["status"] != "ok":
            shutil.copyfile(store.log_of(path), self.log)
            return {"status": "error", "note": f"the generator failed: {data['note']}"}
        about = {"data": data["content"], "timeout": method["timeout"]}
        earlier = self._same_fit(data["content"], method["timeout"])
        return earlier or self._supervised(task, method["files"], method["timeout"]) | about

    def evaluate(self) -> Record:
        def task(_: Clock) -> Record:
            from score.bench.jobs import tasks

            records = {fit: store.read(self.folder / fit) for fit in fits}
            return tasks.evaluate(self.plan["metrics"], self.folder / data, records)

        data, *fits = self.spec["needs"]
        if store.read(self.folder / data)["status"] != "ok":
            return {"status": "ok", "shared": {}, "values": {}, "faults": {}}
        return self._supervised(task, self.plan["metric_files"])

    def aggregate(self) -> Record:
        def write(out: Path) -> list[Path]:
            from score.bench.jobs.aggregate import aggregate

            aggregate(self.plan)
            return [out / name for name in ("runs.csv", "study.json", "graphs.json")]

        return self._publish(write)

    def render(self) -> Record:
        def write(out: Path) -> list[Path]:
            from score.bench.render import render

            return render(out)

        return self._publish(write)

    def _publish(self, write: Callable[[Path], list[Path]]) -> Record:
        """Write to the results folder. A failure here is no row, so it fails the job."""

        def task(_: Clock) -> Record:
            from score.bench.jobs.fingerprint import file_digest

            return {"wrote": {str(f.relative_to(out)): file_digest(f) for f in write(out)}}

        out = Path(self.plan["out"])
        record = self._supervised(task, {})
        if record["status"] != "ok":
            raise SystemExit(f"{self.rule} failed: {record['note']}\nlog: {self.log}")
        return record

    def _supervised(
        self,
        task: Task,
        files: dict[str, str],
        timeout: float | None = None,
    ) -> Record:
        record = supervise(task, self.log, self.scratch, timeout, self.owner)
        if "note" in record:
            for folder in (self.scratch, self.plan["cwd"]):  # the same note wherever it runs
                record["note"] = record["note"].replace(f"{folder}/", "")
        return record | ({"edited": True} if self._edited(files) else {})

    def _edited(self, files: dict[str, str]) -> bool:
        """Whether code changed since the plan, so that the record may not be what its name says."""
        planned = self.plan["time"]
        touched = [f for f in map(Path, files) if f.exists() and f.stat().st_ctime > planned]
        if not touched:
            return False
        from score.bench.jobs.fingerprint import file_digest

        return any(file_digest(file) != files[str(file)] for file in touched)

    def _same_fit(self, content: str, timeout: float | None) -> Record | None:
        """This fit from before an edit to the generator, if that left the data as they were."""
        method, data_key = self.target.name.split(".")[:2]
        for path in sorted(self.target.parent.glob(f"{method}.*.json")):
            record = store.read(path)
            same = record.get("data") == content and path.name.split(".")[1] != data_key
            sound = same and record["status"] == "ok" and not record.get("edited")
            if sound and store.holds_under(timeout, record):
                return record
        return None


def main(folder: str, name: str, owner: str, lost: str = "") -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends the job, and is not its failure
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in _THREADS})
    os.environ.update(VECLIB_MAXIMUM_THREADS="1", MPLBACKEND="agg")
    gc.set_threshold(200_000)  # most of a short job is imports, which leave no garbage
    job = Job(Path(folder), name, int(owner))
    if lost:
        job.lost()
    else:
        job.run()


if __name__ == "__main__":
    main(*sys.argv[1:])
