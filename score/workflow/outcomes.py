"""What an exception in a job means: a failure to record, or a machine to mend."""

import errno
import shutil
from pathlib import Path

from score.core.errors import InputError

#: The exit status of a job that leaves no record, for want of room say. The next run does it.
POSTPONED = 75
#: Tells the command that records a lost job how that job ended.
LAST_STATUS = "SCORE_JOB_STATUS"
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
    disk = shutil.disk_usage(folder)
    return disk.free < _LEAST_ROOM < disk.total  # some file systems report no size
