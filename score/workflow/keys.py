"""The parts of a study as jobs see them, each with a key: a hash of all that it depends on.

A key covers the plug-in, its inputs, the task that calls it, and all that these import.
"""

import re
from dataclasses import asdict
from pathlib import Path

from score.plugins import catalogue, foreign
from score.plugins.catalogue import Plugin
from score.study.model import Method, Scenario
from score.workflow import store
from score.plugins.fingerprint import Fingerprinter, digest, file_digest
from score.workflow.store import Record

_JOBS = Path(__file__).resolve().parent
_BENCH = _JOBS.parent


class Keys:
    """One plan's keys. A grid's many methods share their code, which is read once."""

    def __init__(self) -> None:
        self._code = Fingerprinter()
        # These reach every task, so their imports are not followed.
        runners = (
            "workflow/job.py",
            "workflow/supervisor.py",
            "workflow/warming.py",
            "plugins/forking.py",
        )
        self._runner = digest(store.VERSION, *map(_own, runners))

    def scenario(self, scenario: Scenario) -> Record:
        name, options = scenario.name, scenario.options
        folder = f"{slug(name, options)}-{digest(name, options)}"
        entry: Record = {"generator": name, "options": options, "folder": folder}
        if scenario.generator is None:
            return entry
        path = scenario.generator.path
        entry |= {"path": str(path), "prepared": scenario.prepared}
        return entry | self._keyed("generate", [path, *scenario.inputs])

    def method(self, method: Method) -> Record:
        task = "fit_command" if method.command else "fit_foreign" if method.python else "fit"
        paths = [*([method.plugin.path] if method.plugin else []), *method.inputs]
        needs = method.resources
        what: list[object] = [
            method.name,
            method.options,
            method.command,
            needs.threads,
            needs.gpus,
        ]
        if method.selection:
            what.append(method.selection.grid)
        python, versions = None, self._code(*paths).versions
        if isinstance(method.plugin, foreign.ForeignPlugin):
            python, versions = method.plugin.python, {}  # the fit itself says what it imported
            what += [method.plugin.environment, file_digest(foreign.WORKER)]
        entry = {
            **{key: getattr(method, key) for key in ("label", "name", "options", "command")},
            **asdict(needs),
            "timeout": method.timeout,
            "task": task,
            "path": str(method.plugin.path) if method.plugin else None,
            "python": python,
            "versions": versions,
            **self._keyed(task, paths, what),
        }
        return entry | {"stem": f"{slug(method.name)}-{entry['key']}"}

    def metrics(self, metrics: list[Plugin]) -> Record:
        return self._keyed("evaluate", [m.path for m in metrics], [m.name for m in metrics])

    def recognition(self) -> str:
        """Not their imports: a change to how results are stored must draw nothing again."""
        return digest(_own("workflow/tasks/recognise.py"), _own("results/sketch.py"))

    def aggregation(self) -> str:
        return self._code(_JOBS / "aggregate.py").digest

    def rendering(self) -> str:
        published = sorted(catalogue.shipped("studies").glob("published*.csv"))
        folders = [_BENCH / "reports", _BENCH / "writing"]  # for their templates
        return self._code(*folders, *sorted(folders[0].rglob("*.py")), *published).digest

    def _keyed(self, task: str, paths: list[Path], what: object = None) -> Record:
        own, runner = self._code(*paths), self._code(_JOBS / "tasks" / f"{task}.py")
        key = digest(self._runner, runner.digest, own.digest, what)
        return {"key": key, "files": own.files | runner.files}


def metric(plugin: Plugin) -> Record:
    """Its entry in study.json. ``code`` tells one version of a metric from another."""
    return {
        "name": plugin.name,
        "label": str(getattr(plugin.module, "LABEL", plugin.name)),
        "higher_is_better": getattr(plugin.module, "HIGHER_IS_BETTER", None),
        "code": file_digest(plugin.path),
    }


def slug(name: str, options: Record | None = None) -> str:
    """Readable, and safe in a path, a shell and a Snakemake pattern. It need not be unique."""
    words = (v if isinstance(v, str) else f"{k}{v}" for k, v in sorted((options or {}).items()))
    return re.sub(r"[^A-Za-z0-9]+", "_", "_".join([name, *words]))[:60]


def _own(file: str) -> str:
    return file_digest(_BENCH / file)
