"""Fit a plug-in to one data set, under an interpreter of its own."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from score.plugins import foreign
from score.workflow.tasks import arrays

if TYPE_CHECKING:
    from score.workflow.supervisor import Clock


def fit(
    method: dict[str, Any], seed: int, data: Path, scratch: Path, clock: Clock, threads: int
) -> dict[str, Any]:
    X, truth = arrays.load(data)
    given = {"seed": seed, "options": method["options"], "truth": truth, "n_jobs": threads}
    done = foreign.run(method["python"], method["path"], X, scratch=scratch, clock=clock, **given)
    costs = {"seconds": done.seconds, "peak_mb": done.peak_mb}
    return {**costs, "versions": done.versions, **arrays.packed(done.estimate)}
