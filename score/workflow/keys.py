"""The parts of a study as jobs see them. Each has a key, a hash of all that it depends on.

A key covers the plug-in, its options and inputs, the task that calls it, and what these import.
``files`` holds the digest of each of those files, so that a job can notice a later edit.
"""

from dataclasses import asdict
from pathlib import Path

from score.core.digests import digest, file_digest
from score.plugins import catalogue, foreign
from score.plugins.catalogue import Plugin
from score.plugins.fingerprint import Fingerprinter
from score.study.model import Method, Scenario
from score.workflow import records
from score.workflow.records import Record

_PACKAGE = Path(__file__).resolve().parents[1]


class Keys:
    """One plan's keys. A grid's many methods share their code, which is read once."""

    def __init__(self) -> None:
        self._code = Fingerprinter()

    def scenario(self, scenario: Scenario) -> Record:
        entry: Record = {"generator": scenario.name, "options": scenario.options}
        if (plugin := scenario.generator) is None:
            return entry
        entry |= _plugin(plugin) | {"prepared": scenario.prepared}
        return entry | self._keyed("generate", [plugin.path, *scenario.inputs], scenario.options)

    def method(self, method: Method) -> Record:
        plugin, needs = method.plugin, method.resources
        paths = [*([plugin.path] if plugin else []), *method.inputs]
        settings = [method.name, method.options, method.command, needs.threads, needs.gpus]
        python, versions = None, self._code(*paths).versions
        if isinstance(plugin, foreign.ForeignPlugin):
            python, versions = plugin.python, {}  # The fit itself says what it imported.
            settings += [plugin.environment, file_digest(foreign.WORKER)]
        return {
            **{key: getattr(method, key) for key in ("name", "options", "command", "timeout")},
            **asdict(needs),
            **_plugin(plugin),
            "column_options": plugin.column_options if plugin else ["categorical"],
            "python": python,
            "versions": versions,
            **self._keyed("fit", paths, settings),
        }

    def metrics(self, metrics: list[Plugin]) -> Record:
        entry = {
            "name": "metrics",
            "plugins": [
                _plugin(metric) | {"name": metric.name, "takes_true_pairs": metric.takes_true_pairs}
                for metric in metrics
            ],
        }
        return entry | self._keyed("evaluate", [m.path for m in metrics], [m.name for m in metrics])

    def recognition(self) -> str:
        """Hash only these files, so that editing storage code regenerates no data."""
        files = ("workflow/tasks/recognise.py", "results/sketch.py")
        return _contents([_PACKAGE / file for file in files])

    def aggregation(self) -> str:
        return _contents([_PACKAGE / "workflow" / "aggregate.py", *_PACKAGE.glob("results/*.py")])

    def rendering(self) -> str:
        """Redrawing is cheap, so whole folders are hashed, and imports are not followed."""
        files = [file for name in ("reports", "writing") for file in (_PACKAGE / name).rglob("*.*")]
        return _contents([*files, *catalogue.shipped("studies").glob("published*.csv")])

    def _keyed(self, task: str, paths: list[Path], settings: object) -> Record:
        own, caller = self._code(*paths), self._code(_PACKAGE / "workflow" / "tasks" / f"{task}.py")
        key = digest(records.VERSION, caller.digest, own.digest, settings)
        return {"key": key, "files": own.files | caller.files}


def _contents(files: list[Path]) -> str:
    return digest(sorted(file_digest(file) for file in files if "__pycache__" not in file.parts))


def _plugin(plugin: Plugin | None) -> Record:
    if plugin is None:
        return {"path": None, "shipped": False}
    return {"path": str(plugin.path), "shipped": catalogue.is_shipped(plugin)}
