"""How far a run has come, read from its fits' records, and the time that it still needs."""

import time
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

from score.workflow import records
from score.workflow.cache import Cache
from score.workflow.records import Record


@dataclass(frozen=True)
class Fit:
    job: str
    label: str
    scenario: str
    seed: int


class Progress:
    """The fits of a plan. ``active`` says whether a run of it is under way.

    waiting: the fits with no record yet. running: since when some of those have been at work.
    done: the number of the others, by label and status. failed: those not ok, with their records.
    """

    def __init__(self, plan: Record, active: bool = True) -> None:
        self.plan, self.active, self.cache = plan, active, Cache(plan)
        self.waiting = [
            Fit(name, job["label"], job["scenario"], seed)
            for name, job in records.jobs_of(plan, "fit").items()
            for seed in job["seeds"]
        ]
        self.total, self.at_once = len(self.waiting), 1
        self.running: dict[Fit, float] = {}
        self.done: Counter[tuple[str, str]] = Counter()
        self.failed: dict[Fit, Record] = {}
        self._times: dict[object, list[float]] = defaultdict(list)
        self._data: dict[tuple[str, int], Record] = {}
        self.update()

    def update(self) -> None:
        self.running, by_job, waiting = {}, defaultdict(list), []
        for fit in self.waiting:
            by_job[fit.job].append(fit)
        absent: set[tuple[str, int]] = set()
        for name, fits in by_job.items():
            output = records.by_seed(self.cache.folder / name) if self._is_final(name) else {}
            for fit in fits:
                if record := output.get(fit.seed) or self._record(fit, absent):
                    self._count(fit, record)
                else:
                    waiting.append(fit)
        self.waiting, self.at_once = waiting, max(self.at_once, len(self.running))

    def seconds_left(self, at_once: int | None = None) -> float | None:
        """Each fit is taken to last as long as the finished ones most like it. None before any."""
        means = {kind: fmean(times) for kind, times in self._times.items()}
        if not means:
            return None
        now, left = time.time(), [0.0]
        for fit in self.waiting:
            usual = next(means[kind] for kind in _kinds(fit) if kind in means)
            left.append(max(usual - (now - self.running.get(fit, now)), 0.1 * usual))
        return max(sum(left) / (at_once or self.at_once), *left)

    def time_left(self, at_once: int | None = None) -> str:
        seconds = self.seconds_left(at_once)
        if seconds is None:
            return "time left not known yet"
        for unit, size in (("h", 3600), ("min", 60)):
            if seconds >= 2 * size:
                return f"about {seconds / size:.0f} {unit} left"
        return f"about {max(seconds, 1):.0f} s left"

    def _is_final(self, name: str) -> bool:
        """Whether the job's output is there, and is not one that this run is to replace."""
        try:
            written = (self.cache.folder / name).stat().st_mtime
        except OSError:
            return False
        return not self.plan["refit"] or written > self.plan["time"]

    def _record(self, fit: Fit, absent: set[tuple[str, int]]) -> Record | None:
        """The record of a fit whose job has not ended. If there is none, note whether it runs."""
        folder, job, place = self.cache.folder, self.plan["jobs"][fit.job], (fit.scenario, fit.seed)
        if place not in self._data and place not in absent:
            scenario = self.plan["scenarios"][fit.scenario]
            if data := self.cache.reusable(self.cache.data_path(*place), scenario, False):
                self._data[place] = {key: data.get(key) for key in ("seed", "content")}
            else:
                absent.add(place)
        choice = records.read(folder / job["needs"][0]) if job["needs"] else {"winner": 0}
        if place in absent or "winner" not in choice:
            return None
        method = self.plan["methods"][job["methods"][choice["winner"]]]
        path = self.cache.fit_path(fit.scenario, method, self._data[place])
        if path.exists() and (
            record := self.cache.reusable(path, method, self.cache.is_repeated(fit.job))
        ):
            return record
        with suppress(OSError):  # A fit starts its log first. An older log is a dead run's.
            began = (folder / fit.job).with_name(f"{path.stem}.log").stat().st_mtime
            if self.active and began > self.plan["time"]:
                self.running[fit] = began
        return None

    def _count(self, fit: Fit, record: Record) -> None:
        self.done[fit.label, record["status"]] += 1
        if record["status"] != "ok":
            self.failed[fit] = record
        for kind in _kinds(fit):
            self._times[kind].append(record.get("elapsed", 0))


def _kinds(fit: Fit) -> list[object]:
    return [(fit.label, fit.scenario), fit.label, None]
