"""Edge lists and labelled matrices as CSV."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from score.escaping import spreadsheet_cell


def table_csv(table: pd.DataFrame, inert: bool = True) -> str:
    """``inert`` keeps a spreadsheet from running a name such as =A1 as a formula."""
    if inert:
        table = table.map(lambda cell: spreadsheet_cell(cell) if isinstance(cell, str) else cell)
    return table.to_csv(index=False, lineterminator="\n", float_format="%.4g")


def edge_list_csv(A: np.ndarray, names: Sequence[str]) -> str:
    edges = [(names[i], names[j]) for i, j in np.argwhere(A)]
    return table_csv(pd.DataFrame(edges, columns=["cause", "effect"]))


def matrix_csv(A: np.ndarray, names: Sequence[str]) -> str:
    """Causes are the rows, effects the columns."""
    labels = [spreadsheet_cell(name) for name in names]
    return pd.DataFrame(A, index=labels, columns=labels).to_csv(lineterminator="\n")
