"""Compare an estimate with the true graph."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from score.core.errors import InputError, unknown

DEFAULT_METRICS = ("shd", "sid", "d_top", "precision", "recall", "f1", "parent_aid")
_RANKING = ("auroc", "auprc")
METRICS = (*DEFAULT_METRICS, "shd_cpdag", "skeleton_f1", *_RANKING, "confounded_f1")


def evaluate(
    truth: Any,
    estimate: Any,
    order: ArrayLike | None = None,
    *,
    metrics: Sequence[str] | None = None,
) -> dict[str, float | None]:
    """Measure how far an estimated graph is from the true one.

    Variables are matched by name where both sides have names, and otherwise by position. The
    names 2 and "2" are the same.

    Parameters
    ----------
    truth : graph
        Any of these:

        - a (d, d) array, sparse matrix or DataFrame of 0 and 1, where [i, j] = 1 means i → j and
          a 1 both ways is an undirected edge;
        - a `Dataset`, an `Estimate`, a `Discovery`, or a fitted estimator;
        - a networkx graph, a DataFrame with the columns ``cause`` and ``effect``, or a list of
          pairs of names. These may leave out the variables that have no edge;
        - a fitted model of gCastle or lingam, or a graph of causal-learn;
        - the path of a file that ``score evaluate`` reads.
    estimate : graph or None
        In any of the same forms. None judges ``order`` alone.
    order : array-like of shape (d,), optional
        Roots first, as names or as the estimate's column positions. ``d_top`` needs it. By default
        it is the estimate's own order, if it has one.
    metrics : sequence of str, optional
        What to measure, in place of the usual seven. There are also ``shd_cpdag``,
        ``skeleton_f1``, and ``auroc`` and ``auprc``, which need `Estimate.scores`.
        ``confounded_f1`` needs ``confounded`` on both sides, as a `Dataset` and an `Estimate` have.

    Returns
    -------
    dict of str to float or None
        By default ``shd``, ``sid``, ``d_top``, ``precision``, ``recall``, ``f1`` and
        ``parent_aid``. A value is None where its metric is not defined, as ``sid`` is for a graph
        with an undirected edge. docs/metrics.md defines each.

    Raises
    ------
    InputError
        If the variables cannot be matched, or a matrix holds weights or another program's marks.

    Warns
    -----
    DataWarning
        If the estimate joins a variable that a true list of edges does not mention.

    Notes
    -----
    ``sid`` and ``parent_aid`` take time that grows at least as variables times edges. For a very
    large graph, leave them out of ``metrics``.

    Examples
    --------
    >>> import score
    >>> truth = [("rain", "mud"), ("mud", "delay")]
    >>> score.evaluate(truth, [("mud", "rain"), ("mud", "delay")], metrics=["shd", "sid"])
    {'shd': 1, 'sid': 3}
    """
    # Imported here, so that a metric's import of ``distances`` does not load the readers.
    from score.evaluation import distances, ranking
    from score.evaluation.alignment import align, as_graph_input, order_positions

    chosen = DEFAULT_METRICS if metrics is None else metrics
    wanted = [chosen] if isinstance(chosen, str) else list(chosen)
    for name in (name for name in wanted if name not in METRICS):
        raise InputError(unknown("metric", name, METRICS))
    true, found = align(
        as_graph_input(truth, "the true graph"), as_graph_input(estimate, "the estimate")
    )
    A, graph = np.asarray(true.matrix), found.matrix
    if graph is None and order is None and found.order is None and found.scores is None:
        raise InputError("there is nothing to evaluate: give a graph, an order, or both")
    order = order_positions(order, found, len(A))
    if found.scores is not None and np.shape(found.scores) != A.shape:
        raise InputError(f"the estimate's scores must have shape {A.shape}")
    if found.confounded is not None and found.confounded.shape != A.shape:
        raise InputError(f"the estimate's confounded pairs must have shape {A.shape}")

    result: dict[str, float | None] = {}
    for name in wanted:
        if name in _RANKING:
            result[name] = getattr(ranking, name)(A, found.scores)
        elif name == "confounded_f1":
            result[name] = distances.confounded_f1(true.confounded, found.confounded)
        elif name == "parent_aid" and result.get("sid") is not None:
            result[name] = result["sid"]  # the same on two DAGs, and slow
        else:
            result[name] = getattr(distances, name)(A, order if name == "d_top" else graph)
    return result
