"""Fit a plug-in to one data set."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from score.plugins import catalogue
from score.workflow.tasks import arrays

if TYPE_CHECKING:
    from score.workflow.supervisor import Clock


def fit(
    method: dict[str, Any], seed: int, data: Path, scratch: Path, clock: Clock, threads: int
) -> dict[str, Any]:
    X, truth = arrays.load(data)
    plugin = catalogue.load("baselines", Path(method["path"]))
    plugin.preload()
    # Not the seed itself, or the method would replay the very draws that made its data.
    arrays.seed_globals(seed ^ 0x5EED5EED)
    with _timed(clock):
        estimate = catalogue.run_baseline(
            plugin, X, seed=seed, options=method["options"], truth=truth, n_jobs=threads
        )
    return {"seconds": clock.seconds, **arrays.packed(estimate)}


@contextmanager
def _timed(clock: Clock) -> Iterator[None]:
    """Run the clock, but not while Numba compiles or loads: a first fit would pay for all."""
    import_module("score.core.graphs")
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
