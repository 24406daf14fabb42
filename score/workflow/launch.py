"""Run a study: plan it, hand it to Snakemake and show its progress."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tqdm import tqdm

from score.core import memory
from score.plugins import catalogue
from score.study.model import Study
from score.workflow import inherited, keeping, store, summary, workflow
from score.workflow import plan as planning
from score.workflow.locking import lock
from score.workflow.outcomes import is_full
from score.workflow.progress import Progress
from score.workflow.store import Record

_ELSEWHERE = ("--profile", "--workflow-profile", "--executor")
_CHOOSE_CORES = ("--cores", "-c", "--jobs", "-j", *_ELSEWHERE)
_DRY_RUN = {"--dry-run", "--dryrun", "-n"}
_LINE_SECONDS = 15


class Unfinished(RuntimeError):
    """The run ended before its results were whole. Running it again resumes it."""


def launch(
    study: Study,
    out: Path,
    retry_failed: bool = False,
    extra: Sequence[str] = (),
    *,
    settings: Sequence[str] = (),
    force: bool = False,
    flags: tuple[str, str] = ("--retry-failed", "--force"),
) -> int:
    """Returns 1 if a fit failed, and else 0.

    Our ``settings`` and the user's ``extra`` go to Snakemake. ``flags`` is how messages spell
    ``retry_failed`` and ``force``.
    """
    keeping.check(study, out, force, flags[1])
    for note in study.notes:
        print(note, file=sys.stderr)
    if extra and set(extra) <= _DRY_RUN:
        print(summary.dry_run(planning.make(study, out, retry_failed)))
        return 0
    claim = lock(out)
    try:
        plan = planning.make(study, out, retry_failed)
        workflow.fetch(plan)
        workflow.save(plan)
        progress = Progress(plan)
        print(summary.outline(progress), file=sys.stderr)
        log = progress.folder / "snakemake.log"
        if (extra or not _is_done(plan)) and _snakemake(progress, log, [*settings, *extra]):
            inherited.refuse_other_data(plan)
            print(*log.read_text(errors="replace").splitlines()[-30:], sep="\n", file=sys.stderr)
            full = [str(f) for f in (out, Path(tempfile.gettempdir())) if is_full(f)]
            what = f"there is no room on the disk of {full[0]}" if full else "Snakemake failed"
            raise Unfinished(
                f"{what}; see {summary.shown(log)}. "
                "Finished jobs are kept, and the same command resumes."
            )
        if not _is_done(plan):
            print(f"Snakemake stopped early, as asked; see {summary.shown(log)}.", file=sys.stderr)
            return 0
        text, ok = summary.summarise(plan, flags[0])
        print(text, file=sys.stderr)
        return 0 if ok else 1
    finally:
        claim.release()


def _is_done(plan: Record) -> bool:
    jobs = Path(plan["out"]) / "jobs"
    return all((jobs / name).exists() for rule in plan["jobs"].values() for name in rule)


def _limits(plan: Record) -> list[str]:
    """What this machine has, where methods ask for it. Its GPUs go to one fit at a time."""
    limits = []
    if any(method["memory_mb"] for method in plan["methods"]):
        limits.append(f"mem_mb={int(memory.capacity() / 1e6)}")
    if gpus := max((method["gpus"] for method in plan["methods"]), default=0):
        limits.append(f"gpu={gpus}")
    return ["--resources", *limits] if limits else []


def _snakemake(progress: Progress, log: Path, extra: Sequence[str]) -> int:
    plan, jobs = progress.plan, progress.folder
    command = [sys.executable, "-P", "-m", "snakemake"]
    if not any(argument.startswith(_ELSEWHERE) for argument in extra):
        command += _limits(plan)
    if set(extra) & _DRY_RUN:
        command += ["--quiet", "rules"]
    command += ["--snakefile", str(catalogue.shipped("Snakefile")), "--directory", str(jobs)]
    command += ["--workflow-profile", str(catalogue.shipped("profiles") / "default")]
    if not any(argument.startswith(_CHOOSE_CORES) for argument in extra):
        command += ["--cores", "all"]
    settings = {workflow.DRIVER: str(os.getpid()), workflow.FOLDER: str(jobs)}
    if "PYTHONPATH" in os.environ:  # Snakemake changes directory
        folders = os.environ["PYTHONPATH"].split(os.pathsep)
        settings["PYTHONPATH"] = os.pathsep.join(str(Path(f).absolute()) for f in folders)
    with log.open("w") as file:
        process = subprocess.Popen(
            [*command, *extra], env=os.environ | settings, stdin=subprocess.DEVNULL, stderr=file
        )
    display = _Display(progress)
    try:
        while process.poll() is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(1 + len(progress.waiting) / 2000)
            display.update()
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
        display.bar.close()
    return process.returncode


class _Display:
    """Fits done and time left: a bar on a terminal, and a line now and then in a log."""

    def __init__(self, progress: Progress) -> None:
        self.progress, self.name = progress, progress.plan["about"]["name"]
        self.began = time.monotonic()
        self.told_at = self.began - _LINE_SECONDS  # the first estimate is told at once
        self.told = progress.total - len(progress.waiting)
        self.bar = tqdm(
            desc=self.name,
            total=progress.total,
            initial=self.told,
            bar_format="{l_bar}{bar}| {n_fmt}/{total_fmt} fits [{elapsed}{postfix}]",
            disable=None,
        )
        self.step = ""

    def _relay(self) -> None:
        """Drawing a large study takes a while, and its job's log says how far it is."""
        (name,) = self.progress.plan["jobs"]["render"]
        with suppress(OSError):
            lines = store.log_of(self.progress.folder / name).read_text(errors="replace")
            if (step := "".join(lines.splitlines()[-1:])) and step != self.step:
                self.step = step
                self.bar.write(f"{self.name}: {step}", file=sys.stderr)

    def update(self) -> None:
        progress = self.progress
        progress.update()
        self._relay()
        done, now = progress.total - len(progress.waiting), time.monotonic()
        left = progress.time_left() if progress.waiting else ""
        self.bar.update(done - self.bar.n)
        self.bar.set_postfix_str(left)
        due = now - self.told_at > _LINE_SECONDS or not progress.waiting
        if self.bar.disable and done > self.told and due:
            self.told, self.told_at = done, now
            line = (
                f"{done}/{progress.total} fits done after {tqdm.format_interval(now - self.began)}"
            )
            print(f"{self.name}: {', '.join(filter(None, [line, left]))}", file=sys.stderr)
