"""Put finished files into a folder, so that a failure never leaves half of one."""

import os
from collections.abc import Mapping
from pathlib import Path

from score.errors import InputError


def check_folder(folder: Path) -> None:
    """Refuse, before any long work, a folder that could not be made or written to."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise InputError(f"cannot write to {folder}: {existing} is a file, not a folder")
    if not os.access(existing, os.W_OK | os.X_OK):
        raise InputError(f"cannot write to {folder}: permission denied")


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write each file under a temporary name, then rename them all."""
    check_folder(folder)
    folder.mkdir(parents=True, exist_ok=True)
    drafts = {name: folder / f".{name}.{os.getpid()}.tmp" for name in files}
    try:
        for name, content in files.items():
            drafts[name].write_bytes(content.encode() if isinstance(content, str) else content)
        for name, draft in drafts.items():
            draft.replace(folder / name)
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
