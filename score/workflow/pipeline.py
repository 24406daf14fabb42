"""A study as the Snakefile sees it: the inputs, parameters and resources of each job."""

import gc
import math
import os
import shlex
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from score.core.digests import digest
from score.core.errors import InputError, unknown
from score.plugins import catalogue
from score.workflow import records
from score.workflow.outcomes import disk_full, is_full, is_out_of_room
from score.workflow.records import Record

_CONFIG = ("study", "out", "retry_failed", "force")
_MEMORY_MB = 4000
_UNLIMITED_MINUTES = 60
#: The path of each rule's output under ``jobs/``, without its ending.
_PATTERNS = {
    "generate": "{scenario}/data/{batch}",
    "fit": "{scenario}/{method}/{batch}",
    "select": "{scenario}/{method}/{key}",
    "evaluate": "{scenario}/{key}",
}


class Pipeline:
    """``config`` and ``workflow`` are Snakemake's. ``out`` is the results folder, as rules name it.

    Planning writes nothing. The folder is locked only when Snakemake asks about a job that it may
    really run, so a dry run, or a user's unrelated target, leaves it alone.
    """

    def __init__(self, config: Mapping[str, Any], workflow: Any) -> None:
        self._workflow = workflow
        self._claim: object = None  # The lock on the folder, held until Snakemake ends.
        self.is_main = len(workflow.included_stack) == 1
        self.is_included = not self.is_main and len(workflow.modifier_stack) == 1
        # `score bench` plans, locks and reports for the Snakemake that it starts.
        self._is_driven = records.PLAN_VARIABLE in os.environ
        if self._is_driven and workflow.is_main_process:
            threading.Thread(target=_end_with, args=(os.getppid(),), daemon=True).start()
        gc.set_threshold(200_000)  # Most of planning is imports and syntax trees, which all last.
        with _plain_errors(Path.cwd()):
            self.plan = self._plan(config)
            self.out = _without_braces(self.plan)
        self.jobs = f"{self.out}/jobs"
        self.command = _Command(self.out)

    def goal(self, _: Any) -> list[str]:
        """Every fit is named, since a fresh clone has the results but none of the jobs."""
        self._begin()
        wanted = ("fit", "aggregate", "tables", "figures", "report")
        names = [name for name, job in self.plan["jobs"].items() if job["rule"] in wanted]
        reminds = self.plan["has_failures"] and self.is_main and not self._is_driven
        return [f"{self.jobs}/{name}" for name in names + ["failures"] * reminds]

    def output(self, rule: str) -> str:
        """The path under ``jobs/`` of the one job of a rule that covers the whole study."""
        (name,) = records.jobs_of(self.plan, rule)
        return f"{self.jobs}/{name}"

    def key(self, rule: str) -> str:
        return Path(self.output(rule)).name.partition(".")[0]

    def needs(self, rule: str, key: str = "needs") -> Callable[[Any], list[str]]:
        return lambda wildcards: [f"{self.jobs}/{n}" for n in self._job(rule, wildcards)[key]]

    def data(self, rule: str) -> Callable[[Any], list[str]]:
        return self.needs(rule, "data")

    def seeds(self, rule: str) -> Callable[[Any], list[int]]:
        return lambda wildcards: self._job(rule, wildcards)["seeds"]

    def drawn(self, wildcards: Any) -> str:
        self._begin()
        return self.output(wildcards.kind)

    def code(self, wildcards: Any) -> str:
        return self._method(wildcards)["key"]

    def threads(self, wildcards: Any) -> int:
        return self._method(wildcards)["threads"]

    def gpus(self, wildcards: Any) -> int:
        return self._method(wildcards)["gpus"]

    def megabytes(self, wildcards: Any) -> int:
        """On one machine, only a method that states its memory is held back for it."""
        usual = _MEMORY_MB if self._workflow.non_local_exec else 0
        return self._method(wildcards)["memory_mb"] or usual

    def minutes(self, wildcards: Any) -> int:
        """A cluster's time limit. It lies past the study's own, which leaves a proper row."""
        timeout, fits = (
            self._method(wildcards)["timeout"],
            len(self._job("fit", wildcards)["seeds"]),
        )
        return math.ceil(fits * timeout / 60) + 6 if timeout else fits * _UNLIMITED_MINUTES

    def finish(self) -> None:
        """Say how the run went. Snakemake exits with 1 if a fit has failed."""
        from score.workflow import messages

        if self._claim and messages.is_stored(self.plan):
            text, is_ok = messages.summary(self.plan, "--config retry_failed=true")
            print(text, file=sys.stderr)
            if not is_ok:
                raise SystemExit(1)

    def explain(self) -> None:
        if self._claim and is_full(out := Path(self.plan["out_as_given"])):
            raise SystemExit(f"score: error: {disk_full(out)}")

    def _plan(self, config: Mapping[str, Any]) -> Record:
        if self._is_driven:
            return records.read(Path(os.environ[records.PLAN_VARIABLE]))
        name = str(config.get("study", "paper"))
        from score import study

        out = Path(str(config.get("out") or Path("results") / study.locate(name).stem))
        # Snakemake reads the Snakefile again inside a cluster's job, which must not plan anew.
        if not self._workflow.is_main_process and (saved := records.read_plan(out)):
            return saved
        from score.workflow import plan, preparing

        for key in config if self.is_main else ():
            if key not in _CONFIG:
                raise InputError(f"--config: {unknown('key', key, _CONFIG)}")
        retry, force = (str(config.get(key)).lower() in ("true", "yes", "1") for key in _CONFIG[2:])
        loaded = study.load(study.locate(name))
        for note in loaded.notes:
            print(note, file=sys.stderr)
        preparing.check(loaded, out, force, "--config force=true")
        settings = self._workflow.dag_settings
        refit = bool(settings and (settings.forceall or "fit" in settings.forcerun))
        return plan.make(loaded, out, retry_failed=retry, force=force, refit=refit)

    def _begin(self) -> None:
        workflow = self._workflow
        if self._claim or self._is_driven or not workflow.is_main_process:
            return
        if workflow.execution_settings and not workflow.dryrun:
            from score.workflow import messages, preparing
            from score.workflow.progress import Progress

            with _plain_errors(Path(self.plan["out_as_given"])):
                self._claim = preparing.begin(self.plan)
            print(messages.outline(Progress(self.plan)), file=sys.stderr)

    def _job(self, rule: str, wildcards: Any) -> Record:
        self._begin()
        if rule not in _PATTERNS:
            return next(iter(records.jobs_of(self.plan, rule).values()))
        return self.plan["jobs"][
            _PATTERNS[rule].format_map(dict(wildcards.items())) + records.ENDINGS[rule]
        ]

    def _method(self, wildcards: Any) -> Record:
        return self.plan["methods"][self._job("fit", wildcards)["methods"][0]]


