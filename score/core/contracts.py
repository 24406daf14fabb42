"""What generators and methods return."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples with their true graph: what a generator returns.

    Parameters
    ----------
    samples : pandas.DataFrame of shape (n, d)
        A row for each observation, and a named column of finite numbers for each variable.
    adjacency : numpy.ndarray of shape (d, d)
        The true DAG, in the order of the columns. ``adjacency[i, j] = 1`` means i → j.
    weight : float, default 1.0
        How much this data set counts in a study's means, beside the other seeds of its scenario.
    confounded : numpy.ndarray of shape (d, d), optional
        Symmetric, with 1 for each pair that has a hidden common cause. None if that is not known.

    See Also
    --------
    simulate : Sample one from an additive noise model.
    evaluate : Compare an estimate with ``adjacency``.

    Examples
    --------
    >>> import score
    >>> data = score.simulate("ER1", d=4, n=100)
    >>> data.samples.shape, int(data.adjacency.sum()), data.weight
    ((100, 4), 4, 1.0)
    """

    samples: pd.DataFrame
    adjacency: np.ndarray
    weight: float = 1.0
    confounded: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Estimate:
    """A method's answer: a graph, an order, or both.

    Variables are the positions of the columns that the method was given. A metric is left blank
    where the part that it needs is None.

    Parameters
    ----------
    adjacency : numpy.ndarray of shape (d, d), optional
        Of 0 and 1, where ``adjacency[i, j] = 1`` means i → j. A 1 at both [i, j] and [j, i] is an
        undirected edge.
    order : numpy.ndarray of shape (d,), optional
        Each column's position once, roots first. ``d_top`` needs it.
    p_values : numpy.ndarray of shape (d, d), optional
        The p-value of the test of i → j, and NaN where no test was made.
    note : str, default ""
        A line on how the answer was reached, such as the approximation chosen.
    scores : numpy.ndarray of shape (d, d), optional
        Higher means surer of i → j, so pass the absolute values of signed weights. The metrics use
        only their ranks: the diagonal is ignored, and a method must give finite numbers elsewhere.
        ``auroc`` and ``auprc`` need them.
    confounded : numpy.ndarray of shape (d, d), optional
        Symmetric, with 1 for each pair that the method puts down to a hidden common cause.
        ``confounded_f1`` needs it.
    settled : numpy.ndarray of shape (d, d), optional
        1 for each arrow of ``adjacency`` that the method vouches for. ``discover`` marks the others
        as doubtful. Without it, ``discover`` judges the arrows itself.

    See Also
    --------
    evaluate : Compare one with the true graph.

    Examples
    --------
    >>> import numpy as np
    >>> import score
    >>> W = np.array([[0.0, -1.2], [0.1, 0.0]])
    >>> estimate = score.Estimate(adjacency=abs(W) > 0.3, scores=abs(W))
    >>> score.evaluate([[0, 1], [0, 0]], estimate)["shd"]
    0
    """

    adjacency: np.ndarray | None = None
    order: np.ndarray | None = None
    p_values: np.ndarray | None = None
    note: str = ""
    scores: np.ndarray | None = None
    confounded: np.ndarray | None = None
    settled: np.ndarray | None = None
