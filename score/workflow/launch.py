"""Run a study: plan it, hand it to Snakemake and show its progress."""

import errno
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import IO

from tqdm import tqdm

from score.core import memory
from score.core.errors import InputError
from score.plugins import catalogue
from score.study.model import Study
from score.workflow import messages, preparing, records
from score.workflow import plan as planning
from score.workflow.outcomes import disk_full, is_full, is_out_of_room
from score.workflow.progress import Progress
from score.workflow.records import Record

_ELSEWHERE = ("--profile", "--workflow-profile", "--executor")
_CHOOSE_CORES = ("--cores", "-c", "--jobs", "-j", *_ELSEWHERE)
_DRY_RUN = {"--dry-run", "--dryrun", "-n"}
#: With one of these, Snakemake describes the jobs and runs none.
_QUERIES = _DRY_RUN | {"--dag", "--rulegraph", "--filegraph", "--summary", "--list-rules", "--lint"}
_REFUSAL = re.compile(r"^score: error: (.*?)\n\n", re.MULTILINE | re.DOTALL)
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
    preparing.check(study, out, force, flags[1])
    for note in study.notes:
        print(note, file=sys.stderr)
    plan = planning.make(study, out, retry_failed=retry_failed, force=force, refit=_refits(extra))
    if extra and set(extra) <= _DRY_RUN:
        print(messages.dry_run(plan))
        return 0
    if set(extra) & _QUERIES:
        with tempfile.TemporaryDirectory(prefix="score-") as folder:
            records.write(path := Path(folder, records.PLAN), plan)
            return _start(plan, path, [*settings, *extra]).wait()
    try:
        claim = preparing.begin(plan)
    except OSError as error:
        raise (Unfinished(disk_full(out)) if is_out_of_room(error) else error) from None
    try:
        progress = Progress(plan)
        print(messages.outline(progress), file=sys.stderr)
        _run(progress, [*settings, *extra])
        if not messages.is_stored(plan):
            print("Snakemake stopped early, as asked.", file=sys.stderr)
            return 0
        text, is_ok = messages.summary(plan, flags[0])
        print(text, file=sys.stderr)
        return 0 if is_ok else 1
    finally:
        claim.release()


def _refits(extra: Sequence[str]) -> bool:
    """Whether the user's arguments force the rule ``fit``."""
    words = [word for argument in extra for word in argument.split("=", 1)]
    starts = [i + 1 for i, word in enumerate(words) if word in ("--forcerun", "-R")]
    forced = [takewhile(lambda word: not word.startswith("-"), words[i:]) for i in starts]
    return bool({"--forceall", "-F"} & set(words)) or any("fit" in rules for rules in forced)


def _limits(plan: Record) -> list[str]:
    """What this machine has, where methods ask for it. Its GPUs go to one fit at a time."""
    limits = []
    if any(method["memory_mb"] for method in plan["methods"].values()):
        limits.append(f"mem_mb={int(memory.capacity() / 1e6)}")
    if gpus := max((method["gpus"] for method in plan["methods"].values()), default=0):
        limits.append(f"gpu={gpus}")
    return ["--resources", *limits] if limits else []


def _start(
    plan: Record, path: Path, extra: Sequence[str], stderr: int | None = None
) -> subprocess.Popen[bytes]:
    """Start Snakemake on the plan that is saved at ``path``."""
    command = [sys.executable, "-P", "-m", "snakemake"]
    if not any(argument.startswith(_ELSEWHERE) for argument in extra):
        command += _limits(plan)
    command += ["--snakefile", str(catalogue.shipped("Snakefile"))]
    if not any(argument.startswith(_CHOOSE_CORES) for argument in extra):
        command += ["--cores", "all"]
    if not os.access(".", os.W_OK):  # Snakemake keeps a folder of its own where it runs.
        command += ["--directory", str(path.parent)]
    command += ["--workflow-profile", str(catalogue.shipped("profiles") / "default")]
    environment = os.environ | {records.PLAN_VARIABLE: str(path)}
    return subprocess.Popen(
        [*command, *extra], env=environment, stdin=subprocess.DEVNULL, stderr=stderr
    )


def _run(progress: Progress, extra: Sequence[str]) -> None:
    """Run Snakemake with its output in a log, and turn a failure into a message."""
    plan, out = progress.plan, Path(progress.plan["out_as_given"])
    log = out / "jobs" / "snakemake.log"
    process = _start(plan, progress.cache.folder / records.PLAN, extra, subprocess.PIPE)
    assert process.stderr
    lines: list[bytes] = []
    reader = threading.Thread(target=_keep, args=(process.stderr, log, lines), daemon=True)
    reader.start()
    if not _watch(process, progress):
        return
    reader.join(5)
    said = b"".join(lines).decode(errors="replace")
    if (
        is_full(out)
        or "score: error: the disk is full" in said
        or os.strerror(errno.ENOSPC) in said
    ):
        raise Unfinished(disk_full(out))
    if refusal := _REFUSAL.search(said):
        raise InputError(refusal[1])
    print(*said.splitlines()[-30:], sep="\n", file=sys.stderr)
    raise Unfinished(
        f"Snakemake failed; see {log}. Finished fits are kept, and the same command resumes."
    )


def _keep(source: IO[bytes], log: Path, lines: list[bytes]) -> None:
    """Copy to the log and to ``lines``, which can still be read if the disk is full."""
    with source:
        with suppress(OSError), log.open("wb", buffering=0) as file:
            for line in source:
                lines.append(line)
                file.write(line)
        lines.extend(source)


def _watch(process: subprocess.Popen[bytes], progress: Progress) -> int:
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
        self.progress, self.name = progress, progress.plan["metadata"]["name"]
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
        with suppress(OSError):
            log = self.progress.cache.folder / "figures.log"
            is_new = log.stat().st_mtime > self.progress.plan["time"]
            lines = log.read_text(errors="replace").splitlines() if is_new else []
            if (step := "".join(lines[-1:])) and step != self.step:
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
