"""Generate one data set."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from score.core.contracts import Dataset
from score.plugins import catalogue
from score.workflow.tasks import arrays
from score.writing.files import replacing


def sample(path: Path, options: dict[str, Any], seed: int) -> Dataset:
    plugin = catalogue.load("generators", path)
    arrays.seed_globals(seed)
    return catalogue.run_generator(plugin, seed=seed, options=options)


def generate(scenario: dict[str, Any], seed: int, jobs: Path, folder: str) -> dict[str, Any]:
    """Save the arrays under ``jobs / folder``, named by their content, and describe them."""
    data = sample(Path(scenario["path"]), scenario["options"], seed)
    X, A = np.ascontiguousarray(data.samples), data.adjacency
    content = hashlib.sha256(X.tobytes() + A.tobytes()).hexdigest()[:16]
    name = f"{folder}/data/seed{seed}.{content}.npz"
    with replacing(jobs / name) as path, path.open("wb") as file:
        np.savez(file, X=X, A=A)
    return {
        "content": content,
        "arrays": name,
        "bytes": (jobs / name).stat().st_size,
        "names": list(data.samples.columns),
        "truth": arrays.edges(A),
        "confounded": arrays.unordered(data.confounded),
        "weight": data.weight,
    }
