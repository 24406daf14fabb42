"""Edge lists and labelled matrices as CSV, and edge tables for reading."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from score.writing.escaping import latex, spreadsheet_cell

_HEADINGS = {
    "cause": "Cause",
    "effect": "Effect",
    "p_value": "p-value",
    "directed": "Directed",
    "stability": "Edge stability",
    "direction_stability": "Direction stability",
}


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


def readable(edges: pd.DataFrame) -> tuple[list[str], list[list[str]]]:
    """The headings and cells of an edge table, as people read them."""
    columns = [[_cell(key, value) for value in edges[key]] for key in edges]
    return [_HEADINGS[key] for key in edges], [list(row) for row in zip(*columns, strict=True)]


def edges_latex(edges: pd.DataFrame) -> str:
    """A tabular that needs no package."""
    headings, rows = readable(edges)
    head, *body = (" & ".join(map(latex, row)) + r" \\" for row in (headings, *rows))
    begin = r"\begin{tabular}{ll" + "r" * (len(headings) - 2) + "}"
    return "\n".join([begin, r"\hline", head, r"\hline", *body, r"\hline", r"\end{tabular}", ""])


def _cell(key: str, value: Any) -> str:
    if key == "p_value":
        return "" if np.isnan(value) else "< 1e-16" if value < 1e-16 else f"{value:.2g}"
    if key == "directed":
        return "yes" if value else "no"
    return f"{value:.0%}" if key.endswith("stability") else value
