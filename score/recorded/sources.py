"""Public data: find its files by name, check them, and download them if they are missing.

A checksum covers the numbers that are used, and not a file's bytes. So it holds for any line
ending, for any packing, and while a collection grows.
"""

import hashlib
import os
import zipfile
import zlib
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib import metadata
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pooch

from score.core.errors import InputError, listing

MAX_BYTES = 50_000_000  # read of one file; the largest that a shipped source uses has 3 MB
DEPTH = 4  # levels of folders that are searched

File = Path | zipfile.Path
_UNREADABLE = (
    *(ValueError, TypeError, LookupError, EOFError, MemoryError),  # from a parser
    *(OSError, RuntimeError, zipfile.BadZipFile, zlib.error),
)


class AbsentError(InputError):
    """A file of a public data set is in none of the places searched."""


@dataclass(frozen=True)
class Part:
    """One file of a public data set.

    Parameters
    ----------
    name : str
        The file's name, with no folder.
    parse : callable
        From the file's content, as a binary stream, to the array of numbers that is used.
    checksum : str
        What `checksum` gives for that array.
    alias : str, optional
        Another name that copies go by.
    """

    name: str
    parse: Callable[[BytesIO], np.ndarray]
    checksum: str
    alias: str = ""


@dataclass(frozen=True)
class Source:
    """Where a public data set comes from.

    Its files may lie loose or in any zip archive, under ``SCORE_DATA`` or in the cache.

    Parameters
    ----------
    title : str
        Its name in messages.
    url : str
        The address of a zip archive that holds the files, or of the only file.
    known_hash : str, optional
        The checksum of what is at that address, as pooch takes it. None if it changes.
    installed : callable, optional
        Gives the paths of copies that come with installed packages.
    remedy : str, optional
        Another way to get the data, to end the message that they are missing.
    """

    title: str
    url: str
    known_hash: str | None = None
    installed: Callable[[], list[Path]] = list
    remedy: str = ""

    @property
    def name(self) -> str:
        """The name of the file at ``url``."""
        return self.url.rpartition("/")[2]

    def read(self, *parts: Part) -> list[np.ndarray]:
        """Each part's checked numbers. This never goes to the network.

        Parameters
        ----------
        *parts : Part
            The files wanted.

        Returns
        -------
        list of numpy.ndarray
            What each part's ``parse`` gave.

        Raises
        ------
        InputError
            If no file has a part's name and its checksum.
        """
        with ExitStack() as archives:
            paths = [*_data_files(), *self.installed(), *cache().glob(self.name)]
            files = _unpacked(paths, archives)
            return [self._read(part, files) for part in parts]

    def fetch(self, *parts: Part) -> None:
        """Download to the cache, unless ``read`` already finds every part.

        Parameters
        ----------
        *parts : Part
            The files that will be read.

        Raises
        ------
        InputError
            If the download fails, or lacks a part.
        """
        try:
            self.read(*parts)
            return
        except AbsentError as error:
            absent = str(error)
        store = pooch.Pooch(cache(), "", {self.name: self.known_hash}, {self.name: self.url})
        try:
            if self.known_hash is None:  # with no hash, pooch would keep the bad copy
                (cache() / self.name).unlink(missing_ok=True)
            store.fetch(self.name, progressbar=True)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot download {self.title}. {absent}\ncause: {error}") from None
        self.read(*parts)

    def _read(self, part: Part, files: list[File]) -> np.ndarray:
        # Several collections use the same names, so a file with other numbers is passed over.
        for file in (file for file in files if file.name in (part.name, part.alias)):
            with suppress(*_UNREADABLE), file.open("rb") as stream:
                values = part.parse(BytesIO(stream.read(MAX_BYTES)))
                if checksum(values) == part.checksum:
                    return values
        message = f"{part.name}, of {self.title}, was not found"
        if others := [str(file) for file in files if file.name in (part.name, self.name)]:
            message += f" (damaged, or other data by that name: {listing(others)})"
        raise AbsentError(f"{message}. {self._advice()}")

    def _advice(self) -> str:
        folder = os.environ.get("SCORE_DATA")
        place = (
            f"{folder} (SCORE_DATA)" if folder else f"{cache()}, or a folder named by SCORE_DATA"
        )
        return f"Get {self.url} and put {self.name} in {place}{self.remedy}"


def cache() -> Path:
    """The folder of downloads."""
    return Path(pooch.os_cache("score-causal"))


def in_package(package: str, path: str) -> list[Path]:
    """Where an installed package has a file, found without importing it. Empty if it is absent."""
    found = metadata.distributions(name=package)
    return [Path(str(distribution.locate_file(path))) for distribution in found]


def checksum(values: np.ndarray) -> str:
    """The first 12 digits of the SHA-256 of an array's shape and its numbers as float64."""
    numbers = np.ascontiguousarray(values, dtype="<f8")
    return hashlib.sha256(str(numbers.shape).encode() + numbers.tobytes()).hexdigest()[:12]


def csv_columns(file: BytesIO, names: Sequence[str]) -> np.ndarray:
    """Read columns of a CSV file, to the same bits with any version of pandas.

    Parameters
    ----------
    file : io.BytesIO
        The file's content, with a header.
    names : sequence of str
        The d columns wanted.

    Returns
    -------
    numpy.ndarray of shape (n, d)
        In the order of ``names``.
    """
    return pd.read_csv(file, dtype=str)[list(names)].to_numpy(dtype=object).astype(float)


def _data_files() -> list[Path]:
    if not (given := os.environ.get("SCORE_DATA")):
        return []
    folder = Path(given).expanduser()
    if not folder.is_dir():
        raise InputError(f"SCORE_DATA is {given}, which is not a folder")
    return [path for depth in range(DEPTH) for path in sorted(folder.glob("*/" * depth + "*.*"))]


def _unpacked(paths: list[Path], archives: ExitStack) -> list[File]:
    """``paths``, with each sound zip archive opened in ``archives`` and replaced by its members."""
    files: list[File] = []
    for path in paths:
        members: Sequence[File] = [path]
        if path.suffix in (".zip", ".whl"):
            with suppress(*_UNREADABLE):
                archive = archives.enter_context(zipfile.ZipFile(path))
                members = [zipfile.Path(archive, name) for name in archive.namelist()]
        files += members
    return files
