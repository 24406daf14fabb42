"""One job of a plan, run from the study's working directory.

On a cluster each is a process of its own, so this module imports nothing heavy: its child does.
"""

import gc
import os
import shutil
import signal
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path

from score.workflow import machine, processes, store, warming
from score.workflow.outcomes import LAST_STATUS, POSTPONED, is_out_of_room
from score.workflow.store import Record
from score.workflow.supervisor import Clock, Task, supervise

_THREADS = ("OMP", "OPENBLAS", "GOTO", "MKL", "BLIS", "NUMEXPR", "NUMBA", "RAYON")


class Job:
    def __init__(self, folder: Path, name: str, owner: int, plan: Record) -> None:
        self.folder, self.name, self.owner, self.plan = folder, name, owner, plan
        self.rule = name.partition("/")[0]
        self.spec = self.plan["jobs"][self.rule][name]
        self.target = folder / name
        self.log = store.log_of(self.target)
        self.granted = os.environ.get("OMP_NUM_THREADS")  # by Snakemake; blank on a cluster
        self.lesson: str | None = None  # unless None, it becomes what the task went on to load

    @property
    def threads(self) -> int:
        asked = self.plan["methods"][self.spec["method"]]["threads"] if self.rule == "fit" else 1
        return min(asked, int(self.granted or asked))

    @staticmethod
    def limit_threads(threads: int) -> None:
        """For the libraries that are yet to be loaded."""
        os.environ.update({f"{library}_NUM_THREADS": str(threads) for library in _THREADS})
        os.environ["VECLIB_MAXIMUM_THREADS"] = str(threads)

    def run(self) -> None:
        began = time.monotonic()
        self.target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix="score-", ignore_cleanup_errors=True) as scratch:
            self.scratch = Path(scratch)
            record = getattr(self, self.rule)()
        store.write(self.target, {"elapsed": time.monotonic() - began} | record)
        if record["status"] == "ok" and self.log.exists() and not self.log.stat().st_size:
            self.log.unlink()

    def lost(self) -> None:
        """Record that the job's own process was killed, so that the study can go on."""
        self.target.parent.mkdir(parents=True, exist_ok=True)
        time.sleep(1)  # if the whole run is being killed, this ends too
        if processes.is_alive(self.owner) and not self.target.exists():
            store.write(self.target, self._failure("the job was killed from outside") | self._run())

    def generate(self) -> Record:
        return self._draw(self.name)

    def fit(self) -> Record:
        def task(clock: Clock) -> Record:
            runner = import_module(f"score.workflow.tasks.{method['task']}")
            return runner.fit(method, self.spec["seed"], path, self.scratch, clock, self.threads)

        method = self.plan["methods"][self.spec["method"]]
        name, *choice = self.spec["needs"]
        path = self.folder / name
        data = store.read(path)
        if data["status"] != "ok":
            return self._failure(f"the generator failed: {data['note']}", name) | self._run()
        for chosen in (store.read(self.folder / name) for name in choice):
            if chosen["status"] != "ok":
                return self._failure(f"select failed: {chosen['note']}", *choice) | self._run()
            if data["content"] in chosen["data"]:
                return (
                    self._failure("select was given these very data by another seed") | self._run()
                )
            method = self.plan["methods"][method["candidates"][chosen["winner"]]]
        if earlier := self._same_fit(method, data["content"]):
            return earlier
        self._mend(name)
        record = self._supervised(task, method["files"], method["timeout"], self.threads)
        record |= self._run(method["versions"] | record.pop("versions", {}))
        return record | {"data": data["content"], "key": method["key"]}

    def evaluate(self) -> Record:
        def choose(_: Clock) -> Record:
            from score.workflow.tasks.evaluate import choose

            trials = [[self.folder / name for name in trial] for trial in self.spec["trials"]]
            return choose(self.spec["metric"], [(data, fits) for data, *fits in trials])

        def score(_: Clock) -> Record:
            from score.workflow import inherited
            from score.workflow.tasks.evaluate import evaluate

            records = {fit: store.read(self.folder / fit) for fit in needs[1:]}
            stored = inherited.read(self.folder, self.spec.get("stored"))
            data = self.folder / needs[0] if drawn else None
            return evaluate(self.plan["metrics"], data, records, stored, self.plan["missing"])

        if "trials" in self.spec:
            return self._supervised(choose, self.spec["files"])
        needs = self.spec["needs"]
        if drawn := bool(needs) and store.read(self.folder / needs[0])["status"] == "ok":
            self._mend(needs[0])
        return self._supervised(score, self.plan["metric_files"])

    def aggregate(self) -> Record:
        def write(_: Path) -> tuple[list[Path], Record]:
            from score.workflow.aggregate import aggregate

            return aggregate(self.plan)

        return self._publish(write)

    def render(self) -> Record:
        def write(out: Path) -> tuple[list[Path], Record]:
            from score.reports import render

            return render(out), {}

        return self._publish(write)

    def _draw(self, name: str) -> Record:
        def task(_: Clock) -> Record:
            from score.workflow.tasks.generate import generate

            record = generate(scenario, spec["seed"], self.folder / name)
            if "stored" in spec:
                from score.workflow import inherited

                if how := inherited.difference(self.folder, spec["stored"], name):
                    return {"status": "error", "note": how, "differs": True}
            return record

        spec = self.plan["jobs"]["generate"][name]
        scenario = self.plan["scenarios"][spec["scenario"]]
        return self._supervised(task, scenario["files"])

    def _mend(self, name: str) -> None:
        """Draw a data set again if its file is damaged, as after a power cut."""
        record = self.folder / name
        try:
            with zipfile.ZipFile(record.with_suffix(".npz")) as arrays:
                if arrays.testzip() is None and len(arrays.namelist()) == 2:
                    return
        except (OSError, ValueError, EOFError, NotImplementedError, zipfile.BadZipFile):
            pass
        if self._draw(name).get("content") != store.read(record)["content"]:
            record.with_suffix(".npz").unlink(missing_ok=True)  # so the next plan starts afresh
            print(f"{name} was damaged, and came out differently when drawn again", file=sys.stderr)
            raise SystemExit(POSTPONED)

    def _run(self, versions: dict[str, str] | None = None) -> Record:
        """For a fit's record: the limits that it had, and the code and machine that made it."""
        if self.rule != "fit":
            return {}
        method, software = self.plan["methods"][self.spec["method"]], self.plan["provenance"]
        ours = software["versions"]
        ours = {"score-causal": ours["score-causal"]} if method["python"] else ours
        origin = software | {"versions": ours | (versions or {})}
        limits = {key: method[key] for key in ("timeout", "memory_mb")}
        return limits | {"origin": origin | {"hardware": machine.hardware()}}

    def _failure(self, note: str, earlier: str | None = None) -> Record:
        """A record for a job that could not work. Its log starts with the ``earlier`` job's."""
        if earlier and store.log_of(self.folder / earlier).exists():
            shutil.copyfile(store.log_of(self.folder / earlier), self.log)
        with self.log.open("a", errors="replace") as file:
            print(f"error: {note}", file=file)
        return {"status": "error", "note": note}

    def _publish(self, write: Callable[[Path], tuple[list[Path], Record]]) -> Record:
        """Write to the results folder. A failure here is no row, so it fails the job."""

        def task(_: Clock) -> Record:
            from score.plugins.fingerprint import file_digest

            files, record = write(out)
            return record | {"wrote": {str(f.relative_to(out)): file_digest(f) for f in files}}

        out = Path(self.plan["out"])
        record = self._supervised(task, {})
        if record["status"] != "ok":
            raise SystemExit(f"{self.rule} failed: {record['note']}\nlog: {self.log}")
        return record

    def _supervised(
        self, task: Task, files: dict[str, str], timeout: float | None = None, threads: int = 1
    ) -> Record:
        def watched(clock: Clock) -> Record:
            return task(clock) | ({"lesson": warming.lesson(before)} if before else {})

        before = None if self.lesson is None else warming.loaded()
        self.limit_threads(threads)
        record = supervise(watched, self.log, self.scratch, timeout, self.owner)
        self.lesson = record.pop("lesson", self.lesson)
        if "note" in record:
            for folder in (self.scratch, self.plan["cwd"]):  # the same note wherever it runs
                record["note"] = record["note"].replace(f"{folder}/", "")
        return record | ({"edited": True} if self._edited(files) else {})

    def _edited(self, files: dict[str, str]) -> bool:
        """Whether code changed since the plan, so that the record may not be what its name says."""
        if not all(map(os.path.exists, files)):
            return True
        touched = [f for f in map(Path, files) if f.stat().st_ctime > self.plan["time"]]
        if not touched:
            return False
        from score.plugins.fingerprint import file_digest

        return any(file_digest(file) != files[str(file)] for file in touched)

    def _same_fit(self, method: Record, content: str) -> Record | None:
        """This fit under another name, as from before an edit that left the data as they were."""
        for stem in {self.target.name.partition(".")[0], method["stem"]}:
            for record in map(store.read, sorted(self.target.parent.glob(f"{stem}.*.json"))):
                same = (record.get("data"), record.get("key")) == (content, method["key"])
                sound = same and record["status"] == "ok" and not record.get("edited")
                if sound and store.holds_under(method["timeout"], record):
                    return record
        return None


def set_up(lost: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends the job, and is not its failure
    os.environ["MPLBACKEND"] = "agg"
    gc.set_threshold(200_000)  # most of a short job is imports, which leave no garbage
    if lost and os.environ.get(LAST_STATUS) == str(POSTPONED):
        raise SystemExit(POSTPONED)


@contextmanager
def postponing(name: str) -> Iterator[None]:
    """What a job itself cannot write says nothing of the method, so nothing is recorded."""
    try:
        yield
    except OSError as error:
        reason = "there is no room on the disk" if is_out_of_room(error) else error
        with suppress(OSError):
            print(f"{name} is left for the next run: {reason}", file=sys.stderr, flush=True)
        os._exit(POSTPONED)


def main(folder: str, name: str, owner: str, lost: str = "") -> None:
    set_up(lost)
    job = Job(Path(folder), name, int(owner), store.read(Path(folder, "plan.json")))
    with postponing(name):
        job.lost() if lost else job.run()
