"""Work through a batch of seeds, importing once.

The job's process stays small, and forks a worker. The worker imports what the tasks need, and
supervises each in a fork of its own. If the worker is killed, as for want of memory, that costs
the one seed, and a new worker takes the rest.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection, Pipe
from typing import Any, NoReturn

from score.workflow import preloading, processes
from score.workflow.records import Record

_POLL_SECONDS = 0.1
_PRELOAD_SECONDS = 300
_READY = "ready"


def run(
    seeds: list[int], work: Callable[[int], Record], preload: Callable[[], object], owner: int
) -> Iterator[tuple[int, Record | None]]:
    """Each seed with the record from ``work``, or with None if its worker was killed.

    An exception in ``work`` is raised here. If the process ``owner`` ends, so does this one.
    """
    processes.adopt_orphans()
    waiting, shares_imports = list(seeds), len(seeds) > 1 and sys.platform == "linux"
    while waiting:
        near, far = Pipe(duplex=False)
        sys.stdout.flush()
        if (worker := os.fork()) == 0:
            near.close()
            _serve(far, waiting, work, preload if shares_imports else None)
        far.close()
        is_ready = False
        try:
            is_ready = _receive(near, worker, owner) == _READY
            while waiting:
                record = _receive(near, worker, owner)
                yield waiting.pop(0), record
        except EOFError:
            pass
        finally:
            near.close()
            processes.kill_descendants()
            os.waitpid(worker, 0)
            processes.reap()
        if waiting and shares_imports and not is_ready:
            shares_imports = False
        elif waiting:
            time.sleep(1)  # If the whole run is being killed, this process ends too.
            processes.require_alive(owner)
            yield waiting.pop(0), None


def _receive(line: Connection, worker: int, owner: int) -> Any:
    """The pipe may outlast the worker, in a process that a task has forked."""
    while True:
        has_ended = not processes.is_alive(worker)
        has_message = line.poll(_POLL_SECONDS)
        processes.require_alive(owner)
        if has_message:
            if isinstance(message := line.recv(), BaseException):
                raise message
            return message
        if has_ended:
            raise EOFError


def _serve(
    line: Connection,
    seeds: list[int],
    work: Callable[[int], Record],
    preload: Callable[[], object] | None,
) -> NoReturn:
    try:
        signal.alarm(_PRELOAD_SECONDS)
        if preload is None or preloading.is_safe(preload):
            signal.alarm(0)
            line.send(_READY)
            for seed in seeds:
                line.send(work(seed))
                processes.reap()
    except BaseException as error:
        line.send(error)
    finally:
        os._exit(0)
