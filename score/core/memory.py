"""Refuse work that cannot fit in memory, before anything is allocated."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from score.core.errors import InputError

OWN_GROUPS = Path("/proc/self/cgroup")
CGROUPS = Path("/sys/fs/cgroup")


def capacity() -> float:
    """Bytes that this process can have: the least of the machine's, its cgroups' and ulimit's."""
    limits = [psutil.virtual_memory().total]
    for path in _limit_files():
        with suppress(OSError, ValueError):  # no such file, or "max"
            limits.append(int(path.read_text()))
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)


def _limit_files() -> Iterator[Path]:
    """Where cgroups v2 and v1 would hold the limits of this process's group and those above it.

    SLURM limits the job, some levels above the task. A container may see its group as the root.
    """
    lines = OWN_GROUPS.read_text(errors="surrogateescape") if OWN_GROUPS.is_file() else ""
    for line in lines.splitlines():
        _, controllers, path = line.split(":", 2)
        group = Path(path.lstrip("/"))
        for level in (group, *group.parents):
            if not controllers:
                yield CGROUPS / level / "memory.max"
            elif "memory" in controllers.split(","):
                yield CGROUPS / "memory" / level / "memory.limit_in_bytes"


def require(size: float, what: str, remedy: str) -> None:
    """Refuse ``what`` if its ``size`` in bytes is beyond this machine."""
    if size > (limit := capacity()):
        raise InputError(
            f"{what} needs about {size / 1e9:,.1f} GB of memory, "
            f"and there are {limit / 1e9:,.1f} GB; {remedy}"
        )