class _Command:
    """The start of each job's command line.

    It is no string, so Snakemake does not record it, and moving the environment reruns nothing.
    """

    def __init__(self, out: str) -> None:
        self._out = out

    def __str__(self) -> str:
        settings, root = ["PYTHONHASHSEED=0"], catalogue.shipped("")
        if (root / "score").is_dir():
            # Jobs run the checkout that planned them, even if another copy is installed.
            settings.append(f'PYTHONPATH={shlex.quote(str(root))}"${{PYTHONPATH:+:$PYTHONPATH}}"')
        python = shlex.join([sys.executable, "-P", "-m", "score.workflow.job"])
        return " ".join([*settings, python, "$PPID", shlex.quote(self._out)])


@contextmanager
def _plain_errors(out: Path) -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        reason = disk_full(out) if is_out_of_room(error) else error
        raise SystemExit(f"score: error: {reason}") from None


def _without_braces(plan: Record) -> str:
    """Snakemake reads braces in a path as wildcards, so such a folder goes by a link to it."""
    given = plan["out_as_given"] if Path.cwd() == Path(plan["cwd"]) else plan["out"]
    if not {"{", "}"} & set(given):
        return given
    link = Path(".snakemake", f"out-{digest(plan['out'])}")
    link.parent.mkdir(exist_ok=True)
    with suppress(FileExistsError):
        link.symlink_to(plan["out"])
    return str(link)


def _end_with(driver: int) -> None:
    """After kill -9 of ``score bench``, no Snakemake may go on beside the next run."""
    while os.getppid() == driver:
        time.sleep(0.1)
    os._exit(1)
