"""Write files atomically, so that a failure never leaves half of one."""

import os
import platform
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from score.core.errors import InputError


def check_folder(folder: Path) -> None:
    """Refuse, before any long work, a folder that could not be made or written to."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise InputError(f"cannot write to {folder}: {existing} is a file, not a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"cannot write to {folder}: permission denied")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of ``path`` once it is written."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{platform.node()}.{os.getpid()}.tmp")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write every file under a temporary name, and only then rename them, the last one first."""
    check_folder(folder)
    with ExitStack() as drafts:
        for name, content in files.items():
            raw = content.encode(errors="replace") if isinstance(content, str) else content
            drafts.enter_context(replacing(folder / name)).write_bytes(raw)


def write_file(path: Path, content: str | bytes) -> None:
    write_files(path.parent, {path.name: content})
