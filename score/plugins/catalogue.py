"""Find plug-ins: one file with one function, named by its file.

This is also the door to loading and calling them, for the layers above.
"""

import sys
from functools import cache
from pathlib import Path

from score.core.errors import InputError, unknown
from score.plugins.answers import check_estimate as check_estimate
from score.plugins.calls import run_baseline as run_baseline
from score.plugins.calls import run_generator as run_generator
from score.plugins.calls import run_metric as run_metric
from score.plugins.importing import defines
from score.plugins.importing import find_module as find_module
from score.plugins.kinds import CONTRACTS as CONTRACTS
from score.plugins.plugin import LoadError as LoadError
from score.plugins.plugin import Plugin as Plugin
from score.plugins.plugin import describe as describe
from score.plugins.plugin import load as load

#: The package's own metrics. In a clone, a user's lie in the same folder.
METRICS = (
    *("shd", "sid", "d_top", "precision", "recall", "f1", "parent_aid", "shd_cpdag"),
    *("skeleton_f1", "auroc", "auprc", "direction", "confounded_f1"),
)


def shipped(folder: str) -> Path:
    """A file or folder that ships with the package: at the top of a checkout, or in the wheel."""
    package = Path(__file__).resolve().parents[1]
    bundled = package / "_shipped"
    return (bundled if bundled.is_dir() else package.parent) / folder


def is_shipped(plugin: Plugin) -> bool:
    is_listed = plugin.kind != "metrics" or plugin.name in METRICS
    return is_listed and plugin.path.parent.samefile(shipped(plugin.kind))


def files(kind: str) -> dict[str, Path]:
    """Plug-in files by name. A plug-in in the working directory replaces a shipped namesake."""
    found = _listed(shipped(kind))
    for name, path in _listed(Path.cwd() / kind).items():
        if name not in found or (_is_namesake(path) and is_plugin(kind, path)):
            found[name] = path
    return found


def names(kind: str) -> list[str]:
    return sorted(files(kind))


def locate(kind: str, name: str) -> Path:
    """The file of a plug-in. A local namesake of a shipped one is announced on stderr, once."""
    found, local = files(kind), Path.cwd() / kind / f"{name}.py"
    if name not in found:
        raise InputError(unknown(CONTRACTS[kind].noun, name, sorted(found)))
    if local.is_file() and _is_namesake(local):
        _announce(local, replacement(found[name]) or _unrelated(kind, name))
    return found[name]


def find(kind: str, name: str) -> Plugin:
    return load(kind, locate(kind, name))


def usable(kind: str) -> list[str]:
    """The names of the plug-ins that load. Other files are skipped, with a note on stderr.

    A project may have a ``metrics/`` of its own, so a file without the function is not even run.
    """
    kept = []
    for name, path in sorted(files(kind).items()):
        if not is_plugin(kind, path):
            _announce(path, _unrelated(kind, name))
            continue
        try:
            kept.append(find(kind, name).name)
        except InputError as error:
            _announce(path, f"Skipped {kind}/{path.name}: {error}")
    return kept


def is_plugin(kind: str, path: Path) -> bool:
    """Whether the file may have its kind's function. It is not run."""
    return defines(path, CONTRACTS[kind].function)


def replacement(path: Path) -> str | None:
    """The sentence that says so, if the plug-in at ``path`` stands in for a shipped one."""
    if not _is_namesake(path):
        return None
    return f"{path.parent.name}/{path.name} replaces the shipped {path.stem}."


def _listed(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob("[!_.]*.py")) if path.is_file()}


def _is_namesake(path: Path) -> bool:
    original = shipped(path.parent.name) / path.name
    return original.is_file() and not original.samefile(path)


def _unrelated(kind: str, name: str) -> str:
    return f"Skipped {kind}/{name}.py, which has no `{CONTRACTS[kind]}`."


@cache
def _announce(path: Path, text: str) -> None:
    """Cached, so that each is said once of each file."""
    print(text, file=sys.stderr)
