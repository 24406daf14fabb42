"""What a job of each rule does. Heavy packages are imported late, by the runner or by a task."""

import os
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from pathlib import Path

from score.core.digests import file_digest
from score.core.errors import InputError
from score.plugins import tracing
from score.plugins.clock import Clock
from score.workflow import batch, preloading, provenance, records
from score.workflow.cache import Cache, finished_mark
from score.workflow.records import Record
from score.workflow.supervisor import supervise

#: The work on one seed. It is given a scratch folder, and the clock that a time limit applies to.
Task = Callable[[Path, Clock], Record]
_LIBRARIES = ("OMP", "OPENBLAS", "GOTO", "MKL", "BLIS", "NUMEXPR", "NUMBA", "RAYON")
_KILLED = "the job was killed from outside"


def limit_threads(threads: int) -> None:
    """For the libraries that are yet to be loaded."""
    os.environ.update({f"{library}_NUM_THREADS": str(threads) for library in _LIBRARIES})
    os.environ["VECLIB_MAXIMUM_THREADS"] = str(threads)


class Job:
    """``name`` is the path of its output under ``out/jobs``. It ends if ``owner`` does."""

    def __init__(self, plan: Record, name: str, threads: int, owner: int) -> None:
        self.plan, self.name, self.threads, self.owner = plan, name, threads, owner
        self.cache, self.spec, self.pid = Cache(plan), plan["jobs"][name], os.getpid()
        self.jobs = self.cache.folder
        self.scenario = plan["scenarios"].get(self.spec.get("scenario"), {})
        self.data: dict[int, Record] = {}
        for source in self.spec.get("data", []):
            self.data |= records.by_seed(self.jobs / source)

    def run(self) -> None:
        output = self.jobs / self.name
        if self.spec["rule"] in ("generate", "fit", "select", "evaluate"):
            records.write(output, getattr(self, self.spec["rule"])())
            finished_mark(output).touch()
        else:
            getattr(import_module("score.workflow.publishing"), self.spec["rule"])(
                self.plan, self.name
            )

    def generate(self) -> Record:
        def task(seed: int, _scratch: Path, _clock: Clock) -> Record:
            from score.workflow.tasks import arrays, generate

            record = generate.generate(self.scenario, seed, self.jobs, self.spec["scenario"])
            if self.scenario["stored"]:
                from score.workflow import inherited
                from score.workflow.tasks.recognise import difference

                stored = inherited.read(self.jobs, self.scenario).get(seed)
                if stored and (
                    how := difference(stored, *arrays.load(self.jobs / record["arrays"]))
                ):
                    return {"status": "error", "note": f"{stored}: {how}", "differs": True}
            return record

        def preload() -> None:
            import_module("pandas")
            import_module("score.workflow.tasks.generate")
            preloading.import_plugin("generators", self.scenario["path"])

        paths = {s: self.cache.data_path(self.spec["scenario"], s) for s in self.spec["seeds"]}
        return {"seeds": self._resumed(paths, self.scenario, task, preload)}

    def fit(self) -> Record:
        def task(seed: int, scratch: Path, clock: Clock) -> Record:
            from score.workflow.tasks import arrays, fit

            X, truth = arrays.load(self.jobs / self.data[seed]["arrays"])
            return fit.fit(method, X, truth, seed, scratch, clock, self.threads)

        def preload() -> None:
            import_module("score.workflow.tasks.fit")
            import_module("score.core.graphs")
            if method["path"] and not method["python"]:
                preloading.import_plugin("baselines", method["path"])

        choice = records.read(self.jobs / self.spec["needs"][0]) if self.spec["needs"] else {}
        method = self.plan["methods"][self.spec["methods"][choice.get("winner", 0)]]
        fits, paths = {}, {}
        for seed in self.spec["seeds"]:
            data = self.data[seed]
            if data["status"] != "ok":
                fits[seed] = _blocked(f"the generator failed: {data['note']}", data, method)
            elif choice and choice["status"] != "ok":
                fits[seed] = _blocked(f"select failed: {choice['note']}", choice, method)
            elif data["content"] in choice.get("data", []):
                note = "select was given these very data by another seed"
                fits[seed] = _blocked(note, choice, method)
            else:
                self._repair(seed)
                paths[seed] = self.cache.fit_path(self.spec["scenario"], method, data)
        fits |= {fit["seed"]: fit for fit in self._resumed(paths, method, task, preload)}
        return {
            "seeds": [
                {"origin": self._origin(method, {})}
                | fits[seed]
                | {"seed": seed, "data": self.data[seed].get("content")}
                for seed in self.spec["seeds"]
            ]
        }

    def select(self) -> Record:
        def task(_scratch: Path, _clock: Clock) -> Record:
            from score.workflow.tasks.evaluate import choose

            trials = [
                [fit for name in names for fit in records.read(self.jobs / name)["seeds"]]
                for names in self.spec["trials"]
            ]
            return choose(metric["plugins"][0], self.spec["higher_is_better"], self.data, trials)

        metric, log = self.spec["metric"], (self.jobs / self.name).with_suffix(".log")
        return self._supervised(task, metric, log, self.owner)

    def evaluate(self) -> Record:
        from score.workflow import inherited

        def task(seed: int, _scratch: Path, _clock: Clock) -> Record:
            from score.workflow.tasks.evaluate import evaluate

            arrays = self.data.get(seed, {}).get("arrays")
            given = arrays and self.jobs / arrays, fits.get(seed, {}), stored.get(seed)
            return evaluate(metrics["plugins"], *given, self.plan["missing"])

        def preload() -> None:
            import_module("score.workflow.tasks.evaluate")
            import_module("score.evaluation.sortability")
            for metric in metrics["plugins"]:
                preloading.import_plugin("metrics", metric["path"])

        metrics, stored = self.plan["metrics"], inherited.read(self.jobs, self.scenario)
        fits: dict[int, dict[str, Record]] = {}
        for name in self.spec["needs"]:
            for seed, fit in records.by_seed(self.jobs / name).items():
                if fit["data"] != self.data[seed].get("content"):
                    raise self._changed_data(seed)
                fits.setdefault(seed, {})[self.plan["jobs"][name]["label"]] = fit
        for seed in fits:
            self._repair(seed)
        seeds = fits.keys() | (stored.keys() if self.plan["missing"] else set())
        stem = self.name.removesuffix(".json")
        logs = {seed: self.jobs / f"{stem}.seed{seed}.log" for seed in sorted(seeds)}
        return {"seeds": list(self._each(logs, metrics, task, preload))}

    def _resumed(
        self,
        paths: dict[int, Path],
        part: Record,
        task: Callable[[int, Path, Clock], Record],
        preload: Callable[[], None],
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
        for record in self._each(logs, part, task, preload):
            if self.spec["rule"] == "fit":
                record["origin"] = self._origin(part, record.pop("versions", {}))
            records.write(paths[record["seed"]], record)
            found[record["seed"]] = record
        return [record for record in found.values() if record]

    def _each(
        self,
        logs: dict[int, Path],
        part: Record,
        task: Callable[[int, Path, Clock], Record],
        preload: Callable[[], None],
    ) -> Iterator[Record]:
        """Run the task for each seed, with its output in that seed's log."""

        def work(seed: int) -> Record:
            return self._supervised(partial(task, seed), part, logs[seed], self.pid)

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

    def _supervised(self, task: Task, part: Record, log: Path, owner: int) -> Record:
        """The task's record, with the user's files that it read."""

        def traced(clock: Clock) -> Record:
            tracing.start(events)
            return task(scratch, clock)

        began = time.monotonic()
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

    def _repair(self, seed: int) -> None:
        """Generate a data set again if its file is damaged, as after a power cut."""

        def task(_scratch: Path, _clock: Clock) -> Record:
            from score.workflow.tasks.generate import generate

            return generate(self.scenario, seed, self.jobs, self.spec["scenario"])

        data = self.data[seed]
        if data["status"] == "ok" and not _is_whole(path := self.jobs / data["arrays"]):
            again = self._supervised(task, self.scenario, path.with_suffix(".log"), self.owner)
            if again.get("content") != data["content"]:
                path.unlink(missing_ok=True)  # The next plan then starts this data set afresh.
                raise self._changed_data(seed)

    def _changed_data(self, seed: int) -> InputError:
        return InputError(
            f"seed {seed} of {self.spec['scenario']} gave other data when it was generated again. "
            "The same command fits the methods to the new data"
        )

    def _origin(self, method: Record, versions: dict[str, str]) -> Record:
        """The software and the machine that made a fit."""
        software = self.plan["provenance"]
        ours = software["versions"]
        ours = {"score-causal": ours["score-causal"]} if method["python"] else ours
        versions = ours | method["versions"] | versions
        return software | {"versions": versions, "hardware": provenance.hardware()}

    def _shown(self, log: Path) -> str:
        return log.relative_to(self.jobs.parent).as_posix()


def _blocked(note: str, cause: Record, method: Record) -> Record:
    """The record of a fit that could not start. It points to the log of what went wrong before."""
    limits = {key: method[key] for key in ("timeout", "memory_mb")}
    return {"status": "error", "note": note, "log": cause.get("log", "jobs/plan.json"), **limits}


def _is_whole(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as arrays:
            return arrays.testzip() is None and len(arrays.namelist()) == 2
    except (OSError, ValueError, EOFError, NotImplementedError, zipfile.BadZipFile):
        return False
