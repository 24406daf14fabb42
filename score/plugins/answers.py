"""Validate what plug-ins return. NumPy is imported late, so that reading a study does not pay."""

from __future__ import annotations

import math
from dataclasses import replace
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

from score.core.contracts import Dataset, Estimate
from score.core.errors import InputError

if TYPE_CHECKING:
    import numpy as np

_MATRICES = {
    "adjacency": "graph",
    "p_values": "p-values",
    "scores": "edge scores",
    "confounded": "matrix of confounded pairs",
    "settled": "matrix of settled arrows",
}


def check_estimate(answer: object, d: int, method: str) -> Estimate:
    """A method's answer as a valid Estimate over ``d`` variables."""
    from score.core.graphs import check_adjacency, check_order, check_pairs

    found = unlabelled(answer, d, method)
    graph, order, p_values, scores = found.adjacency, found.order, found.p_values, found.scores
    if graph is None and order is None and scores is None:
        raise InputError(
            f"{method} returned neither a graph nor an order: return an adjacency matrix, "
            "or score.Estimate(adjacency=..., order=..., scores=...)"
        )
    if graph is not None:
        graph = check_adjacency(graph, d, f"the graph that {method} returned")
    if order is not None:
        order = check_order(order, d, f"the order that {method} returned")
    if p_values is not None:
        p_values = _square(p_values, d, f"the p-values that {method} returned")
    if scores is not None:
        scores = _scores(scores, d, f"the edge scores that {method} returned")
    if (confounded := found.confounded) is not None:
        what = f"the matrix of confounded pairs that {method} returned"
        confounded = check_pairs(confounded, d, what)
    if (settled := found.settled) is not None:
        settled = _settled(settled, graph, f"the matrix of settled arrows that {method} returned")
    return Estimate(graph, order, p_values, str(found.note), scores, confounded, settled)


def unlabelled(answer: Any, d: int, method: str) -> Estimate:
    """The answer with its sparse matrices dense, and its labelled ones in the columns' order."""
    estimate = answer if isinstance(answer, Estimate) else Estimate(answer)
    plain = {
        field: _by_position(getattr(estimate, field), d, f"the {what} that {method} returned")
        for field, what in _MATRICES.items()
    }
    return replace(estimate, **plain)


def check_dataset(data: object, generator: str) -> Dataset:
    """A generator's answer with finite numbers, distinct names and a DAG."""
    import numpy as np
    import pandas as pd

    from score.core.graphs import check_adjacency, check_pairs, is_dag

    if not isinstance(data, Dataset):
        raise InputError(
            f"{generator} returned {type(data).__name__}, "
            "where score.Dataset(samples, adjacency) is expected"
        )
    what = f"the samples that {generator} returned"
    try:
        X = np.asarray(data.samples, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{what} are not all numbers") from None
    if X.ndim != 2 or min(X.shape) < 2:
        raise InputError(f"{what} need two rows and two columns or more, but have shape {X.shape}")
    if not np.isfinite(X).all():
        raise InputError(f"{what} hold NaN or inf")
    d = X.shape[1]
    columns = list(getattr(data.samples, "columns", [f"x{i}" for i in range(d)]))
    if len(set(map(str, columns))) < d:
        raise InputError(f"{what} repeat a column name")

    def ordered(A: Any) -> Any:
        is_named = isinstance(A, pd.DataFrame) and set(A.index) == set(A.columns) == set(columns)
        return A.loc[columns, columns] if is_named else A

    what = f"the true graph that {generator} returned"
    graph = check_adjacency(ordered(data.adjacency), d, what)
    if not is_dag(graph):
        raise InputError(f"{what} has a cycle")
    if (confounded := data.confounded) is not None:
        what = f"the matrix of confounded pairs that {generator} returned"
        confounded = check_pairs(ordered(confounded), d, what)
    if not (isinstance(data.weight, Real) and 0 <= float(data.weight) < math.inf):
        raise InputError(
            f"the weight that {generator} returned must be a number from 0, not {data.weight!r:.60}"
        )
    samples = pd.DataFrame(X, columns=list(map(str, columns)))
    return replace(data, samples=samples, adjacency=graph, confounded=confounded)


def check_value(value: Any, metric: str) -> float | int | None:
    """A metric's answer as a finite number. NaN counts as None: the metric does not apply."""
    import numpy as np

    if isinstance(value, (np.generic, np.ndarray)) and value.ndim == 0:
        value = value.item()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if not isinstance(value, Real) or math.isinf(value):
        raise InputError(
            f"{metric} returned {value!r:.60}, where a finite number or None is expected"
        )
    return int(value) if isinstance(value, Integral) else float(value)


def _by_position(matrix: Any, d: int, what: str) -> Any:
    import numpy as np

    if hasattr(matrix, "toarray"):
        return matrix.toarray()
    if not (hasattr(matrix, "columns") and hasattr(matrix, "index")):
        return matrix
    labels = [str(label) for label in matrix.columns]
    if labels != [str(label) for label in matrix.index]:
        raise InputError(f"{what} must have the same labels on its rows and its columns")
    for prefix in ("", "x"):
        wanted = [f"{prefix}{j}" for j in range(d)]
        if sorted(labels) == sorted(wanted):
            places = [labels.index(label) for label in wanted]
            return np.asarray(matrix)[np.ix_(places, places)]
    return np.asarray(matrix)


def _settled(values: Any, graph: np.ndarray | None, what: str) -> np.ndarray:
    import numpy as np

    from score.core.graphs import check_adjacency

    if graph is None:
        raise InputError(f"{what} needs a graph: give `adjacency` too")
    settled = check_adjacency(values, len(graph), what)
    for i, j in np.argwhere(settled > (graph > graph.T))[:1]:
        raise InputError(f"{what} has 1 at [{i}, {j}], where the graph has no arrow {i} → {j}")
    return settled


def _square(values: Any, d: int, what: str) -> np.ndarray:
    import numpy as np

    try:
        matrix = np.empty(0) if np.iscomplexobj(values) else np.asarray(values).astype(float)
    except (TypeError, ValueError):
        matrix = np.empty(0)
    if matrix.shape != (d, d):
        found = f", but have shape {matrix.shape}" if matrix.size else ""
        raise InputError(f"{what} must be a {d} x {d} matrix of real numbers{found}")
    return matrix


def _scores(values: Any, d: int, what: str) -> np.ndarray:
    import numpy as np

    scores, pairs = _square(values, d, what), ~np.eye(d, dtype=bool)
    for i, j in np.argwhere(pairs & ~np.isfinite(scores)):
        raise InputError(
            f"{what} hold NaN or inf, first at [{i}, {j}]; give every pair a finite score, "
            "and the lowest to those that are ruled out"
        )
    # The diagonal is never read, so anything may stand there.
    return np.where(np.isfinite(scores), scores, scores[pairs].min(initial=0))
