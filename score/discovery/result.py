"""The answer of ``discover``, and its conversions."""

from __future__ import annotations

import json
import os
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import networkx as nx
import numpy as np
import pandas as pd

from score.core.errors import listing
from score.discovery.effects import Effect
from score.discovery.report.content import Content

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class Discovery:
    """An estimated causal graph, labelled with the table's names: what ``discover`` returns.

    A notebook shows it as the picture, the edges and the warnings. It can be pickled.

    Attributes
    ----------
    edges : list of (str, str)
        The (cause, effect) pairs, sorted by ``order``.
    confounded : list of (str, str)
        The pairs that the method puts down to a hidden common cause, sorted by ``order``. None of
        them is among ``edges``. It is empty for a method that does not look for such causes.
    adjacency : pandas.DataFrame of shape (d, d)
        0 and 1, with causes as rows. An undirected edge has a 1 in both directions.
    order : list of str
        The names, causes first.
    p_values : pandas.DataFrame of shape (d, d) or None
        Labelled as ``adjacency``, with NaN where no test was made. None if the method makes none.
    stability : pandas.DataFrame or None
        With ``bootstrap``: a row for each direction of each pair that any refit joined.
    comparison : pandas.DataFrame or None
        With several methods: a row for each pair that any of them joins, with its ``agreement``
        and a column for each method that says "yes", "no", "reversed" or "undirected".
    warnings : list of str
        Where the answer should not be trusted, the most serious first.
    notes : list of str
        What was done to the table, and how the answer was reached.
    method : str
        The method whose edges these are.
    settings : dict
        The ``rows`` used, and the ``options``, ``standardize``, ``prior``, ``bootstrap`` and
        ``seed`` in force.

    See Also
    --------
    discover : Makes one.
    evaluate : Compares one with a true graph.

    Examples
    --------
    >>> import numpy as np
    >>> import score
    >>> rain, noise = np.random.default_rng(0).normal(size=(2, 500))
    >>> result = score.discover({"rain": rain, "mud": rain**2 + noise})
    >>> result.edges, result.warnings
    ([('rain', 'mud')], [])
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
    # The first release's pickles lack what follows, and so get these defaults.
    comparison: pd.DataFrame | None = None
    _doubtful: set[tuple[str, str]] | None = None
    _confounded: Collection[tuple[str, str]] = ()
    _method_notes: Collection[str] = ()  # those of the notes that are not about the table

    @property
    def edges(self) -> list[tuple[str, str]]:
        """(cause, effect) pairs, sorted by the order."""
        A = self.adjacency.loc[self.order, self.order].to_numpy()
        return [(self.order[i], self.order[j]) for i, j in np.argwhere(A)]

    @property
    def confounded(self) -> list[tuple[str, str]]:
        """Pairs with a hidden common cause and no edge, each once, sorted by the order."""
        rank, A = {name: k for k, name in enumerate(self.order)}, self.adjacency
        apart = [(a, b) for a, b in self._confounded if not (A.at[a, b] or A.at[b, a])]
        places = sorted({tuple(sorted((rank[a], rank[b]))) for a, b in apart})
        return [(self.order[i], self.order[j]) for i, j in places]

    def to_frame(self) -> pd.DataFrame:
        """The edges as a table.

        Returns
        -------
        pandas.DataFrame
            A row for each edge, with ``cause``, ``effect`` and those of these columns that apply:

            - ``p_value``, if the method tests edges.
            - ``directed``, if any edge is not.
            - ``stability`` and ``direction_stability``, with ``bootstrap``.
            - ``strength``: the share of the effect's variance that only this cause explains.
            - ``sign``: 1 or -1 where the effect's curve is monotone, and else NaN.
            - ``direction_doubtful``: True where the evidence does not settle the direction.
            - ``agreement``, with several methods: the share of them that have this edge.
        """
        edges = self.edges
        frame = pd.DataFrame(edges, columns=["cause", "effect"])
        if self.p_values is not None:
            frame["p_value"] = np.array([self.p_values.at[edge] for edge in edges], dtype=float)
        directed = [not self.adjacency.at[effect, cause] for cause, effect in edges]
        if not all(directed):
            frame["directed"] = directed

        def look_up(table: pd.DataFrame | None, *columns: str) -> None:
            if table is None:
                return
            for column in columns:
                shares = table.set_index(["cause", "effect"])[column]
                frame[column] = np.array([shares.get(edge, 0) for edge in edges], dtype=float)

        look_up(self.stability, "stability", "direction_stability")
        if self._doubtful is not None:
            for column in ("strength", "sign"):
                values = [getattr(self._effects.get(edge), column, np.nan) for edge in edges]
                frame[column] = np.array(values, dtype=float)
            frame["direction_doubtful"] = np.array([e in self._doubtful for e in edges], dtype=bool)
        look_up(self.comparison, "agreement")
        return frame

    def to_networkx(self) -> nx.DiGraph:
        """The graph for networkx, and for libraries that take its graphs, such as DoWhy.

        Returns
        -------
        networkx.DiGraph
            Every variable as a node, with ``to_frame``'s columns as the edges' attributes.
            Confounded pairs are no edges. If there are any, ``graph["confounded"]`` lists them as
            JSON text, which every file format can hold.
        """
        graph = nx.DiGraph()
        if self.confounded:
            graph.graph["confounded"] = json.dumps(self.confounded)
        graph.add_nodes_from((name, {"order": k}) for k, name in enumerate(self.order))
        for row in self.to_frame().to_dict("records"):
            cause, effect = row.pop("cause"), row.pop("effect")
            graph.add_edge(cause, effect, **{k: v for k, v in row.items() if not pd.isna(v)})
        return graph

    def plot(self, ax: Axes | None = None) -> Figure:
        """Draw the graph with causes to the left. An edge of doubtful direction is dotted.

        A stronger edge is wider. A dashed arc with two heads joins each confounded pair.

        Parameters
        ----------
        ax : matplotlib.axes.Axes, optional
            Where to draw. By default, on a new figure that fits the graph.

        Returns
        -------
        matplotlib.figure.Figure
        """
        import matplotlib.pyplot as plt

        from score.discovery.report.picture import plot_graph

        return plot_graph(self.to_networkx(), plt.figure() if ax is None else ax, self.confounded)

    def save(
        self, folder: str | os.PathLike[str], *, force: bool = False, command: str | None = None
    ) -> None:
        """Write the report, pictures, tables and graph files of ``score discover --out``.

        Parameters
        ----------
        folder : str or path
            Made if need be. An earlier run's files are replaced, and others left alone.
        force : bool, default False
            Also replace files of these names that ``save`` did not write, or that were edited.
        command : str, optional
            The command line that made this result. The report shows it under each figure.

        Raises
        ------
        InputError
            If the folder cannot be written to, or holds such a file and ``force`` is not set.
        """
        from score.discovery.report.folder import save

        save(self._content(), Path(folder), force, command)

    def __repr__(self) -> str:
        frame = self.to_frame()
        table = frame.to_string(index=False, max_rows=60) if len(frame) else ""
        lines = (f"Discovery: {self._summary()}", table, self._confounded_line())
        return "\n".join(filter(None, lines))

    def _repr_html_(self) -> str:
        from score.discovery.report.page import notebook_html

        return notebook_html(self._content())

    def _content(self) -> Content:
        return Content(
            summary=self._summary(),
            edges=self.to_frame(),
            graph=self.to_networkx(),
            confounded=self.confounded,
            adjacency=self.adjacency,
            stability=self.stability,
            comparison=self.comparison,
            effects=self._effects,
            warnings=self.warnings,
            table_notes=[note for note in self.notes if note not in self._method_notes],
            method_notes=[note for note in self.notes if note in self._method_notes],
            method=self.method,
            citation=self._citation,
            settings=self.settings,
        )

    def _summary(self) -> str:
        A = self.adjacency.to_numpy()
        count = np.triu(A | A.T).sum()
        doubtful = len(set(map(frozenset, self._doubtful or ())))
        pairs = len(self.confounded)
        return (
            f"{count} edge{'s' * int(count != 1)} among {len(A)} variables, "
            f"by {self.method} on {self.settings['rows']:,} rows"
            + (f"; {doubtful} of doubtful direction" if doubtful else "")
            + (f"; {pairs} confounded pair{'s' * (pairs != 1)}" if pairs else "")
        )

    def _confounded_line(self) -> str:
        pairs = listing(f"{a!r} ↔ {b!r}" for a, b in self.confounded)
        return pairs and f"a hidden common cause, and no edge: {pairs}"
