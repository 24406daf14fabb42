"""Data sets and estimates as jobs hand them on, and the seeding that every task shares."""

import base64
import math
import random
from pathlib import Path
from typing import Any

import numpy as np
import numpy.random  # NumPy would load it on first use, which is once in every task.

from score.core.contracts import Estimate


def seed_globals(seed: int) -> None:
    """Make even a plug-in that ignores ``seed`` repeatable."""
    random.seed(seed)
    np.random.seed(seed)


def load(path: Path) -> tuple[np.ndarray, np.ndarray]:
    """The samples (n, d) and the true graph (d, d)."""
    with np.load(path) as arrays:
        return arrays["X"], arrays["A"]


def edges(A: np.ndarray) -> list[list[int]]:
    return np.argwhere(A).tolist()


def unordered(B: np.ndarray | None) -> list[list[int]] | None:
    """Each pair of a symmetric matrix, once."""
    return None if B is None else edges(np.triu(B))


def packed(estimate: Estimate) -> dict[str, Any]:
    """``p_values`` becomes [cause, effect, p] for each test that was made.

    ``settled`` becomes a flag for each edge.
    """
    A, P, S = estimate.adjacency, estimate.p_values, estimate.settled
    return {
        "note": estimate.note,
        "edges": None if A is None else edges(A),
        "order": None if estimate.order is None else estimate.order.tolist(),
        "scores": None if estimate.scores is None else _as_text(estimate.scores),
        "p_values": None if P is None else [[i, j, float(P[i, j])] for i, j in edges(~np.isnan(P))],
        "confounded": unordered(estimate.confounded),
        "settled": None if A is None or S is None else (S[A != 0] != 0).tolist(),
    }


def scores(record: dict[str, Any]) -> np.ndarray | None:
    """The edge scores (d, d) of a packed answer."""
    if record.get("scores") is None:
        return None
    values = np.frombuffer(base64.b64decode(record["scores"]), "<f8")
    return values.reshape(math.isqrt(len(values)), -1)


def _as_text(W: np.ndarray) -> str:
    """Planning reads every record, and a list of d² numbers would take most of its time."""
    return base64.b64encode(np.asarray(W, "<f8").tobytes()).decode()
