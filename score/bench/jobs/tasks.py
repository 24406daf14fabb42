"""The work of the generate, fit and evaluate jobs. Each returns its record."""

from __future__ import annotations

import gc
import hashlib
import os
import random
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np

from score.bench.jobs.store import Record
from score.bench.jobs.supervisor import Clock, cause
from score.core.contracts import Estimate
from score.plugins import catalogue
from score.writing.files import replacing


def generate(scenario: Record, seed: int, target: Path) -> Record:
    plugin = catalogue.load("generators", Path(scenario["path"]))
    _seed_globals(seed)
    data = catalogue.run_generator(plugin, seed=seed, options=scenario["options"])
    X, A = np.ascontiguousarray(data.samples), data.adjacency
    with replacing(target.with_suffix(".npz")) as path, path.open("wb") as file:
        np.savez(file, X=X, A=A)
    content = hashlib.sha256(X.tobytes() + A.tobytes()).hexdigest()
    return {"content": content, "names": list(data.samples.columns), "truth": _edges(A)}


def fit(method: Record, seed: int, data: Path, scratch: Path, clock: Clock) -> Record:
    X, truth = _arrays(data)
    options = method["options"]
    if method["command"]:
        from score.plugins import command

        graph = command.run(
            method["command"], X, seed=seed, options=options, scratch=scratch, clock=clock
        )
        estimate = catalogue.check_estimate(graph, X.shape[1], method["name"])
    else:
        plugin = catalogue.load("baselines", Path(method["path"]))
        # Not the seed itself, or the method would replay the very draws that made its data.
        _seed_globals(seed ^ 0x5EED5EED)
        with _timed(clock):
            estimate = catalogue.run_baseline(
                plugin, X, seed=seed, options=options, truth=truth, n_jobs=1
            )
    return {
        "seconds": clock.seconds,
        "note": estimate.note,
        "edges": None if estimate.adjacency is None else _edges(estimate.adjacency),
        "order": None if estimate.order is None else estimate.order.tolist(),
        "p_values": _tests(estimate.p_values),
    }


def evaluate(metrics: list[Record], data: Path, fits: dict[str, Record]) -> Record:
    """Every metric for every fit of one data set. One that raises costs only its own cell."""
    from score.evaluation import sortability

    X, truth = _arrays(data)
    faults: dict[str, list[str]] = {}

    def guarded(
        name: str, affected: list[str], compute: Callable[[], float | None]
    ) -> float | None:
        try:
            return compute()
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in a Rust library is no Exception
            traceback.print_exc()
            for path in affected:
                faults.setdefault(path, []).append(f"the metric {name} failed: {cause(error)}")
            return None

    def measure(metric: Record, estimate: Estimate) -> float | None:
        _seed_globals(0)
        return catalogue.run_metric(
            catalogue.load("metrics", Path(metric["path"])), truth, estimate
        )

    shared = {
        name: guarded(name, list(fits), partial(getattr(sortability, name), X, truth))
        for name in ("varsortability", "r2_sortability")
    }
    values = {}
    for path, record in fits.items():
        if record["status"] == "ok":
            estimate = _estimate(record, len(truth))
            values[path] = {
                m["name"]: guarded(m["name"], [path], partial(measure, m, estimate))
                for m in metrics
            }
    return {"shared": shared, "values": values, "faults": faults}


@contextmanager
def _timed(clock: Clock) -> Iterator[None]:
    """Run the clock, but not while Numba compiles or loads: a first fit would pay for all."""
    import_module("score.graphs")
    gc.freeze()
    gc.set_threshold(700)  # Python's own, which the job raised for its imports
    if "numba" in sys.modules:
        from numba.core import event

        class Pause(event.Listener):
            depth, pid = 0, os.getpid()

            def move(self, step: int) -> None:
                self.depth += step
                if self.depth == max(step, 0) and os.getpid() == self.pid:
                    clock.set(self.depth == 0)

            def on_start(self, _: object) -> None:
                self.move(1)

            def on_end(self, _: object) -> None:
                self.move(-1)

        event.register("numba:compiler_lock", Pause())
    clock.set(True)
    yield
    clock.set(False)


def _seed_globals(seed: int) -> None:
    """Make even a plug-in that ignores ``seed`` repeatable."""
    random.seed(seed)
    np.random.seed(seed)


def _arrays(data: Path) -> tuple[np.ndarray, np.ndarray]:
    with np.load(data.with_suffix(".npz")) as arrays:
        return arrays["X"], arrays["A"]


def _edges(A: np.ndarray) -> list[list[int]]:
    return np.argwhere(A).tolist()


def _tests(p_values: np.ndarray | None) -> list[list[float]] | None:
    """[cause, effect, p] for each test that was made."""
    if p_values is None:
        return None
    return [[i, j, float(p_values[i, j])] for i, j in _edges(~np.isnan(p_values))]


def _estimate(record: Record, d: int) -> Estimate:
    A = None
    if record["edges"] is not None:
        A = np.zeros((d, d), np.int8)
        causes, effects = np.array(record["edges"], np.intp).reshape(-1, 2).T
        A[causes, effects] = 1
    order = None if record["order"] is None else np.array(record["order"], np.intp)
    p_values = None
    if record["p_values"] is not None:
        p_values = np.full((d, d), np.nan)
        for i, j, p in record["p_values"]:
            p_values[i, j] = p
    return Estimate(A, order, p_values, record["note"])
