"""A worker of a queue, or else a single job, as the Snakefile runs it:

    python -m score.workflow.worker JOBS_FOLDER RECORD OWNER_PID [lost]

worker ─ runner ─ task. The worker claims jobs, and stays light. A runner imports what they need,
once, and supervises each in a fork of itself. If it is killed, that costs the one job.
"""

import fcntl
import os
import signal
import sys
import time
from multiprocessing.connection import Connection, Pipe
from pathlib import Path

from score.workflow import job, processes, queues, store
from score.workflow.outcomes import POSTPONED
from score.workflow.warming import Warmth

_POLL_SECONDS = 0.1
_WARMING_SECONDS = 300
_STARTED, _ENDED = "started", "ended"


class Worker:
    def __init__(self, folder: Path, owner: int) -> None:
        self.folder, self.owner = folder, owner
        self.plan = store.read(folder / "plan.json")
        self.queues = queues.queues(self.plan)
        names = (name for names in self.queues.values() for name in names)
        self.places = {name: place for place, name in enumerate(names)}
        self.claims = os.open(folder / "claims", os.O_RDWR | os.O_CREAT, 0o666)
        self.runners: dict[str, tuple[int, Connection]] = {}  # by rule
        self.cold: set[str] = set()  # rules whose imports cannot be shared
        self.postponed = False

    def drain(self, queue: str) -> None:
        """Also score each data set whose last fit has ended here, for the rows so far."""
        scorings = {
            n: j["needs"] for n, j in self.plan["jobs"]["evaluate"].items() if "stored" in j
        }
        scoring = {fit: name for name, needs in scorings.items() for fit in needs[1:]}
        for name in self.queues[queue]:
            if self._take(name) and name in scoring:
                needs = scorings[scoring[name]]
                if all((self.folder / need).exists() for need in needs):
                    self._take(scoring[name])

    def dismiss(self) -> None:
        processes.kill_descendants()
        for runner, _ in self.runners.values():
            os.waitpid(runner, 0)  # so that its CPU time is counted as this process's
        processes.reap()
        self.runners.clear()

    def _take(self, name: str) -> bool:
        """A claim is a lock on one byte of a file, which the system frees however this ends."""
        try:
            fcntl.lockf(self.claims, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, self.places[name])
        except (BlockingIOError, PermissionError):
            return False
        if free := not (self.folder / name).exists():
            self._run(name)
        fcntl.lockf(self.claims, fcntl.LOCK_UN, 1, self.places[name])
        return free

    def _run(self, name: str) -> None:
        rule, started = name.partition("/")[0], False
        if rule not in self.runners:
            self.runners[rule] = self._start(rule)
        runner, line = self.runners[rule]
        try:
            line.send(name)
            started = self._answer(runner, line) == _STARTED
            if self._answer(runner, line) == _ENDED:
                return
        except (EOFError, ConnectionError):
            pass
        del self.runners[rule]
        status = os.waitstatus_to_exitcode(os.waitpid(runner, 0)[1])
        self.dismiss()
        if status == POSTPONED:
            self.postponed = True
        elif started or rule in self.cold:
            job.Job(self.folder, name, self.owner, self.plan).lost()
        else:
            self.cold.add(rule)
            self._run(name)

    def _answer(self, runner: int, line: Connection) -> str:
        """The line may outlast the runner, in what a task has forked."""
        while True:
            ready = line.poll(_POLL_SECONDS)
            if not processes.is_alive(self.owner):
                raise SystemExit("the run has ended")
            if ready:
                return line.recv()
            if not processes.is_alive(runner):
                raise EOFError

    def _start(self, rule: str) -> tuple[int, Connection]:
        near, far = Pipe()
        if (runner := os.fork()) == 0:
            near.close()
            self._serve(far, None if rule in self.cold else Warmth())
        far.close()
        return runner, near

    def _serve(self, line: Connection, warmth: Warmth | None) -> None:
        status, worker, granted = 1, os.getppid(), os.environ.get("OMP_NUM_THREADS")
        try:
            while True:
                one = job.Job(self.folder, line.recv(), worker, self.plan)
                one.granted = granted
                if warmth:
                    signal.alarm(_WARMING_SECONDS)
                    if not warmth.prepare(one):
                        break
                    signal.alarm(0)
                line.send(_STARTED)
                with job.postponing(one.name):
                    one.run()
                processes.reap()
                line.send(_ENDED)
        except SystemExit as ending:
            status = POSTPONED if ending.code == POSTPONED else 1
        except (EOFError, ConnectionError):
            pass
        except Exception:
            sys.excepthook(*sys.exc_info())
        finally:
            os._exit(status)


def main(folder: str, name: str, owner: str, lost: str = "") -> None:
    queue = queues.queue_of(name)
    if queue is None:
        job.main(folder, name, owner, lost)
        return
    job.set_up(lost)
    if lost:  # the worker itself was killed, which is no job's failure
        time.sleep(1)  # if the whole run is being killed, this ends too
    processes.adopt_orphans()
    with job.postponing(name):
        worker = Worker(Path(folder), int(owner))
        try:
            worker.drain(queue)
        finally:
            worker.dismiss()
        if worker.postponed:
            raise SystemExit(POSTPONED)
        store.write(Path(folder, name), {})


if __name__ == "__main__":
    main(*sys.argv[1:])
