"""Whole fits of a baseline, with the accuracy of the graph that they give."""

import tempfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cases import timed
from isolation import Measurement

import score
from score.plugins import catalogue, foreign

ROOT = Path(__file__).resolve().parent.parent


class Data(NamedTuple):
    """rows: how many of the first the method sees, if not all."""

    graph: str
    d: int
    n: int = 1000
    seed: int = 1000
    rows: int | None = None

    def __str__(self) -> str:
        rows = f"{self.rows:,} of " if self.rows else ""
        return f"{self.graph}, d = {self.d}, n = {rows}{self.n:,}, seed {self.seed}"

    def draw(self) -> tuple[np.ndarray, np.ndarray]:
        data = score.simulate(self.graph, self.d, self.n, seed=self.seed)
        return data.samples.to_numpy()[: self.rows], data.adjacency


def ours(name: str, options: dict[str, Any], data: Data, cores: int) -> Measurement:
    def fit(X: np.ndarray, **more: Any) -> score.Estimate:
        return catalogue.run_baseline(plugin, X, seed=0, options=options | more, n_jobs=cores)

    plugin, (X, truth) = catalogue.find("baselines", name), data.draw()
    # A small fit loads the compiled code.
    fit(X[:200, :6], **{"neighbours": True, "max_steps": 100} if name == "grandag" else {})
    done = timed(lambda: fit(X), 3 if name in ("score", "cam") else 1)
    return _judged(done["seconds"], done["answer"], truth)


def peer(name: str, environment: str, data: Data) -> Measurement:
    python = ROOT / environment / "bin" / "python"
    if not python.exists():
        raise ImportError(environment)
    (X, truth), path = data.draw(), catalogue.locate("baselines", name)
    with tempfile.TemporaryDirectory() as scratch:
        done = foreign.run(str(python), path, X, seed=0, options={}, scratch=Path(scratch))
    versions = ", ".join(map(" ".join, done.versions.items()))
    return _judged(done.seconds, done.estimate, truth) | {"external": True, "versions": versions}


def _judged(seconds: float, estimate: score.Estimate, truth: np.ndarray) -> Measurement:
    metrics = (catalogue.find("metrics", name) for name in ("shd", "shd_cpdag"))
    values = {metric.name: catalogue.run_metric(metric, truth, estimate) for metric in metrics}
    return {"seconds": seconds, "answer": estimate.adjacency, **values}
