"""Write a command's files into a folder that may also hold the user's own.

A hidden manifest lists the checksums of the files that the command last wrote. A file that still
has its checksum may be replaced. Any other is the user's, and is replaced only by force.
"""

import hashlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from score.core.errors import InputError
from score.writing.files import check_folder, write_file, write_files


class OutputFolder:
    """The folder of ``score COMMAND --out``."""

    def __init__(self, path: Path, command: str, force: bool = False) -> None:
        self.path, self.command, self.force = path, command, force
        self.manifest = path / f".score-{command}"

    def check(self, names: Iterable[str]) -> None:
        """Refuse, before any long work, to write these files over the user's."""
        self._check(names, self._recorded())

    def write(self, files: Mapping[str, str | bytes], obsolete: Iterable[str] = ()) -> None:
        """Write ``files``, and delete those in ``obsolete`` that are this command's, unedited."""
        contents = {
            name: content.encode(errors="replace") if isinstance(content, str) else content
            for name, content in files.items()
        }
        new = [_entry(name, hashlib.sha256(raw).hexdigest()) for name, raw in contents.items()]
        # Nothing is lost where a file already holds what would be written.
        known = [*self._recorded(), *new]
        self._check(contents, known)
        # The manifest lands first and lists both versions, so that a stopped run can be redone.
        write_files(self.path, {**contents, self.manifest.name: "".join(known)})
        for name in obsolete:
            if self._is_among(name, known):
                (self.path / name).unlink()
        write_file(self.manifest, "".join(new))

    def _check(self, names: Iterable[str], known: list[str]) -> None:
        check_folder(self.path)
        present = [name for name in names if os.path.lexists(self.path / name)]
        for name in present:
            if (self.path / name).is_dir():
                raise InputError(f"cannot write {self.path / name}, because it is a folder")
        if self.force:
            return
        if foreign := [str(self.path / n) for n in present if not self._is_among(n, known)]:
            raise InputError(
                f"this would overwrite {', '.join(foreign)}, which score {self.command} did not "
                "write, or which changed since. Choose another folder, move the files, or replace "
                "them with --force (in Python: force=True)"
            )

    def _recorded(self) -> list[str]:
        if not self.manifest.is_file():
            return []
        return [f"{line}\n" for line in self.manifest.read_text("utf-8", "replace").splitlines()]

    def _is_among(self, name: str, entries: list[str]) -> bool:
        path = self.path / name
        if not (path.is_file() and os.access(path, os.R_OK)):
            return False
        with path.open("rb") as file:
            return _entry(name, hashlib.file_digest(file, "sha256").hexdigest()) in entries


def _entry(name: str, checksum: str) -> str:
    """A line of the manifest, as ``sha256sum`` writes it."""
    return f"{checksum}  {name}\n"
