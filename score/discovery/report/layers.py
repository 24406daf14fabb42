"""Place a graph's nodes in layers by causal order, and route long edges between the nodes."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import networkx as nx
import numpy as np
from scipy.optimize import isotonic_regression

_EDGE_HEIGHT = 7.0  # the height taken by an edge that passes through a layer, in points
_GAP = 12.0
_MAX_WAYPOINTS = 5000
_SWEEPS = 12


@dataclass(frozen=True)
class Placement:
    """Each node's and waypoint's layer and height, and each pair's route, earlier node first."""

    layer: dict[Hashable, int]
    y: dict[Hashable, float]
    routes: dict[tuple[str, str], list[Hashable]]


def place(
    order: Sequence[str], edges: Sequence[tuple[str, str]], heights: Mapping[str, float]
) -> Placement:
    """Lay out the nodes that have edges. Unconnected parts are stacked, largest first."""
    rank = {name: k for k, name in enumerate(order)}
    pairs = sorted({tuple(sorted((rank[a], rank[b]))) for a, b in edges})
    forward = nx.DiGraph((order[i], order[j]) for i, j in pairs)
    nodes = [name for name in order if name in forward]
    layer: dict[Hashable, int] = {}
    for name in nodes:
        layer[name] = 1 + max((layer[cause] for cause in forward.pred[name]), default=-1)
    for name in reversed(nodes):  # moving towards its effects shortens a node's edges
        if len(forward.succ[name]) > len(forward.pred[name]):
            layer[name] = min(layer[effect] for effect in forward.succ[name]) - 1

    routed = sum(layer[b] - layer[a] - 1 for a, b in forward.edges) <= _MAX_WAYPOINTS
    routes: dict[tuple[str, str], list[Hashable]] = {}
    chains = nx.Graph()
    for a, b in forward.edges:
        between = {(a, b, k): k for k in range(layer[a] + 1, layer[b]) if routed}
        layer.update(between.items())
        routes[a, b] = [a, *between, b]
        chains.add_edges_from(pairwise(routes[a, b]))

    y: dict[Hashable, float] = {}
    top = 0.0
    for part in sorted(nx.connected_components(chains), key=len, reverse=True):
        first = next(name for name in nodes if name in part)
        size = {
            v: heights[v] + _GAP if isinstance(v, str) else _EDGE_HEIGHT
            for v in nx.dfs_preorder_nodes(chains, first)
        }
        local = _arrange(chains, layer, size)
        shift = top - min(local[v] - size[v] / 2 for v in size)
        y.update({v: local[v] + shift for v in size})
        top = max(y[v] + size[v] / 2 for v in size) + _GAP / 2
    return Placement(layer, y, routes)


def _arrange(
    chains: nx.Graph, layer: dict[Hashable, int], size: dict[Hashable, float]
) -> dict[Hashable, float]:
    """Sweep to and fro, moving each node as near its neighbours' mean as the others allow."""
    columns: dict[int, list[Hashable]] = {}
    for v in size:
        columns.setdefault(layer[v], []).append(v)
    y: dict[Hashable, float] = {}

    def pack(column: list[Hashable], target: Mapping[Hashable, float]) -> None:
        column.sort(key=target.__getitem__)
        sizes = np.array([size[v] for v in column])
        offset = sizes.cumsum() - sizes / 2
        fitted = isotonic_regression(np.array([target[v] for v in column]) - offset).x + offset
        y.update(zip(column, fitted.tolist(), strict=True))

    for column in columns.values():
        pack(column, dict.fromkeys(column, 0.0))
    for sweep in range(2 * _SWEEPS):
        side = 1 if sweep % 2 else -1
        for k in sorted(columns, reverse=side == 1):
            target = {}
            for v in columns[k]:
                # One-sided sweeps remove crossings, and two-sided sweeps straighten the edges.
                near = [u for u in chains[v] if sweep >= _SWEEPS or (layer[u] - k) * side > 0]
                target[v] = fmean(y[u] for u in near or chains[v])
            pack(columns[k], target)
    return y
