"""Draw one data set."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from score.core.contracts import Dataset
from score.plugins import catalogue
from score.workflow.tasks import arrays
from score.writing.files import replacing


def draw(path: Path, options: dict[str, Any], seed: int) -> Dataset:
    plugin = catalogue.load("generators", path)
    arrays.seed_globals(seed)
    return catalogue.run_generator(plugin, seed=seed, options=options)


def generate(scenario: dict[str, Any], seed: int, target: Path) -> dict[str, Any]:
    data = draw(Path(scenario["path"]), scenario["options"], seed)
    X, A = np.ascontiguousarray(data.samples), data.adjacency
    with replacing(target.with_suffix(".npz")) as path, path.open("wb") as file:
        np.savez(file, X=X, A=A)
    return {
        "content": hashlib.sha256(X.tobytes() + A.tobytes()).hexdigest(),
        "bytes": target.with_suffix(".npz").stat().st_size,
        "names": list(data.samples.columns),
        "truth": arrays.edges(A),
        "weight": data.weight,
    }
