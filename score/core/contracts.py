"""What generators and methods return."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples (n, d) with their true graph (d, d), where ``adjacency[i, j] = 1`` means i → j."""

    samples: pd.DataFrame
    adjacency: np.ndarray


@dataclass(frozen=True, eq=False)
class Estimate:
    """A method's answer: a graph, an order, or both.

    adjacency: (d, d) of 0 and 1. A 1 at both [i, j] and [j, i] is an undirected edge.
    order: (d,) column positions, roots first.
    p_values: (d, d), NaN where no test was made.
    note: a line on how the answer was reached, such as the approximation chosen.
    scores: (d, d), where higher means surer of i → j.
    """

    adjacency: np.ndarray | None = None
    order: np.ndarray | None = None
    p_values: np.ndarray | None = None
    note: str = field(default="")
    scores: np.ndarray | None = None
