"""Fit a plug-in or a command to one data set."""

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from score.plugins import catalogue, command, foreign
from score.plugins.blinding import Blinding
from score.plugins.clock import Clock
from score.workflow import processes
from score.workflow.tasks import arrays


def fit(
    method: dict[str, Any],
    X: np.ndarray,
    truth: np.ndarray,
    seed: int,
    scratch: Path,
    clock: Clock,
    threads: int,
) -> dict[str, Any]:
    """The answer and its cost. ``seed`` is the data set's. Only an oracle is given ``truth``."""
    blinding = Blinding(seed, truth)
    X, options = blinding.samples(X), blinding.options(method["options"], method["column_options"])
    given: dict[str, Any] = {"seed": blinding.seed, "options": options}
    record: dict[str, Any] = {}
    if method["command"]:
        answer = command.run(method["command"], X, scratch=scratch, clock=clock, **given)
        estimate = catalogue.check_estimate(answer, X.shape[1], method["name"])
        seconds, cpu_seconds = clock.seconds, clock.cpu_seconds
    elif method["python"]:
        given |= {"truth": blinding.graph(truth), "n_jobs": threads}
        done = foreign.run(
            method["python"], method["path"], X, scratch=scratch, clock=clock, **given
        )
        estimate, seconds, cpu_seconds = done.estimate, done.seconds, done.cpu_seconds
        record["versions"] = done.versions
    else:
        given |= {"truth": blinding.graph(truth), "n_jobs": threads}
        plugin = catalogue.load("baselines", Path(method["path"]))
        plugin.preload()
        arrays.seed_globals(blinding.seed)
        with _timed(clock):
            estimate = catalogue.run_baseline(plugin, X, **given)
        seconds, cpu_seconds = clock.seconds, clock.cpu_seconds
    record |= {"seconds": seconds, "cpu_seconds": cpu_seconds + processes.descendants_cpu_seconds()}
    return record | arrays.packed(blinding.restored(estimate))


@contextmanager
def _timed(clock: Clock) -> Iterator[None]:
    """Run the clock, but not while Numba compiles or loads: a first fit would pay for all."""
    import_module("score.core.graphs")
    gc.freeze()
    gc.set_threshold(700)  # The job raised Python's default for its imports.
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
