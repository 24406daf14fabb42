"""What the Snakefile needs of Python: the plan, each job's command and the verdict."""

import math
import os
import shlex
import shutil
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any

from score.core.errors import InputError, unknown
from score.plugins import catalogue
from score.workflow import queues, store
from score.workflow.locking import lock
from score.workflow.outcomes import LAST_STATUS
from score.workflow.store import Record

#: Set by ``score bench``, which plans, locks and reports for the Snakemake that it starts.
DRIVER = "SCORE_BENCH_PID"
#: The folder of a saved plan. Cluster jobs inherit it, and so never plan again.
FOLDER = "SCORE_BENCH_JOBS"
_CONFIG = ("study", "out", "retry_failed", "force")
_MEMORY_MB = 4000  # as the SLURM profile gives other fits
_UNLIMITED_MINUTES = 60


def fetch(plan: Record) -> None:
    """Let generators download their files, once, if any of their data sets is to be drawn."""
    jobs = Path(plan["out"]) / "jobs"
    due = (job for name, job in plan["jobs"]["generate"].items() if not (jobs / name).exists())
    for scenario in (plan["scenarios"][s] for s in sorted({job["scenario"] for job in due})):
        if not scenario["prepared"]:
            catalogue.load("generators", Path(scenario["path"])).prepare(scenario["options"])


def save(plan: Record) -> None:
    """Put the plan where the jobs find it. Only the holder of the folder's lock may."""
    from score.workflow import provenance

    jobs = Path(plan["out"]) / "jobs"
    for name, record in plan.pop("stored").items():
        if not store.read(jobs / name):
            store.write(jobs / name, record)
    plan["provenance"] = provenance.software()
    store.write(jobs / "plan.json", plan)


def local_cores(workflow: Any) -> int | None:
    """Snakemake's cores. None if it must see each job: to submit it, or to force it."""
    limits, dag = workflow.resource_settings, workflow.dag_settings
    forced = dag and (dag.forceall or dag.forcerun or dag.forcetargets)
    return None if workflow.remote_exec or limits.nodes or forced else limits.cores


