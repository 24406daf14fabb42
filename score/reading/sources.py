"""Open a file or standard input within the limits, and give its format or its lines of text."""

import gzip
import io
import math
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

import chardet

from score.core.errors import InputError

Source = str | os.PathLike[str]

MAX_BYTES = 4_000_000_000
MAX_LINES = 3_000_000  # blank ones too
MAX_LINE_BYTES = 20_000_000
MAX_EXPANSION = 100

_SIGNATURES = {b"PK\x03\x04": "xlsx", b"PAR1\x15": "parquet", b"\x93NUMPY": "npy"}
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_NOT_TEXT = (
    "this looks like a binary or damaged file: it holds control characters, or is in none of "
    "UTF-8, UTF-16 and Windows-1252"
)
_FENCE = re.compile(r"\s*```[\w-]*\s*")
_BLOCK = 1_000_000


@contextmanager
def opened(path: Source) -> Iterator[IO[bytes]]:
    """A seekable file, unzipped; "-" is standard input. InputErrors get its name as a prefix."""
    try:
        with ExitStack() as stack:
            file = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            if path == "-" or not file.seekable():
                file = _copy(file, stack.enter_context(tempfile.TemporaryFile()), math.inf)
            if _start(file).startswith(b"\x1f\x8b"):
                size, spool = size_of(file), stack.enter_context(tempfile.TemporaryFile())
                file = _copy(gzip.GzipFile(fileobj=file, mode="rb"), spool, size)
            if not _start(file):
                raise InputError("the file is empty")
            yield file
    except MemoryError:
        raise InputError(f"{label(path)}: too large for the memory that is available") from None
    except (InputError, OSError, EOFError, zlib.error) as error:
        raise InputError(f"{label(path)}: {getattr(error, 'strerror', None) or error}") from None


def label(path: Source) -> str:
    return "standard input" if path == "-" else os.fspath(path)


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Turn any exception into an InputError: libraries raise all kinds on a damaged file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"this file cannot be read as {kind} ({error!s:.200})") from None


def file_format(file: IO[bytes]) -> str:
    """One of "xlsx", "parquet", "npy" and "text"."""
    start = _start(file)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("this is an old or encrypted Excel file; save it as .xlsx or CSV")
    return next((kind for mark, kind in _SIGNATURES.items() if start.startswith(mark)), "text")


def text_lines(file: IO[bytes], most: int = MAX_BYTES) -> tuple[list[str], str]:
    """The lines and their encoding. A Markdown code fence is blanked, to keep line numbers."""
    raw = _text_bytes(file, most)
    encoding = text_encoding(raw)
    lines = (line.lstrip("\ufeff") for line in io.TextIOWrapper(io.BytesIO(raw), encoding))
    try:
        kept = ["\n" if _FENCE.fullmatch(line) else line.rstrip("\x1a") for line in lines]
    except UnicodeError:
        raise InputError(_NOT_TEXT) from None
    return kept, encoding


def text_encoding(raw: bytes) -> str:
    # By default chardet reads only 200 kB, and would miss a later accent.
    encoding = chardet.detect(
        raw, max_bytes=max(len(raw), 1), include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    if encoding is None:
        raise InputError(_NOT_TEXT)
    return encoding


def size_of(file: IO[bytes]) -> int:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    return size


def check_bytes(size: int, most: int = MAX_BYTES) -> None:
    if size > most:
        raise InputError(f"the content is past the limit of {most // 10**6:,} MB")


def check_expansion(size: int, packed: float, free: int = 64_000_000) -> None:
    """Refuse content that is over ``free`` bytes and far larger than its ``packed`` form."""
    if size > max(free, MAX_EXPANSION * packed):
        raise InputError(
            f"the file expands past the limit of {free // 10**6} MB or {MAX_EXPANSION} times its "
            "size, whichever is more; if that is intended, save it as plain CSV"
        )
    check_bytes(size)


def check_lines(count: int) -> None:
    if count > MAX_LINES:
        raise InputError(f"the file is past the limit of {MAX_LINES:,} lines, blank ones included")


def _text_bytes(file: IO[bytes], most: int) -> bytes:
    check_bytes(size_of(file), most)
    raw, feeds, returns, unbroken = io.BytesIO(), 0, 0, 0
    while block := file.read(_BLOCK):
        feeds, returns = feeds + block.count(b"\n"), returns + block.count(b"\r")
        check_lines(max(feeds, returns))
        unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
        if unbroken > MAX_LINE_BYTES:
            raise InputError(f"a line is past the limit of {MAX_LINE_BYTES // 10**6} MB")
        raw.write(block)
    return raw.getvalue()


def _copy(source: IO[bytes] | gzip.GzipFile, spool: IO[bytes], packed: float) -> IO[bytes]:
    while block := source.read(_BLOCK):
        spool.write(block)
        check_expansion(spool.tell(), packed)
    return spool


def _start(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    return start
