"""Refuse work that cannot fit in memory, before any is taken."""

from pathlib import Path

import psutil

from score.core.errors import InputError

CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def capacity() -> float:
    """Bytes that this process can have: the least of the machine's, a container's and ulimit's."""
    limits = [psutil.virtual_memory().total]
    for path in map(Path, CONTAINER_LIMITS):
        if path.is_file() and (text := path.read_text().strip()).isdigit():
            limits.append(int(text))
    if hasattr(psutil, "RLIMIT_AS"):
        limits.append(psutil.Process().rlimit(psutil.RLIMIT_AS)[0])
    return min(limit for limit in limits if limit > 0)


def require(size: float, what: str, remedy: str) -> None:
    """Refuse ``what`` if its ``size`` in bytes is beyond this machine."""
    if size > (limit := capacity()):
        raise InputError(
            f"{what} needs about {size / 1e9:,.1f} GB of memory, "
            f"and there are {limit / 1e9:,.1f} GB; {remedy}"
        )
