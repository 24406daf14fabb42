"""The far side of ``foreign``: a script for another interpreter, of Python 3.8 or later.

    python worker.py FOLDER [PIPE]

It reads ``request.json`` in the folder, and writes ``reply.json`` there. It and the modules that it
imports need only NumPy. A fit writes to the pipe as it starts.
"""

from __future__ import annotations
import __future__

import json
import os
import platform
import random
import sys
import traceback
from importlib import metadata
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from score.plugins.plugin import Plugin


def describe_plugin(plugin: Plugin) -> dict[str, Any]:
    from score.plugins.plugin import REQUIRED

    def listed(defaults: dict[str, Any]) -> dict[str, list[Any]]:
        return {key: [] if value is REQUIRED else [value] for key, value in defaults.items()}

    return {
        "description": plugin.description,
        "constants": {
            "CITATION": plugin.citation,
            "DISPLAY": plugin.display,
            "COLUMN_OPTIONS": plugin.column_options,
            "SEEDS_PER_JOB": plugin.seeds_per_job,
        },
        "is_open_ended": plugin.is_open_ended,
        "parameters": listed(plugin.parameters()),
        "options": listed(plugin.options()),
        "has_hooks": bool(plugin.hook("check") or plugin.hook("inputs")),
        "environment": _versions(imported_only=False),
    }


def check(plugin: Plugin, options: dict[str, Any]) -> list[str]:
    plugin.check_options(options)
    return [str(path) for path in plugin.inputs(options)]


def fit(
    plugin: Plugin, data: str, seed: int, options: dict[str, Any], n_jobs: int | None, pipe: int
) -> dict[str, Any]:
    import numpy as np

    from score.plugins import answers, calls
    from score.plugins.clock import Clock

    with np.load(data) as arrays:
        X, truth = arrays["X"], arrays.get("truth")
    given = calls.keywords(plugin, options, truth=truth, n_jobs=n_jobs)
    plugin.preload()
    random.seed(seed)
    np.random.seed(seed)
    os.write(pipe, b"1")
    os.close(pipe)
    clock = Clock()
    clock.set(True)
    answer = plugin.function(X, seed=seed, **given)
    clock.set(False)
    estimate = answers.unlabelled(answer, len(X.T), plugin.name)
    times = {"seconds": clock.seconds, "cpu_seconds": clock.cpu_seconds}
    return {"estimate": vars(estimate), "versions": _versions(imported_only=True), **times}


def _versions(imported_only: bool) -> dict[str, str]:
    """Python's version, and the installed distributions'."""
    found: dict[str, str] = {}
    for name, version, modules in _distributions(imported_only):
        if name and (modules & sys.modules.keys() or not imported_only):
            found.setdefault(name.lower(), version)
    return {"python": platform.python_version(), **dict(sorted(found.items()))}


def _distributions(with_modules: bool) -> list[tuple[str, str, set[str]]]:
    found, names = [], ("RECORD", "top_level.txt") if with_modules else ()
    for each in metadata.distributions():
        lines = (line for name in names for line in (each.read_text(name) or "").splitlines())
        modules = {line.split("/")[0].split(".")[0] for line in lines}
        found.append((each.metadata["Name"], each.version, modules))
    return found


def _plain(value: Any) -> Any:
    """For JSON. What is no array goes as text, which the near side then refuses as a matrix."""
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, range) else str(value)


class _LazyAnnotations(SourceFileLoader):
    """Leaves annotations unevaluated, since an older Python cannot evaluate the package's."""

    def get_code(self, fullname: str) -> Any:
        flags = __future__.annotations.compiler_flag
        return compile(self.get_data(self.path), self.path, "exec", flags)


def _lend_package() -> None:
    """Make ``import score`` work, without showing this interpreter what is installed beside it."""
    package = Path(__file__).resolve().parents[1]
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != package / "plugins"]
    for init in package.rglob("__init__.py"):
        folder = str(init.parent)
        sys.path_importer_cache[folder] = FileFinder(folder, (_LazyAnnotations, [".py"]))
    init = package / "__init__.py"
    spec = spec_from_file_location("score", init, loader=_LazyAnnotations("score", str(init)))
    assert spec and spec.loader
    sys.modules["score"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules["score"])


def _answer(folder: Path, **more: int) -> None:
    from score.core.errors import InputError
    from score.plugins.plugin import LoadError, describe, load

    request = {**json.loads((folder / "request.json").read_bytes()), **more}
    action, path = globals()[request.pop("action")], Path(request.pop("path"))
    try:
        reply = json.dumps({"value": action(load("baselines", path), **request)}, default=_plain)
    except (Exception, SystemExit) as error:
        raised = isinstance(error, LoadError) or not isinstance(error, InputError)
        trace = traceback.format_exc() if raised else ""
        reply = json.dumps({"error": describe(error, path), "traceback": trace})
    (folder / "reply.json").write_text(reply)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)  # a thread that the method left running would hold the process


if __name__ == "__main__":
    _lend_package()
    _answer(Path(sys.argv[1]), **({"pipe": int(sys.argv[2])} if sys.argv[2:] else {}))
