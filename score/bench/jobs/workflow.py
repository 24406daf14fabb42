"""What the Snakefile needs of Python: the plan, each job's command and the verdict."""

import math
import os
import shlex
import sys
import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import filelock

from score.bench.jobs import store
from score.bench.jobs.store import Record
from score.core.errors import InputError, unknown
from score.plugins import catalogue

#: Set by ``score bench``, which plans, locks and reports for the Snakemake that it starts.
DRIVER = "SCORE_BENCH_PID"
#: The folder of a saved plan. Cluster jobs inherit it, and so never plan again.
FOLDER = "SCORE_BENCH_JOBS"
_CONFIG = ("study", "out", "retry_failed")
_UNLIMITED_MINUTES = 60


def lock(out: Path) -> filelock.BaseFileLock:
    """Claim a results folder. The system frees it when this process ends, however it ends."""
    jobs = out / "jobs"
    jobs.mkdir(parents=True, exist_ok=True)
    claim = filelock.FileLock(jobs / "lock", thread_local=False)
    try:
        claim.acquire(timeout=0)
    except filelock.Timeout:
        raise InputError(
            f"another run is already using {out} (it holds the lock); "
            "wait for it to end, or choose another folder"
        ) from None
    (jobs / ".gitignore").write_text("*\n")
    return claim


def save(plan: Record) -> None:
    from score.bench.jobs import provenance

    plan["provenance"] = provenance.software()
    store.write(Path(plan["out"]) / "jobs" / "plan.json", plan)


class Run:
    """A plan as the Snakefile sees it. ``remote`` is true within a cluster job."""

    def __init__(self, config: Mapping[str, Any], remote: bool) -> None:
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
        # Every fit is named, so that deleting its record reruns it.
        self.goal = [name for jobs in self.plan["jobs"].values() for name in jobs]
        if self.plan["has_failures"] and not self.driven:
            self.goal.append("remind")
        self.command = self._command()

    def _plan(self, config: Mapping[str, Any], remote: bool) -> Record:
        if self.driven or remote:
            return store.read(Path(os.environ[FOLDER]) / "plan.json")
        from score.bench import study
        from score.bench.jobs import plan

        for key in config:
            if key not in _CONFIG:
                raise InputError(f"--config: {unknown('key', key, _CONFIG)}")
        path = study.locate(str(config.get("study", "paper")))
        out = Path(str(config.get("out", Path("results") / path.stem)))
        retry = str(config.get("retry_failed", "")).lower() in ("true", "yes", "1")
        return plan.make(study.load(path), out, retry)

    def _command(self) -> str:
        settings = ["PYTHONHASHSEED=0"]
        root = catalogue.shipped("")
        if (root / "score").is_dir():
            # Jobs run the checkout that planned them, even if another copy is installed.
            settings.append(f'PYTHONPATH={shlex.quote(str(root))}"${{PYTHONPATH:+:$PYTHONPATH}}"')
        job = shlex.join([sys.executable, "-P", "-m", "score.bench.jobs.job", str(self.folder)])
        return f"cd {shlex.quote(self.plan['cwd'])} && {' '.join(settings)} {job}"

    def start(self) -> None:
        """Called when jobs are about to run, and so never in a dry run."""
        if not self.driven:
            try:
                self.claim = lock(Path(self.plan["out"]))
            except InputError as error:
                raise SystemExit(f"score: error: {error}") from None
            save(self.plan)

    def needs(self, rule: str) -> Callable[[Any], list[str]]:
        return lambda wildcards: self._job(rule, wildcards)["needs"]

    def minutes(self, wildcards: Any) -> int:
        """A cluster's time limit for a fit: past the study's own, which leaves a proper record."""
        timeout = self.plan["methods"][self._job("fit", wildcards)["method"]]["timeout"]
        return math.ceil(timeout / 60) + 6 if timeout else _UNLIMITED_MINUTES

    def finish(self) -> None:
        if not self.driven:
            from score.bench.jobs.summary import summarise

            os.chdir(self.plan["cwd"])
            text, ok = summarise(self.plan, "--config retry_failed=true")
            os.chdir(self.folder)
            print(text, file=sys.stderr)
            if not ok:
                raise SystemExit(1)

    def _job(self, rule: str, wildcards: Any) -> Record:
        return self.plan["jobs"][rule][f"{rule}/{wildcards.job}.json"]


def _end_with(driver: int) -> None:
    """After kill -9 of ``score bench``, no Snakemake may go on beside the next run."""
    while os.getppid() == driver:
        time.sleep(0.1)
    os._exit(1)
