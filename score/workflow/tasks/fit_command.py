"""Run a command on one data set."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from score.plugins import catalogue, command
from score.workflow.tasks import arrays

if TYPE_CHECKING:
    from score.workflow.supervisor import Clock


def fit(
    method: dict[str, Any], seed: int, data: Path, scratch: Path, clock: Clock, threads: int
) -> dict[str, Any]:
    X, _ = arrays.load(data)
    answer = command.run(
        method["command"], X, seed=seed, options=method["options"], scratch=scratch, clock=clock
    )
    estimate = catalogue.check_estimate(answer, X.shape[1], method["name"])
    return {"seconds": clock.seconds, **arrays.packed(estimate)}
