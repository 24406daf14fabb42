"""The answer of ``discover``, and its conversions."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from score.discovery.diagnostics import Effect


@dataclass(frozen=True, eq=False, repr=False)
class Discovery:
    """An estimated causal graph, labelled with the table's names.

    adjacency: 0 and 1, with causes as rows. An undirected edge has a 1 in both directions.
    order: the names, causes first.
    p_values: labelled as ``adjacency``, NaN where no test was made; None if the method has none.
    stability: a row for each direction of each pair that any resample joined; or None.
    warnings: where the answer should not be trusted. notes: how it was reached.
    settings: the rows used, and the options, standardize, prior, bootstrap and seed in force.
    """

    adjacency: pd.DataFrame
    order: list[str]
    p_values: pd.DataFrame | None
    stability: pd.DataFrame | None
    warnings: list[str]
    notes: list[str]
    method: str
    settings: dict[str, Any]
    _citation: str = ""
    _effects: dict[tuple[str, str], Effect] = field(default_factory=dict)

    @property
    def edges(self) -> list[tuple[str, str]]:
        """(cause, effect) pairs, sorted by the order."""
        A = self.adjacency.loc[self.order, self.order].to_numpy()
        return [(self.order[i], self.order[j]) for i, j in np.argwhere(A)]

    def to_frame(self) -> pd.DataFrame:
        """A row for each edge: cause, effect, and those of the other columns that apply."""
        edges = self.edges
        frame = pd.DataFrame(edges, columns=["cause", "effect"])
        if self.p_values is not None:
            frame["p_value"] = np.array([self.p_values.at[edge] for edge in edges], dtype=float)
        directed = [not self.adjacency.at[effect, cause] for cause, effect in edges]
        if not all(directed):
            frame["directed"] = directed
        if self.stability is not None:
            for column, shares in self.stability.set_index(["cause", "effect"]).items():
                frame[column] = np.array([shares.get(edge, 0) for edge in edges], dtype=float)
        return frame

    def to_networkx(self) -> nx.DiGraph:
        """Every variable as a node, with ``to_frame``'s columns as the edges' attributes."""
        graph = nx.DiGraph()
        graph.add_nodes_from((name, {"order": k}) for k, name in enumerate(self.order))
        for row in self.to_frame().to_dict("records"):
            cause, effect = row.pop("cause"), row.pop("effect")
            graph.add_edge(cause, effect, **{k: v for k, v in row.items() if not pd.isna(v)})
        return graph

    def plot(self, ax: Axes | None = None) -> Figure:
        """Draw the graph with causes to the left, on ``ax`` or on a new figure that fits it."""
        import matplotlib.pyplot as plt

        from score.discovery.report.picture import draw

        return draw(self.to_networkx(), plt.figure() if ax is None else ax)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the files of ``score discover --out``."""
        from score.discovery.report.folder import save

        save(self, Path(folder))

    def __repr__(self) -> str:
        frame = self.to_frame()
        table = frame.to_string(index=False, max_rows=60) if len(frame) else ""
        return f"Discovery: {self._summary()}\n{table}".rstrip()

    def _repr_html_(self) -> str:
        from score.discovery.report.page import notebook_html

        return notebook_html(self)

    def _summary(self) -> str:
        A = self.adjacency.to_numpy()
        count = np.triu(A | A.T).sum()
        return (
            f"{count} edge{'s' * int(count != 1)} among {len(A)} variables, "
            f"by {self.method} on {self.settings['rows']:,} rows"
        )
