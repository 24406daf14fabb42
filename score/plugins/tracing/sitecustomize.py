"""Note each file that Python opens. For Python 3.8 or later, with no other package.

A traced fit has this folder on its ``PYTHONPATH``, so any Python that it starts runs this first.
"""

from __future__ import annotations

import os
import sys
from contextlib import suppress
from importlib import import_module

#: The environment variable that names the file of events.
EVENTS = "SCORE_TRACE"
READ, WRITE, RUN, ABSENT = b"r", b"w", b"x", b"a"
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
#: For each audit event, what it does with a file, and which of its arguments names the file.
_AUDITED = {
    "open": (READ, 0),
    "import": (READ, 1),
    "ctypes.dlopen": (RUN, 0),
    "sqlite3.connect": (RUN, 0),
    "os.rename": (WRITE, 1),
    "os.system": (RUN, 0),
    "os.exec": (RUN, 1),
    "os.posix_spawn": (RUN, 1),
    "subprocess.Popen": (RUN, 1),
}


def start(events: str) -> None:
    """Append each event at once, so that a crash loses none: a letter, a text and a zero byte."""
    file = os.open(events, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
    prefixes = {os.fsencode(prefix + os.sep) for prefix in (sys.prefix, sys.base_prefix)}
    here = os.getcwdb() + b"/"  # noqa: PTH109
    # Counting a fit's CPU time reads a file under /proc for every process on the machine.
    skipped = (b"/proc/", *(prefix for prefix in prefixes if not here.startswith(prefix)))
    seen = set()

    def hook(event: str, arguments: tuple) -> None:
        if event not in _AUDITED:
            return
        kind, position = _AUDITED[event]
        if event == "open" and arguments[2] & _WRITING:
            kind = WRITE
        named = arguments[position]
        with suppress(TypeError, ValueError, OSError):  # A file may also be named by its number.
            for text in map(os.fsencode, named if isinstance(named, (list, tuple)) else [named]):
                text = text if kind == RUN else os.path.abspath(text)  # noqa: PTH100
                if not text.startswith(skipped) and kind + text not in seen:
                    seen.add(kind + text)
                    is_absent = kind == READ and not os.access(text, os.F_OK)
                    os.write(file, (ABSENT if is_absent else kind) + text + b"\0")

    sys.addaudithook(hook)


if __name__ == "sitecustomize":
    with suppress(KeyError, OSError):
        start(os.environ[EVENTS])
    # Give way to the interpreter's own module of this name, if it has one.
    sys.path[:] = [entry for entry in sys.path if entry != __file__.rpartition(os.sep)[0]]
    ours = sys.modules.pop(__name__)
    with suppress(ImportError):
        import_module(__name__)
    sys.modules.setdefault(__name__, ours)
