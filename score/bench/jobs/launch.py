"""Run a study: plan it, hand it to Snakemake and show its progress."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from score.bench.jobs import plan as planning
from score.bench.jobs import workflow
from score.bench.jobs.store import Record
from score.bench.jobs.summary import shown, summarise
from score.bench.study import Study
from score.plugins import catalogue

_CHOOSE_CORES = ("--cores", "-c", "--jobs", "-j", "--profile", "--workflow-profile", "--executor")
_LINE_SECONDS = 15


def launch(study: Study, out: Path, retry_failed: bool, extra: Sequence[str]) -> int:
    """Returns the exit status. ``extra`` goes to Snakemake."""
    for plugin in {method.name: method.plugin for method in study.methods}.values():
        namesake = plugin and catalogue.shipped(plugin.kind) / plugin.path.name
        if plugin and namesake and namesake.exists() and not namesake.samefile(plugin.path):
            print(f"{shown(plugin.path)} replaces the shipped {plugin.name}.", file=sys.stderr)
    claim = workflow.lock(out)
    try:
        plan = planning.make(study, out, retry_failed)
        workflow.save(plan)
        jobs = Path(plan["out"]) / "jobs"
        log = jobs / "snakemake.log"
        status = _snakemake(plan, jobs, log, extra)
        if status:
            lines = log.read_text(errors="replace").splitlines()
            print(*lines[-30:], sep="\n", file=sys.stderr)
            print(
                f"score: error: Snakemake failed; see {shown(log)}. "
                "Finished jobs are kept, and the same command resumes.",
                file=sys.stderr,
            )
            return 1
        if not all((jobs / name).exists() for rule in plan["jobs"].values() for name in rule):
            print(f"Snakemake stopped early, as asked; see {shown(log)}.", file=sys.stderr)
            return 0
        text, ok = summarise(plan, "--retry-failed")
        print(text, file=sys.stderr)
        return 0 if ok else 1
    finally:
        claim.release()


def _snakemake(plan: Record, jobs: Path, log: Path, extra: Sequence[str]) -> int:
    command = [sys.executable, "-P", "-m", "snakemake"]
    command += ["--snakefile", str(catalogue.shipped("Snakefile")), "--directory", str(jobs)]
    command += ["--workflow-profile", str(catalogue.shipped("profiles") / "default")]
    if not any(argument.startswith(_CHOOSE_CORES) for argument in extra):
        command += ["--cores", "all"]
    settings = {workflow.DRIVER: str(os.getpid()), workflow.FOLDER: str(jobs)}
    if "PYTHONPATH" in os.environ:  # Snakemake changes directory
        folders = os.environ["PYTHONPATH"].split(os.pathsep)
        settings["PYTHONPATH"] = os.pathsep.join(str(Path(f).absolute()) for f in folders)
    progress = _Progress(plan["name"], [jobs / name for name in plan["jobs"]["fit"]])
    with log.open("w") as file:
        process = subprocess.Popen(
            [*command, *extra], env=os.environ | settings, stdin=subprocess.DEVNULL, stderr=file
        )
    try:
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            progress.update()
    except KeyboardInterrupt:
        # From a terminal Snakemake got the signal too. Let it cancel its cluster jobs.
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(15)
        print("\nInterrupted. The same command resumes.", file=sys.stderr)
        raise
    finally:
        process.kill()
        process.wait()
        progress.bar.close()
    return process.returncode


class _Progress:
    """Fits done: a bar on a terminal, and a line now and then in a log."""

    def __init__(self, name: str, fits: list[Path]) -> None:
        self.name, self.total = name, len(fits)
        self.waiting = [fit for fit in fits if not fit.exists()]
        self.began = self.told_at = time.monotonic()
        self.told = done = self.total - len(self.waiting)
        print(f"{name}: {self.total} fits, {len(self.waiting)} to run.", file=sys.stderr)
        self.bar = tqdm(
            desc=name, total=self.total, initial=done, unit="fit", smoothing=0, disable=None
        )

    def update(self) -> None:
        before = len(self.waiting)
        self.waiting = [fit for fit in self.waiting if not fit.exists()]
        self.bar.update(before - len(self.waiting))
        done, now = self.total - len(self.waiting), time.monotonic()
        due = now - self.told_at > _LINE_SECONDS or not self.waiting
        if self.bar.disable and done > self.told and due:
            self.told, self.told_at = done, now
            elapsed = tqdm.format_interval(now - self.began)
            print(f"{self.name}: {done}/{self.total} fits done after {elapsed}", file=sys.stderr)
