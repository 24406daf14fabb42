"""Load once, in a runner, what each of its jobs would load again."""

from __future__ import annotations

import gc
import pickle
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from score.plugins import forking
from score.workflow import processes
from score.workflow.store import Record

if TYPE_CHECKING:
    from score.workflow.job import Job

# Whenever these are imported, they come out the same.
_PLAIN = {"score", "numpy", "scipy", "pandas", "numba", *sys.stdlib_module_names}


class Warmth:
    """First the plug-in's imports. Then whatever of ours the last job went on to load."""

    def __init__(self) -> None:
        self._last: Job | None = None
        self._server: int | None = None

    def prepare(self, job: Job) -> bool:
        """False if this process is no longer safe to fork."""
        last, self._last, job.lesson = self._last, job, ""
        if self._server and not processes.is_alive(self._server):
            return False
        if job.threads > 1 or sys.platform != "linux" or (last and not last.lesson):
            return True
        job.limit_threads(1)
        if last and (text := last.lesson):
            safe = forking.is_safe(lambda: _learn(bytes.fromhex(text)))
        else:
            safe = forking.is_safe(lambda: self._import(job)) or self._server is not None
        gc.freeze()  # or each fork's first collection copies all of it
        return safe

    def _import(self, job: Job) -> None:
        plan = job.plan
        method = plan["methods"][job.spec["method"]] if job.rule == "fit" else {}
        import_module(f"score.workflow.tasks.{method.get('task', job.rule)}")
        if job.rule == "generate":
            _rehearse("generators", plan["scenarios"][job.spec["scenario"]])
        elif job.rule == "evaluate":
            for metric in plan["metrics"]:
                _rehearse("metrics", metric | {"files": plan["metric_files"]})
        elif method["python"]:
            from score.plugins import foreign

            self._server = foreign.serve(method["python"], method["path"], [*method["files"]])
            processes.SERVERS.update([self._server] if self._server else [])
        elif method["path"]:
            _rehearse("baselines", method)


def _rehearse(kind: str, entry: Record) -> None:
    forking.rehearse(kind, Path(entry["path"]), entry["files"])


def loaded() -> set[tuple[Any, ...]]:
    """This process's plain modules, as (name,), and compiled code, as (module, name, types)."""
    found: set[tuple[Any, ...]] = set()
    dispatcher = getattr(sys.modules.get("numba.core.dispatcher"), "Dispatcher", ())
    for name, module in list(sys.modules.items()):
        if name.partition(".")[0] in _PLAIN:
            found.add((name,))
        if name.startswith("score."):
            for key, value in vars(module).items():
                if isinstance(value, dispatcher):
                    found.update((name, key, types) for types in value.signatures)
    return found


def lesson(before: set[tuple[Any, ...]]) -> str:
    """What has been loaded since, as text for a record."""
    with suppress(Exception):  # it only saves time
        if new := loaded() - before:
            return pickle.dumps(sorted(new, key=lambda item: (len(item), item[:2]))).hex()
    return ""


def _learn(pickled: bytes) -> None:
    for name, *compiled in pickle.loads(pickled):
        with suppress(Exception):
            module = import_module(name)
            if compiled:
                getattr(module, compiled[0]).compile(compiled[1])
