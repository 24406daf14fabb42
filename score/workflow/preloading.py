"""Import a plug-in's packages once, for many tasks that each run in a fork. For Linux.

Only installed packages are shared. The user's own files run afresh in every task, so what they
keep at their top level, such as a random generator or an open file, is each task's own.
"""

import gc
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from score.plugins import catalogue, importing, tracing

_HARMLESS = {"jemalloc_bg_thd"}  # This thread of pyarrow's allocator is made to be forked.


def import_plugin(kind: str, path: str) -> None:
    """Load a plug-in, and forget the user's modules. The second round proves that they reload."""
    before = set(sys.modules)
    for _ in range(2):
        catalogue.load(kind, Path(path)).preload()
        importing.import_file.cache_clear()
        for name in sys.modules.keys() - before:
            file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
            if file and tracing.is_users(Path(file)):
                del sys.modules[name]
            else:
                before.add(name)
    if "numba" in sys.modules:
        from numba.core.registry import cpu_target

        cpu_target.target_context.refresh()  # Each fork would do this before its first kernel.


def is_safe(preload: Callable[[], object]) -> bool:
    """Call ``preload`` in silence. False if it failed, or left what forks would lose or share.

    That is a thread, as of CUDA or Java, a process or an open file.
    """
    quiet, kept = os.open(os.devnull, os.O_WRONLY), {stream: os.dup(stream) for stream in (1, 2)}
    try:
        before = _held()
        for stream in kept:
            os.dup2(quiet, stream)
        preload()
        gc.freeze()  # Otherwise each fork's first collection would copy all that was loaded.
        return _held() <= before
    except (Exception, SystemExit):  # A task in a fresh process meets it again, and reports it.
        return False
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        for stream, copy in kept.items():
            os.dup2(copy, stream)
            os.close(copy)
        os.close(quiet)


def _held() -> set[object]:
    held: set[object] = set()
    for thread in Path("/proc/self/task").iterdir():
        if (thread / "comm").read_text().strip() not in _HARMLESS:
            held.add(thread)
    for file in list(Path("/proc/self/fd").iterdir()):
        # The listing's own descriptor is closed by now, and so is no link.
        if file.is_symlink() and str(file.resolve()) not in (os.devnull, "/dev/urandom"):
            held.add(file)
    with suppress(ChildProcessError):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        held.add("a child")
    return held