class Run:
    """A plan as the Snakefile sees it. ``remote`` is true within a cluster job.

    With ``cores``, Snakemake's jobs are the workers of queues. Without, they are the plan's own.
    """

    def __init__(self, config: Mapping[str, Any], remote: bool, cores: int | None = None) -> None:
        self.driven = DRIVER in os.environ
        if self.driven and not remote:
            threading.Thread(target=_end_with, args=(int(os.environ[DRIVER]),), daemon=True).start()
        try:
            self.plan = self._plan(config, remote)
        except (InputError, OSError) as error:
            raise SystemExit(f"score: error: {error}") from None
        self.folder = Path(self.plan["out"]) / "jobs"
        os.environ[FOLDER] = str(self.folder)
        # Rules name their files from here. Unlike `workdir:`, this also holds under --directory.
        self.folder.mkdir(parents=True, exist_ok=True)
        os.chdir(self.folder)
        self.due = queues.due(self.plan) if cores else set()
        self.workers = queues.workers(self.plan, self.due, cores) if cores else {}
        # Every fit is named, so that deleting its record reruns it.
        self.goal = [*self.workers] or [n for jobs in self.plan["jobs"].values() for n in jobs]
        if cores and not self.driven:
            fits = self.plan["jobs"]["fit"]
            left = len(self.due & fits.keys())
            print(
                f"{self.plan['about']['name']}: {len(fits)} fits, {left} to run.", file=sys.stderr
            )
        if self.plan["has_failures"] and not self.driven:
            self.goal.append("remind")
        self.command = self._command(remote)
        # The fits that ask a cluster for more than others do, or that wait for others.
        stems = [m["stem"] for m in self.plan["methods"] if _runs_alone(m)]
        self.alone = rf".*/(?:{'|'.join(stems) or '-'})\.[^/]*"

    def _plan(self, config: Mapping[str, Any], remote: bool) -> Record:
        if self.driven or remote:
            return store.read(Path(os.environ[FOLDER]) / "plan.json")
        from score import study
        from score.workflow import keeping, plan

        for key in config:
            if key not in _CONFIG:
                raise InputError(f"--config: {unknown('key', key, _CONFIG)}")
        path = study.locate(str(config.get("study", "paper")))
        out = Path(str(config.get("out", Path("results") / path.stem)))
        retry, force = (str(config.get(key)).lower() in ("true", "yes", "1") for key in _CONFIG[2:])
        loaded = study.load(path)
        for note in loaded.notes:
            print(note, file=sys.stderr)
        keeping.check(loaded, out, force, "--config force=true")
        return plan.make(loaded, out, retry)

    def _command(self, remote: bool) -> str:
        # On a cluster, Snakemake's count of threads is the profile's one core, and no limit.
        settings = ["PYTHONHASHSEED=0", *(["OMP_NUM_THREADS="] if remote else [])]
        root = catalogue.shipped("")
        if (root / "score").is_dir():
            # Jobs run the checkout that planned them, even if another copy is installed.
            settings.append(f'PYTHONPATH={shlex.quote(str(root))}"${{PYTHONPATH:+:$PYTHONPATH}}"')
        job = shlex.join([sys.executable, "-P", "-m", "score.workflow.worker", str(self.folder)])
        start = f"export {LAST_STATUS}=$?; cd {shlex.quote(self.plan['cwd'])}"
        return f"{start} && {' '.join(settings)} {job}"

    def start(self) -> None:
        """Called when jobs are about to run, and so never in a dry run."""
        if not self.driven:
            try:
                self.claim = lock(Path(self.plan["out"]))
                with chdir(self.plan["cwd"]):
                    fetch(self.plan)
                save(self.plan)
            except (InputError, OSError) as error:
                raise SystemExit(f"score: error: {error}") from None
        for rule in queues.RULES:
            shutil.rmtree(self.folder / rule / queues.FOLDER, ignore_errors=True)
        for name in self.due:  # a record that rests on a deleted one goes too
            (self.folder / name).unlink(missing_ok=True)

    def needs(self, rule: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: self._job(rule, wildcards)["needs"]

    def minutes(self, wildcards: Any) -> int:
        """A cluster's time limit for a fit: past the study's own, which leaves a proper record."""
        timeout = self._method(wildcards)["timeout"]
        return math.ceil(timeout / 60) + 6 if timeout else _UNLIMITED_MINUTES

    def threads(self, wildcards: Any) -> int:
        return self._method(wildcards)["threads"]

    def megabytes(self, wildcards: Any) -> int:
        return self._method(wildcards)["memory_mb"] or _MEMORY_MB

    def gpus(self, wildcards: Any) -> int:
        return self._method(wildcards)["gpus"]

    def finish(self) -> None:
        if not self.driven:
            from score.workflow.summary import summarise

            with chdir(self.plan["cwd"]):
                text, ok = summarise(self.plan, "--config retry_failed=true")
            print(text, file=sys.stderr)
            if not ok:
                raise SystemExit(1)

    def _method(self, wildcards: Any) -> Record:
        return self.plan["methods"][self._job("fit", wildcards)["method"]]

    def _job(self, rule: str, wildcards: Any) -> Record:
        name = f"{rule}/{wildcards.job}.json"
        return self.workers.get(name) or self.plan["jobs"][rule][name]


def _runs_alone(method: Record) -> bool:
    return method["threads"] > 1 or any(method.get(k) for k in ("memory_mb", "gpus", "candidates"))


def _end_with(driver: int) -> None:
    """After kill -9 of ``score bench``, no Snakemake may go on beside the next run."""
    while os.getppid() == driver:
        time.sleep(0.1)
    os._exit(1)
