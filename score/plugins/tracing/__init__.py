"""Find the user's files that a plug-in or a command really used.

What Python opens is seen. What compiled code or another language opens is not, so a file also
counts if an option, a command's argument or a word in one of its scripts names it.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from score.plugins.code import current_digest
from score.plugins.command import SCRIPT_ENDINGS
from score.plugins.tracing import sitecustomize
from score.plugins.tracing.sitecustomize import ABSENT, EVENTS, READ, RUN, WRITE

_PACKAGE = Path(__file__).resolve().parents[2]
_SYSTEM = re.compile(r"/(bin|dev|etc|lib|lib64|nix|proc|run|sbin|sys|usr|Library|System)/")
_INSTALLED = re.compile(r"/(site-packages|dist-packages|[^/]*\.(dist|egg)-info)/")
_CACHED = re.compile(r"/__pycache__/|\.nb[ci]$")
_WORD = re.compile(r"[\w./+-]{1,255}|(?<=[\"'])[^\"'\n]{1,255}(?=[\"'])")
_LONGEST_SCRIPT = 2**20  # bytes


@dataclass(frozen=True)
class Usage:
    """The files that were read, with their digests, and those that were written.

    Their paths start at the working directory.
    """

    read: dict[str, str]
    written: list[str]


def start(events: Path) -> None:
    """From now on, note in ``events`` what this process opens, and any Python that it starts."""
    # A file gives the time by the clock that stamps other files, which may lag the usual one.
    for path in (events, events.with_suffix(".began")):
        path.write_bytes(b"\0")
    folders = [str(Path(__file__).parent), os.environ.get("PYTHONPATH")]
    os.environ.update({EVENTS: str(events), "PYTHONPATH": os.pathsep.join(filter(None, folders))})
    sitecustomize.start(str(events))


def usage(events: Path, options: Any, ignored: Iterable[Path]) -> Usage:
    """What a task has used since ``start``. ``ignored`` holds files and folders to leave out."""
    if not events.exists():
        return Usage({}, [])
    noted: dict[bytes, list[str]] = {READ: [], WRITE: [], RUN: [], ABSENT: []}
    for event in events.read_bytes().split(b"\0")[:-1]:
        noted.get(event[:1], []).append(os.fsdecode(event[1:]))
    words = [word for text in noted[RUN] for word in (text, *_WORD.findall(text))]
    # A file that has gone since was temporary. One that was not there counts, in case it appears.
    opened = {path for path in map(_source, noted[READ]) if _modified(path)}
    read = opened | {*map(_source, noted[ABSENT]), *_named([*_texts(options), *words])}
    began = _modified(events.with_suffix(".began"))
    # Compiled code writes unseen. A script that changed meanwhile was edited by the user.
    changed = {path for path in read if _modified(path) >= began}
    edited = {path for path in changed if path.suffix.lower() in SCRIPT_ENDINGS}
    written = {*map(Path, noted[WRITE]), *(changed - edited)}
    skipped = set(map(Path.absolute, ignored))

    def listed(paths: set[Path]) -> list[Path]:
        kept = (p for p in paths if skipped.isdisjoint([p, *p.parents]) and is_users(p))
        return sorted(path for path in kept if not os.path.isdir(path))  # noqa: PTH112

    digests = {
        p: "edited" if p in edited else current_digest(str(p)) for p in listed(read - written)
    }
    return Usage(
        {os.path.relpath(path): content for path, content in digests.items()},
        [os.path.relpath(path) for path in listed(written) if _modified(path)],
    )


def is_users(path: Path) -> bool:
    """Whether a file is the user's own, and not the system's, a package's or a cache."""
    text = path.as_posix()
    if _INSTALLED.search(text) or _CACHED.search(text) or path.is_relative_to(_PACKAGE):
        return False
    here, home = Path.cwd(), Path.home()
    environments = [Path(sys.prefix), Path(sys.base_prefix)]
    marks = (parent / name for parent in path.parents for name in ("pyvenv.cfg", "conda-meta"))
    environments += [mark.parent for mark in marks if _modified(mark)]
    if any(path.is_relative_to(root) and not here.is_relative_to(root) for root in environments):
        return False
    is_setting = path.is_relative_to(home) and str(path.relative_to(home)).startswith(".")
    is_project = path.is_relative_to(here) and here not in (home, Path(here.root))
    return is_project or not (_SYSTEM.match(text) or is_setting)


def _source(name: str) -> Path:
    """An import may open only the module's bytecode."""
    try:
        return Path(source_from_cache(name) if name.endswith(".pyc") else name)
    except ValueError:
        return Path(name)


def _modified(path: Path) -> float:
    try:
        return path.stat().st_mtime
    except OSError:
        return 0


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _named(words: Iterable[str]) -> set[Path]:
    """The files that ``words`` name, and those that the scripts among them name in turn."""
    found: set[Path] = set()
    waiting = [Path(word) for word in set(words)]
    while waiting:
        path = Path(os.path.normpath(waiting.pop().absolute()))
        if path in found or not os.path.isfile(path) or not is_users(path):  # noqa: PTH113
            continue
        found.add(path)
        is_script = path.suffix.lower() in SCRIPT_ENDINGS - {".py", ".jar"} or not path.suffix
        if is_script and os.access(path, os.R_OK) and path.stat().st_size < _LONGEST_SCRIPT:
            for word in set(_WORD.findall(path.read_text(errors="replace").replace("\0", " "))):
                waiting += [Path(word), path.parent / word.lstrip("/")]
    return found
