"""A report's inputs, in a class of their own so that the report need not import the result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import networkx as nx
import pandas as pd

from score.discovery.effects import Effect


@dataclass(frozen=True, eq=False)
class Content:
    """What the report shows of a ``Discovery``, under the same names.

    ``edges`` is its table of edges, and ``graph`` has the nodes in causal order.
    """

    summary: str
    edges: pd.DataFrame
    graph: nx.DiGraph
    confounded: Sequence[tuple[str, str]]
    adjacency: pd.DataFrame
    stability: pd.DataFrame | None
    comparison: pd.DataFrame | None
    effects: Mapping[tuple[str, str], Effect]
    warnings: Sequence[str]
    table_notes: Sequence[str]
    method_notes: Sequence[str]
    method: str
    citation: str
    settings: Mapping[str, Any]
