"""What a job of each rule does. Heavy packages are imported late, so that this process stays small.

The rules that write to the results folder are in ``publishing``.
"""

import zipfile
from importlib import import_module
from pathlib import Path

from score.core.errors import InputError
from score.plugins.clock import Clock
from score.workflow import preloading, provenance, records
from score.workflow.cache import Cache, finished_mark
from score.workflow.records import Record
from score.workflow.runner import Runner


class Job:
    """``name`` is the path of its output under ``out/jobs``. It ends if ``owner`` does."""

    def __init__(self, plan: Record, name: str, threads: int, owner: int) -> None:
        self.plan, self.name, self.spec, self.threads = plan, name, plan["jobs"][name], threads
        self.cache = Cache(plan)
        self.jobs, self.runner = self.cache.folder, Runner(self.cache, name, owner)
        self.scenario = plan["scenarios"].get(self.spec.get("scenario"), {})
        self.data = self._data_of(self.spec)

    def run(self) -> None:
        rule, output = self.spec["rule"], self.jobs / self.name
        if hasattr(self, rule):
            records.write(output, getattr(self, rule)())
            finished_mark(output).touch()
        else:
            from score.workflow import publishing

            getattr(publishing, rule)(self.plan, self.name)

    def generate(self) -> Record:
        def task(seed: int, _scratch: Path, _clock: Clock) -> Record:
            from score.workflow.tasks import arrays, generate

            record = generate.generate(self.scenario, seed, self.jobs, self.spec["scenario"])
            if self.scenario["stored"]:
                from score.results.records import symmetric
                from score.workflow import inherited
                from score.workflow.tasks.recognise import difference

                stored = inherited.read(self.jobs, self.scenario).get(seed)
                X, A = arrays.load(self.jobs / record["arrays"])
                pairs = symmetric(record["confounded"], len(A))
                if stored and (how := difference(stored, X, A, pairs)):
                    return {"status": "error", "note": f"{stored}: {how}", "differs": True}
            return record

        def preload() -> None:
            import_module("pandas")
            import_module("score.workflow.tasks.generate")
            preloading.import_plugin("generators", self.scenario["path"])

        paths = {s: self.cache.data_path(self.spec["scenario"], s) for s in self.spec["seeds"]}
        return {"seeds": self.runner.resumed(paths, self.scenario, task, preload)}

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

        def with_origin(record: Record) -> Record:
            return record | {"origin": self._origin(method, record.get("versions", {}))}

        choice = records.read(self.jobs / self.spec["needs"][0]) if self.spec["needs"] else {}
        method = self.plan["methods"][self.spec["methods"][choice.get("winner", 0)]]
        blocked, paths = {}, {}
        for seed in self.spec["seeds"]:
            data = self.data[seed]
            if data["status"] != "ok":
                blocked[seed] = _blocked(f"the generator failed: {data['note']}", data, method)
            elif choice and choice["status"] != "ok":
                blocked[seed] = _blocked(f"select failed: {choice['note']}", choice, method)
            elif data["content"] in choice.get("data", []):
                note = "select was given these very data by another seed"
                blocked[seed] = _blocked(note, choice, method)
            else:
                self._repair(seed)
                paths[seed] = self.cache.fit_path(self.spec["scenario"], method, data)
        made = self.runner.resumed(paths, method, task, preload, with_origin)
        made += [with_origin(record | {"seed": seed}) for seed, record in blocked.items()]
        return {"seeds": [fit | {"data": self.data[fit["seed"]].get("content")} for fit in made]}

    def select(self) -> Record:
        def task(_scratch: Path, _clock: Clock) -> Record:
            from score.workflow.tasks.evaluate import choose

            trials = [
                [pair for name in names for pair in with_data(name)]
                for names in self.spec["trials"]
            ]
            return choose(metric["plugins"][0], self.spec["higher_is_better"], trials)

        def with_data(name: str) -> list[tuple[Record, Record]]:
            data = self._data_of(self.plan["jobs"][name])
            return [(data[seed], fit) for seed, fit in records.by_seed(self.jobs / name).items()]

        metric, log = self.spec["metric"], (self.jobs / self.name).with_suffix(".log")
        return self.runner.once(task, metric, log)

    def evaluate(self) -> Record:
        from score.workflow import inherited

        def task(seed: int, _scratch: Path, _clock: Clock) -> Record:
            from score.workflow.tasks.evaluate import evaluate

            given = self.data.get(seed, {}), fits.get(seed, {}), stored.get(seed)
            return evaluate(metrics["plugins"], self.jobs, *given, self.plan["missing"])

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
        return {"seeds": list(self.runner.each(logs, metrics, task, preload))}

    def _data_of(self, job: Record) -> dict[int, Record]:
        """The records of the data sets that a job of one scenario works on, by seed."""
        made = (records.by_seed(self.jobs / source) for source in job.get("data", []))
        return {seed: record for batch in made for seed, record in batch.items()}

    def _repair(self, seed: int) -> None:
        """Generate a data set again if its file is damaged, as after a power cut."""

        def task(_scratch: Path, _clock: Clock) -> Record:
            from score.workflow.tasks.generate import generate

            return generate(self.scenario, seed, self.jobs, self.spec["scenario"])

        data = self.data[seed]
        if data["status"] == "ok" and not _is_whole(path := self.jobs / data["arrays"]):
            again = self.runner.once(task, self.scenario, path.with_suffix(".log"))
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
