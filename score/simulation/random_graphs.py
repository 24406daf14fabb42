"""Random DAGs, with their nodes in causal order."""

import re

import numpy as np

from score.core.errors import InputError, unknown


def parse_graph(graph: object, d: int) -> tuple[str, float]:
    """Split a name such as "ER4" into its family and k, and check that it fits d nodes."""
    match = re.fullmatch(r"(ER)(\d+(?:\.\d+)?)|(SF)(\d+)", str(graph))
    if not match:
        raise InputError(unknown("graph", graph, ["ER1", "ER2", "ER4", "SF1", "SF2", "SF4"]))
    family, k = match[1] or match[3], float(match[2] or match[4])
    pairs = d * (d - 1) // 2
    if family == "ER" and round(k * d) > pairs:
        raise InputError(
            f"{graph} with d = {d} asks for {round(k * d)} edges, but there are only {pairs} pairs"
        )
    if family == "SF" and k >= d:
        raise InputError(f"{graph} gives each new node {k:g} edges, so d must be above {k:g}")
    return family, k


def random_dag(graph: str, d: int, rng: np.random.Generator) -> np.ndarray:
    """An upper triangular (d, d) adjacency matrix."""
    family, k = parse_graph(graph, d)
    return erdos_renyi(d, round(k * d), rng) if family == "ER" else scale_free(d, int(k), rng)


def erdos_renyi(d: int, edges: int, rng: np.random.Generator) -> np.ndarray:
    """Exactly ``edges`` edges, uniform among the pairs."""
    causes, effects = np.triu_indices(d, 1)
    chosen = rng.choice(len(causes), edges, replace=False)
    A = np.zeros((d, d), np.int8)
    A[causes[chosen], effects[chosen]] = 1
    return A


def scale_free(d: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """Barabási-Albert: each new node takes k parents, in proportion to their degrees."""
    A = np.zeros((d, d), np.int8)
    degree = np.zeros(d)
    for j in range(1, d):
        weight = np.maximum(degree[:j], 1)  # the first node starts with none
        parents = rng.choice(j, min(j, k), replace=False, p=weight / weight.sum())
        A[parents, j] = 1
        degree[parents] += 1
        degree[j] = len(parents)
    return A
