"""Edge lists and labelled matrices as CSV, and edge tables for reading."""

import csv
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from score.writing.escaping import distinct_labels, spreadsheet_cell
from score.writing.latex import tabular

_HEADINGS = {
    "cause": "Cause",
    "effect": "Effect",
    "p_value": "p-value",
    "directed": "Directed",
    "stability": "Edge stability",
    "direction_stability": "Direction stability",
    "strength": "Strength",
    "sign": "Sign",
    "direction_doubtful": "Direction",
    "agreement": "Agreement",
}


def table_csv(table: pd.DataFrame, inert: bool = True) -> str:
    """``inert`` keeps a spreadsheet from running a name such as =A1 as a formula."""
    if inert:
        table = table.map(lambda cell: spreadsheet_cell(cell) if isinstance(cell, str) else cell)
    return _csv(table, index=False, float_format="%.4g")


def edge_list_csv(A: np.ndarray, names: Sequence[str]) -> str:
    edges = [(names[i], names[j]) for i, j in np.argwhere(A)]
    return table_csv(pd.DataFrame(edges, columns=["cause", "effect"]))


def matrix_csv(A: np.ndarray, names: Sequence[str]) -> str:
    """Causes are the rows, effects the columns."""
    labels = [spreadsheet_cell(name) for name in names]
    return _csv(pd.DataFrame(A, index=labels, columns=labels))


def _csv(table: pd.DataFrame, **how: Any) -> str:
    text = table.to_csv(lineterminator="\n", **how)
    # Python 3.11 leaves a carriage return unquoted, and readers end the row there.
    return table.to_csv(lineterminator="\n", quoting=csv.QUOTE_ALL, **how) if "\r" in text else text


def readable(edges: pd.DataFrame, names: Iterable[str] = ()) -> tuple[list[str], list[list[str]]]:
    """The headings and cells of an edge table, as people read them. ``names`` are all nodes."""
    labels = distinct_labels([*names, *edges["cause"], *edges["effect"]])
    rows = [
        [labels[cause], labels[effect], *map(_cell, edges.columns[2:], values)]
        for cause, effect, *values in edges.itertuples(index=False)
    ]
    return [_HEADINGS.get(key, key) for key in edges], rows


def edges_latex(edges: pd.DataFrame, names: Iterable[str] = ()) -> str:
    """A tabular that needs no package."""
    headings, rows = readable(edges, names)
    return tabular("ll" + "r" * (len(headings) - 2), headings, rows)


def _cell(key: str, value: Any) -> str:
    if isinstance(value, str) or np.isnan(value):
        return value if isinstance(value, str) else ""
    if key == "p_value":
        return "< 1e-16" if value < 1e-16 else f"{value:.2g}"
    if key == "directed":
        return "yes" if value else "no"
    if key == "direction_doubtful":
        return "doubtful" if value else "settled"
    if key == "sign":
        return "+" if value > 0 else "−"
    return "< 1%" if key == "strength" and value < 0.005 else f"{value:.0%}"
