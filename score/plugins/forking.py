"""Share a plug-in's imports among many fits, each in a fork. For Linux, and Python 3.8 or later.

Only installed packages are shared. The user's own files run afresh in every fit, so what they
keep at their top level, such as a random generator or an open file, is each fit's own.
"""

from __future__ import annotations

import os
import socket
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from multiprocessing.reduction import recvfds
from pathlib import Path

from score.plugins import importing
from score.plugins.plugin import load

_PACKAGE = Path(__file__).resolve().parents[1]
_HARMLESS = {"jemalloc_bg_thd"}  # pyarrow's allocator, which is made to be forked


def rehearse(kind: str, path: Path, files: Iterable[str]) -> None:
    """Load a plug-in, and forget it and the user's other ``files``. Twice, as a trial."""
    own = {str(path), *(file for file in files if _PACKAGE not in Path(file).parents)}
    for _ in range(2):
        load(kind, path).preload()
        importing.import_file.cache_clear()
        for name, module in list(sys.modules.items()):
            if getattr(module, "__dict__", {}).get("__file__") in own:
                del sys.modules[name]


def is_safe(warm: Callable[[], object]) -> bool:
    """Call ``warm`` in silence. False if it failed, or left what forks would lose or share.

    That is a thread, as of CUDA or Java, a process or an open file.
    """
    quiet, kept = os.open(os.devnull, os.O_WRONLY), {stream: os.dup(stream) for stream in (1, 2)}
    try:
        before = _held()
        for stream in kept:
            os.dup2(quiet, stream)
        warm()
        return _held() <= before
    except (Exception, SystemExit):  # a fit from a fresh process will meet it again, and say so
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
        # The listing's own is closed by now.
        if file.is_symlink() and str(file.resolve()) not in (os.devnull, "/dev/urandom"):
            held.add(file)
    with suppress(ChildProcessError):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        held.add("a child")
    return held


def serve(line: socket.socket, fit: Callable[[Path, int], object]) -> None:
    """Fork for each request, until the line closes. ``foreign.run`` is the other end.

    A request is four open files: the fit's folder, its output, the pipe that ``fit`` is given,
    and the one that takes its exit status and its peak memory in KiB.
    """
    while True:
        try:
            folder, output, started, ended = files = recvfds(line, 4)
        except EOFError:
            return
        if (child := os.fork()) == 0:
            try:
                line.close()
                os.close(ended)
                os.dup2(output, 1)
                os.dup2(output, 2)
                fit(Path(f"/proc/self/fd/{folder}").resolve(), started)
            finally:
                os._exit(1)
        for file in files[:3]:
            os.close(file)
        _, status, usage = os.wait4(child, 0)
        code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
        with suppress(BrokenPipeError):  # the fit timed out
            os.write(ended, f"{code} {usage.ru_maxrss}".encode())
        os.close(ended)
