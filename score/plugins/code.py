"""Which version of a method or a metric made a row: the ``code`` of runs.csv and study.json."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from score.core.digests import digest, file_digest

#: The keys of an entry of study.json that describe its code.
KEYS = ("code", "source", "files")
UNKNOWN = "unknown"
_MISSING = "missing"


@dataclass(frozen=True)
class Code:
    """source: a digest of what is known before a run, from ``Fingerprinter.source``.

    files: the digests of the user's other files that the runs were seen to import or read, by
    their paths from the working directory.
    """

    source: str
    files: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> Code | None:
        """From an entry of study.json. None if it is unknown, as in formats 1 and 2."""
        return cls(entry["source"], entry.get("files") or {}) if entry.get("source") else None

    @property
    def digest(self) -> str:
        """The same wherever the files lie. The letter keeps spreadsheets from reading a number."""
        found = (file for file in self.files.items() if file[1] != _MISSING)
        files = {(PurePosixPath(name).name, content) for name, content in found}
        return "c" + digest(self.source, sorted(files))

    @property
    def entry(self) -> dict[str, Any]:
        files = dict(sorted(self.files.items()))
        return {"code": self.digest, "source": self.source} | ({"files": files} if files else {})

    def conflict(self, other: Code) -> str | None:
        """What differs between two versions, or None if they are one.

        Fits on other data may read other files, so only the files that both have are compared.
        """
        if self.source != other.source:
            return "its source"
        theirs = {_place(name): content for name, content in other.files.items()}
        return next(
            (f for f, then in self.files.items() if theirs.get(_place(f), then) != then), None
        )

    def change(self, source: str) -> str | None:
        """What is no longer as it was, given the ``source`` here and now. None if nothing is."""
        return self.conflict(Code(source, {name: current_digest(name) for name in self.files}))

    def __or__(self, other: Code) -> Code:
        return Code(self.source, {**self.files, **other.files})


def current_digest(name: str) -> str:
    return file_digest(Path(name)) if Path(name).is_file() else _MISSING


def _place(name: str) -> str:
    """A file outside the working directory has another path from each copy of that directory."""
    return f"../{PurePosixPath(name).name}" if name.startswith("../") else name
