"""Single steps: ours and the peers', all on one data set. A missing peer raises ImportError."""

import logging
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from isolation import Measurement

import score

D, N, ETA, CUTOFF = 50, 1000, 0.001, 0.001


def samples() -> np.ndarray:
    return score.simulate("ER4", D, N, "gauss", seed=1000).samples.to_numpy()


def timed(function: Callable[[], Any], repeats: int = 1) -> Measurement:
    """The median time. With repeats, a first run that loads compiled code is left out."""
    times = []
    for _ in range(repeats + (repeats > 1)):
        start = time.perf_counter()
        answer = function()
        times.append(time.perf_counter() - start)
    return {"seconds": median(times[-repeats:]), "answer": answer}


def order() -> Measurement:
    X = samples()
    return timed(lambda: score.SCORE(pruner=None).fit(X).order_, 5)


def literal_order() -> Measurement:
    def run() -> np.ndarray:
        remaining, leaves = list(range(D)), []
        while len(remaining) > 1:
            differences = X[:, None, remaining] - X[None, :, remaining]
            squares = differences**2
            distances = np.sqrt(squares.sum(axis=2))
            s = np.quantile(distances, 0.5, method="lower")
            K = np.exp(-(distances**2) / (2 * s**2)) / s
            g = -np.einsum("ab,abj->aj", K, differences) / s**2
            h = np.einsum("ab,abj->aj", K, squares / s**4 - 1 / s**2)
            inverse = np.linalg.inv(K + ETA * np.eye(N))
            H = inverse @ h - (inverse @ g) ** 2
            leaves.append(remaining.pop(H.var(axis=0).argmin()))
        return np.array(remaining + leaves[::-1])

    X = samples()
    return timed(run)


def _ordered() -> np.ndarray:
    X = samples()
    return X[:, score.SCORE(pruner=None).fit(X).order_]


def pruning(pruner: str = "gam") -> Measurement:
    X, model = _ordered(), score.SortAndPrune(np.arange(D), pruner=pruner)
    if pruner == "pygam":
        import_module("pygam")  # not timed
    return timed(lambda: model.fit(X).adjacency_, 5 if pruner == "gam" else 1)


def pygam() -> Measurement:
    return pruning("pygam")


def mgcv_pruning() -> Measurement:
    probe = ["Rscript", "-e", "library(mgcv)"]
    if not shutil.which("Rscript") or subprocess.run(probe, capture_output=True).returncode:
        raise ImportError("R with mgcv")
    with tempfile.TemporaryDirectory() as folder:
        data, result = Path(folder, "data.csv"), Path(folder, "p.csv")
        header = ",".join(f"x{j}" for j in range(D))
        np.savetxt(data, _ordered(), delimiter=",", header=header, comments="")
        command = ["Rscript", str(Path(__file__).with_name("prune.R")), str(data), str(result)]
        seconds, version = subprocess.check_output(command, text=True).split()
        kept = np.loadtxt(result, delimiter=",") < CUTOFF
    return {"seconds": float(seconds), "answer": kept, "version": version, "external": True}


def _per_step(train: Callable[[int], Any], repeats: int) -> Measurement:
    """The mean of steps 101 to 300, before many inputs have been masked."""
    train(2)
    short, long = (timed(partial(train, k), repeats)["seconds"] for k in (100, 300))
    return {"seconds": (long - short) / 200}


def grandag_step(neighbours: bool) -> Measurement:
    from score.estimators.grandag.training import learn_jacobian
    from score.estimators.grandag.trees import tree_neighbours

    X, rng = samples(), np.random.default_rng(0)
    inputs = tree_neighbours(X, 500, rng, 1) if neighbours else ~np.eye(D, dtype=bool)
    return _per_step(lambda k: learn_jacobian(X, inputs, 0.001, k, np.random.default_rng(0)), 9)


def gcastle_step() -> Measurement:
    """Its products are dense, so neighbour selection would not change what a step costs."""
    logging.disable(logging.INFO)
    os.environ["TQDM_DISABLE"] = "1"
    import torch
    from castle.algorithms import GraNDAG

    torch.set_num_threads(1)
    X = samples()
    return _per_step(lambda k: GraNDAG(input_dim=D, iterations=k).learn(X), 1)


def trees() -> Measurement:
    from score.estimators.grandag.trees import importances

    X, rng = samples(), np.random.default_rng(0)
    grown = timed(lambda: next(importances(X[:, 1:], X[:, 0], [500], rng)), 3)
    return {"seconds": grown["seconds"]}


def sklearn_trees() -> Measurement:
    from sklearn.ensemble import ExtraTreesRegressor

    X = samples()
    return {"seconds": timed(lambda: ExtraTreesRegressor(500).fit(X[:, 1:], X[:, 0]))["seconds"]}


def start_up(*arguments: str) -> Measurement:
    seconds = timed(lambda: subprocess.check_output(arguments), 5)["seconds"]
    return {"seconds": seconds, "peak_mb": ""}
