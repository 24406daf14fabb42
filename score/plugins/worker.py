"""The far side of ``foreign``: a script for another interpreter, of Python 3.8 or later.

    python worker.py FOLDER

It reads ``request.json`` in the folder, and writes ``reply.json`` there. It and the modules that it
imports need only NumPy.
"""

from __future__ import annotations
import __future__

import json
import os
import platform
import random
import sys
import time
import traceback
from importlib import metadata
from importlib.machinery import FileFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from score.plugins.plugin import Plugin


def about(plugin: Plugin) -> dict[str, Any]:
    from score.plugins.plugin import REQUIRED

    def listed(defaults: dict[str, Any]) -> dict[str, list[Any]]:
        return {key: [] if value is REQUIRED else [value] for key, value in defaults.items()}

    return {
        "description": plugin.description,
        "citation": plugin.citation,
        "display": plugin.display,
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

    with np.load(data) as arrays:
        X, truth = arrays["X"], arrays.get("truth")
    given = calls.keywords(plugin, options, truth=truth, n_jobs=n_jobs)
    plugin.preload()
    # As for a fit in a job's own process: repeatable, but not the draws that made the data.
    random.seed(seed ^ 0x5EED5EED)
    np.random.seed(seed ^ 0x5EED5EED)
    os.write(pipe, b"1")
    os.close(pipe)
    start = time.perf_counter()
    answer = plugin.function(X, seed=seed, **given)
    seconds = time.perf_counter() - start
    estimate = answers.unlabelled(answer, len(X.T), plugin.name)
    return {"estimate": vars(estimate), "seconds": seconds, "versions": _versions(True)}


def _versions(imported_only: bool) -> dict[str, str]:
    """Python's version, and the installed distributions'."""
    found: dict[str, str] = {}
    for distribution in metadata.distributions():
        if imported_only:
            listings = (distribution.read_text(name) or "" for name in ("RECORD", "top_level.txt"))
            lines = (line for listing in listings for line in listing.splitlines())
            if not {line.split("/")[0].split(".")[0] for line in lines} & sys.modules.keys():
                continue
        if name := distribution.metadata["Name"]:
            found.setdefault(name.lower(), distribution.version)
    return {"python": platform.python_version(), **dict(sorted(found.items()))}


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


def main(folder: Path) -> None:
    _lend_package()
    from score.core.errors import InputError
    from score.plugins.plugin import LoadError, describe, load

    request = json.loads((folder / "request.json").read_bytes())
    action, path = globals()[request.pop("action")], Path(request.pop("path"))
    try:
        reply = json.dumps({"value": action(load("baselines", path), **request)}, default=_plain)
    except (Exception, SystemExit) as error:
        raised = isinstance(error, LoadError) or not isinstance(error, InputError)
        trace = traceback.format_exc() if raised else ""
        reply = json.dumps({"error": describe(error, path), "traceback": trace})
    (folder / "reply.json").write_text(reply)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(0)  # a thread that the method left running would hold the process
