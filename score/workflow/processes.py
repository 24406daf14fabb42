"""Keep hold of the processes that a task starts, and end them."""

import ctypes
import os
import sys
from contextlib import suppress
from pathlib import Path

import psutil

_PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Have descendants whose parents end become this process's children, daemons included."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, ctypes.c_ulong(1), 0, 0, 0)


def kill_descendants(spared: int | None = None) -> None:
    """Repeat until none is left, since one may fork while the others are being killed."""
    killed = {spared}
    while family := [p for p in psutil.Process().children(recursive=True) if p.pid not in killed]:
        for process in family:
            killed.add(process.pid)
            with suppress(psutil.Error):
                process.kill()


def reap() -> None:
    """Collect the children that have ended, adopted ones included."""
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def descendants_cpu_seconds() -> float:
    """Of the processes that are still there, such as the workers of a pool."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def require_alive(owner: int) -> None:
    if not is_alive(owner):
        raise SystemExit("the run has ended")


def is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    except PermissionError:
        pass
    with suppress(OSError):  # a killed process lingers until its parent collects it
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    return True
