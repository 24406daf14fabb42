"""Open a file or standard input, and find its format and encoding from its content."""

import codecs
import gzip
import io
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, cast

from score.core.errors import InputError

Source = str | os.PathLike[str]

_SIGNATURES = {
    b"PK\x03\x04": "xlsx",
    b"PAR1\x15": "parquet",
    b"\x93NUMPY": "npy",
    b"\xd0\xcf\x11\xe0": "xls",
}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_BINARY = re.compile("[\x00-\x08\x0e-\x19\x1b-\x1f]")
_FENCE = re.compile(r"\s*```[\w-]*\s*")
_BLOCK = 1 << 20


@contextmanager
def opened(path: Source) -> Iterator[IO[bytes]]:
    """A seekable file; "-" is standard input. An InputError raised within gains its name."""
    label = "standard input" if path == "-" else os.fspath(path)
    try:
        with ExitStack() as stack:
            file = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            if path == "-" or not file.seekable():
                spool = stack.enter_context(tempfile.TemporaryFile())
                shutil.copyfileobj(file, spool)
                file = spool
            if _start(file, 2) == b"\x1f\x8b":
                file = cast(IO[bytes], stack.enter_context(gzip.GzipFile(fileobj=file, mode="rb")))
            if not _start(file, 1):
                raise InputError("the file is empty")
            yield file
    except InputError as error:
        raise InputError(f"{label}: {error}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{label}: {getattr(error, 'strerror', None) or error}") from None


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Libraries answer a damaged file with exceptions of every class."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"this binary file cannot be read as {kind} ({error})") from None


def file_format(file: IO[bytes]) -> str:
    """One of "xlsx", "parquet", "npy" and "text"."""
    start = _start(file, 8)
    found = next((kind for mark, kind in _SIGNATURES.items() if start.startswith(mark)), "text")
    if found == "xls":
        raise InputError("this is an old or encrypted Excel file; save it as .xlsx or CSV")
    return found


def encoding_of(file: IO[bytes]) -> str:
    """The encoding that the file declares, or else the first that decodes all of it."""
    start = _start(file, 4096)
    candidates = [name for mark, name in _MARKS.items() if start.startswith(mark)][:1]
    if not candidates and start.count(0) > len(start) / 4:
        candidates = ["utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"]
    for encoding in candidates or ["utf-8", "cp1252"]:
        decoder = codecs.getincrementaldecoder(encoding)()
        try:
            if _BINARY.search(decoder.decode(file.read(_BLOCK))):
                break
            while block := file.read(_BLOCK):
                decoder.decode(block)
            decoder.decode(b"", final=True)
            return encoding
        except UnicodeError:
            continue
        finally:
            file.seek(0)
    raise InputError(
        "this looks like a binary file: it holds control characters, or is in none of UTF-8, "
        "UTF-16 and Windows-1252"
    )


def text_lines(file: IO[bytes], encoding: str) -> Iterator[str]:
    """The lines, each ending in \\n. A Markdown code fence becomes blank, so numbering holds."""
    file.seek(0)
    text = io.TextIOWrapper(file, encoding)
    try:
        for line in text:
            yield "\n" if _FENCE.fullmatch(line) else line.lstrip("\ufeff").rstrip("\x1a")
    finally:
        if not file.closed:
            text.detach()  # or it would close the file


def _start(file: IO[bytes], size: int) -> bytes:
    file.seek(0)
    start = file.read(size)
    file.seek(0)
    return start
