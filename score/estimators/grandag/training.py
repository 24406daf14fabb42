"""GraN-DAG's augmented Lagrangian, and the DAG read from the trained networks."""

from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from score.core.errors import InputError
from score.core.graphs import is_dag
from score.core.progress import track
from score.estimators.grandag import networks

TRAINING_SHARE = 0.8
RECORD_EVERY = 100
H_TOLERANCE = 1e-8


def batch_stream(n: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Row numbers (RECORD_EVERY, B), in shuffled passes over the n rows."""
    size = RECORD_EVERY * networks.B
    while True:
        passes = rng.permuted(np.tile(np.arange(n), (-(-size // n), 1)), axis=1).ravel()
        yield from passes[: len(passes) // size * size].reshape(-1, RECORD_EVERY, networks.B)


def learn_jacobian(
    X: np.ndarray, candidates: np.ndarray, rate: float, max_steps: int, rng: np.random.Generator
) -> tuple[np.ndarray, str]:
    """Train on the candidate edges. Gives the Jacobian J (d, d), and a note on how it ended."""
    rows = rng.permutation(len(X))
    training, validation = np.split(X[rows].astype("f4", "C"), [int(TRAINING_SHARE * len(X))])
    theta, inputs, counts = networks.initial_networks(candidates, rng)
    squares, batches = np.zeros_like(theta), batch_stream(len(training), rng)
    lambda_, mu, previous_h, steps = 0.0, 1e-3, np.inf, 0
    record = []

    def penalty(h: float) -> float:
        return lambda_ * h + mu * h * h / 2

    for _ in track(range(0, max_steps, RECORD_EVERY), "training"):
        batch = next(batches)[: max_steps - steps]
        h = networks.train(theta, squares, inputs, counts, training, batch, rate, lambda_, mu)
        steps += len(batch)
        loss, _J = networks.likelihood_and_jacobian(theta, inputs, counts, validation, False)
        if not np.isfinite(loss + h):
            raise InputError("GraN-DAG diverged; standardise the data or lower learning_rate")
        if h <= H_TOLERANCE:
            break
        record.append(loss + penalty(h))
        if steps % (2 * RECORD_EVERY) == 0 and _has_settled(record[-3:]):
            lambda_ += mu * h
            if h > 0.9 * previous_h:
                mu *= 10
            previous_h = h
            record[-1] = loss + penalty(h)
            squares[:] = 0

    _, J = networks.likelihood_and_jacobian(theta, inputs, counts, training, True)
    return J, f"{steps} steps; h = {h:.1e}"


def _has_settled(values: list[float]) -> bool:
    if len(values) < 3:
        return False
    first, middle, last = values
    monotone = min(first, last) < middle < max(first, last)
    return monotone and (last - first) / RECORD_EVERY > -1e-4


def strongest_dag(J: np.ndarray) -> np.ndarray:
    """Remove the edges of J ≥ 0 (d, d), weakest first, until no cycle is left."""
    levels = np.unique(np.append(J, 0))
    return levels[bisect_left(levels, True, key=lambda level: is_dag(level < J))] < J
