"""Tell a task's own failure, which becomes a row, from a full disk, which stops the job."""

import errno
import shutil
import tempfile
from pathlib import Path

from score.core.errors import InputError

_LEAST_ROOM = 2**20


def cause(error: BaseException) -> str:
    """An exception as one line for runs.csv."""
    text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return " ".join(text.split()).removesuffix(":")[:500]


def is_out_of_room(error: BaseException | None) -> bool:
    """Whether a full disk, a quota or a limit on a file's size lies behind ``error``."""
    while error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return True
        error = error.__cause__ or error.__context__
    return False


def is_full(folder: Path) -> bool:
    """For failures that give no reason, as another program's do."""
    disk = shutil.disk_usage(next(p for p in (folder, *folder.absolute().parents) if p.exists()))
    return disk.free < _LEAST_ROOM < disk.total  # some file systems report no size


def disk_full(folder: Path) -> str:
    """The message for a disk that filled during a run into ``folder``."""
    places = [folder, Path(tempfile.gettempdir()), Path.cwd()]
    return (
        f"the disk is full: there is no room in {next(filter(is_full, places), folder)}. "
        "Finished fits are kept, and the same command resumes."
    )
