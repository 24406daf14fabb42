"""How far a run has come, read from its jobs' files, and the time that it still needs."""

import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import fmean

from score.workflow import store
from score.workflow.store import Record


class Progress:
    """The fits of a plan. ``waiting`` are those with no record yet, the ``running`` among them.

    done: the number of records, by method and status. running: since when, by name.
    """

    def __init__(self, plan: Record, active: bool = True) -> None:
        self.plan, self.active = plan, active
        self.folder = Path(plan["out"]) / "jobs"
        self.total = len(plan["jobs"]["fit"])
        self.waiting: dict[str, Record] = dict(plan["jobs"]["fit"])
        self.running: dict[str, float] = {}
        self.done: Counter[tuple[str, str]] = Counter()
        self.at_once = 1
        self._times: dict[object, list[float]] = defaultdict(list)
        self.update()

    def update(self) -> None:
        self.running = {}
        for name, job in list(self.waiting.items()):
            if record := store.read(self.folder / name):
                del self.waiting[name]
                self.done[self.label(job), record["status"]] += 1
                for kind in self._kinds(job):
                    self._times[kind].append(record.get("elapsed", 0))
            elif self.active:
                with suppress(OSError):  # a job starts its log first; an older one is a dead run's
                    if (touched := store.log_of(self.folder / name).stat().st_mtime) > self.plan[
                        "time"
                    ]:
                        self.running[name] = touched
        self.at_once = max(self.at_once, len(self.running))

    def label(self, job: Record) -> str:
        return self.plan["methods"][job["method"]]["label"]

    def seconds_left(self, at_once: int | None = None) -> float | None:
        """Each fit is taken to last as long as the finished ones most like it. None before any."""
        means = {kind: fmean(times) for kind, times in self._times.items()}
        if not means:
            return None
        now, left = time.time(), [0.0]
        for name, job in self.waiting.items():
            usual = next(means[kind] for kind in self._kinds(job) if kind in means)
            left.append(max(usual - (now - self.running.get(name, now)), 0.1 * usual))
        return max(sum(left) / (at_once or self.at_once), *left)

    def time_left(self, at_once: int | None = None) -> str:
        seconds = self.seconds_left(at_once)
        if seconds is None:
            return "time left not known yet"
        for unit, size in (("h", 3600), ("min", 60)):
            if seconds >= 2 * size:
                return f"about {seconds / size:.0f} {unit} left"
        return f"about {max(seconds, 1):.0f} s left"

    @staticmethod
    def _kinds(job: Record) -> list[object]:
        return [(job["method"], job["scenario"]), job["method"], None]
