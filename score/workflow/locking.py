"""One run at a time in a results folder."""

from pathlib import Path

import filelock

from score.core.errors import InputError


def lock(out: Path) -> filelock.BaseFileLock:
    """Claim a results folder. The system frees it when this process ends, however it ends."""
    jobs = out / "jobs"
    jobs.mkdir(parents=True, exist_ok=True)
    claim = filelock.FileLock(jobs / "lock", thread_local=False)
    try:
        claim.acquire(timeout=0.5)  # `is_locked` holds it for a moment
    except filelock.Timeout:
        raise InputError(
            f"another run is already using {out} (it holds the lock); "
            "wait for it to end, or choose another folder"
        ) from None
    (jobs / ".gitignore").write_text("*\n")
    return claim


def is_locked(out: Path) -> bool:
    try:
        with filelock.FileLock(out / "jobs" / "lock", timeout=0):
            return False
    except filelock.Timeout:
        return True
    except OSError:  # another user's folder
        return False
