"""Run a task in a child process, so that a crash, a kill or a hang becomes a record."""

import errno
import json
import os
import select
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import psutil

from score.plugins.clock import Clock
from score.plugins.exits import Killed
from score.workflow import logs, processes
from score.workflow.outcomes import cause, is_full, is_out_of_room
from score.workflow.records import Record

_UNTIMED_SECONDS = 300  # allowed on top of the limit, for all that the clock leaves out
_POLL_SECONDS = 0.2
Task = Callable[[Clock], Record]


def supervise(task: Task, log: Path, scratch: Path, timeout: float | None, owner: int) -> Record:
    """The task's record, with ``status``, ``peak_mb`` and, for a failure, ``note``.

    Its output goes to ``log``, and no process that it starts outlives it. If the process ``owner``
    ends, so does this one, with no record. A full disk is no failure of the task, and is raised.
    """
    answer = scratch / "record.json"
    answer.unlink(missing_ok=True)
    processes.adopt_orphans()
    output, writer = logs.start_writer(log)
    events, announce = os.pipe()
    lifeline, held = os.pipe()
    child = os.fork()
    if child == 0:
        os.close(held)
        _serve(task, output, answer, announce, lifeline)
    os.close(announce)
    os.close(output)

    started, clock, timed_out = time.monotonic(), Clock(), False
    listening = [events]
    while True:
        pid, status, usage = os.wait4(child, os.WNOHANG)
        if pid:
            break
        overall = time.monotonic() - started - _UNTIMED_SECONDS
        late = timeout is not None and max(clock.seconds, overall) > timeout
        if late or not processes.is_alive(owner):
            processes.kill_descendants(spared=writer)
            _, status, usage = os.wait4(child, 0)
            timed_out = late
            break
        # The pipe closes as the child ends, which wakes this at once.
        if select.select(listening, [], [], _POLL_SECONDS if listening else 0.005)[0]:
            if news := os.read(events, 4096):
                clock.set(bool(news[-1]))
            else:
                listening = []
    seconds = clock.seconds
    for pipe in (events, lifeline, held):
        os.close(pipe)
    processes.kill_descendants(spared=writer)
    with suppress(psutil.Error):
        psutil.Process(writer).wait(10)

    code = os.waitstatus_to_exitcode(status)
    if code == 0 and answer.exists():
        record = {"status": "ok", "seconds": seconds} | json.loads(answer.read_bytes())
        timed_out = timeout is not None and record["seconds"] > timeout
    elif code < 0:
        hint = " (out of memory?)" if code == -signal.SIGKILL else ""
        note = f"killed by signal {-code}: {signal.strsignal(-code)}{hint}"
        record = {"status": "error", "seconds": seconds, "note": note, "killed": True}
    else:
        note = f"the process ended with exit status {code} before it answered"
        record = {"status": "error", "seconds": seconds, "note": note}
    failed = record["status"] != "ok"
    if timed_out:
        record = {"status": "timeout", "seconds": seconds, "note": f"timed out at {timeout:g} s"}
    elif record.pop("no_room", False) or (failed and (is_full(scratch) or is_full(log.parent))):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    elif record.pop("killed", False):
        # Someone may be killing the whole run, process by process. That is no failure of the task.
        time.sleep(1)
    processes.require_alive(owner)
    if record["status"] != "ok":
        with log.open("a", errors="replace") as file:
            print(f"{record['status']}: {record['note']}", file=file)
    peak = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return record | {"peak_mb": peak}


def _serve(task: Task, output: int, answer: Path, announce: int, lifeline: int) -> NoReturn:
    code = 1
    try:
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(output, 1)
        os.dup2(output, 2)
        # New streams: the old ones remember whether what they wrote to before could seek.
        sys.stdout, sys.stderr = (
            os.fdopen(stream, "w", buffering=1, errors="replace", closefd=False)
            for stream in (1, 2)
        )
        processes.adopt_orphans()
        threading.Thread(target=_end_with_supervisor, args=(lifeline,), daemon=True).start()
        try:
            answer.write_text(json.dumps(task(Clock(announce))))
        except BaseException as error:
            traceback.print_exc()
            flags = {"killed": isinstance(error, Killed), "no_room": is_out_of_room(error)}
            answer.write_text(json.dumps({"status": "error", "note": cause(error), **flags}))
        sys.stdout.flush()
        code = 0
        if sys.platform != "linux":  # where the supervisor cannot adopt them
            processes.kill_descendants()
    finally:
        os._exit(code)


def _end_with_supervisor(lifeline: int) -> None:
    os.read(lifeline, 1)
    processes.kill_descendants()
    os.kill(os.getpid(), signal.SIGKILL)
