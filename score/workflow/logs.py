"""A task's output, of which the start and the end are kept."""

import os
from contextlib import suppress
from pathlib import Path

KEPT_BYTES = 2**18  # at each end


def start_writer(log: Path) -> tuple[int, int]:
    """A pipe into ``log``, and the process that empties it until the last writer has gone.

    It is a process and not a thread, so that the last lines are written even after a kill.
    """
    log.unlink(missing_ok=True)  # an orphan may still be writing to the old one
    file = os.open(log, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o666)
    source, pipe = os.pipe()
    if (writer := os.fork()) == 0:
        try:
            os.close(pipe)
            _copy(source, file)
        finally:
            os._exit(0)
    os.close(source)
    os.close(file)
    return pipe, writer


def _copy(source: int, file: int) -> None:
    def write(text: bytes) -> None:
        with suppress(OSError):  # a full disk must not block the writer
            os.write(file, text)

    total, end = 0, b""
    while chunk := os.read(source, KEPT_BYTES):
        room = max(0, KEPT_BYTES - total)
        write(chunk[:room])
        end = (end + chunk[room:])[-KEPT_BYTES:]
        total += len(chunk)
    if total > 2 * KEPT_BYTES:
        write(f"\n[... {total - 2 * KEPT_BYTES:,} bytes left out ...]\n".encode())
    write(end)
