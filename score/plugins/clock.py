"""The clock of a fit. It also runs under a method's own interpreter, of Python 3.8 or later."""

from __future__ import annotations

import os
import time


class Clock:
    """Wall and CPU time, counted while it is set running.

    Each start and stop is written to ``pipe``, so that a supervisor can enforce a time limit.
    """

    def __init__(self, pipe: int | None = None) -> None:
        self._pipe = pipe
        self._spent = 0.0, 0.0
        self._since: tuple[float, float] | None = None

    @property
    def seconds(self) -> float:
        return self._read()[0]

    @property
    def cpu_seconds(self) -> float:
        """Of every thread of this process, and of the child processes that have ended."""
        return self._read()[1]

    def set(self, running: bool) -> None:
        self._spent, self._since = self._read(), _now() if running else None
        if self._pipe is not None:
            os.write(self._pipe, bytes([running]))

    def _read(self) -> tuple[float, float]:
        if self._since is None:
            return self._spent
        wall, cpu = _now()
        return self._spent[0] + wall - self._since[0], self._spent[1] + cpu - self._since[1]


def _now() -> tuple[float, float]:
    times = os.times()
    return time.perf_counter(), time.process_time() + times.children_user + times.children_system
