"""causalAssembly: 500 semi-synthetic rows from a production line of 98 variables and 485 edges.

``station`` keeps the columns of one of its five stations, whose causes in earlier stations are then
hidden. Every seed gives the same data, with the columns in another order.
"""

import json
from functools import partial
from io import BytesIO

import numpy as np
import pandas as pd

from score import Dataset
from score.core.options import check_choice
from score.recorded.datasets import check_standardize, observed, rescaled, shuffled
from score.recorded.sources import Part, Source, csv_columns

CITATION = (
    "Göbler, Windisch, Drton, Pychynski, Roth and Sonntag (2024). causalAssembly: generating "
    "realistic production data for benchmarking causal discovery. CLeaR. Data under AGPL-3.0."
)
STATION_OF = np.repeat([1, 2, 3, 4, 5], [6, 34, 16, 26, 16])
NAMES = [f"Station{station}_mp_{j}" for j, station in enumerate(STATION_OF)]


def _parse_graph(file: BytesIO) -> np.ndarray:
    """The adjacency matrix in the order of NAMES, from networkx's adjacency JSON."""
    graph, A = json.load(file), np.zeros((len(NAMES), len(NAMES)), np.int8)
    for cause, effects in zip(graph["nodes"], graph["adjacency"], strict=True):
        A[NAMES.index(cause["id"]), [NAMES.index(effect["id"]) for effect in effects]] = 1
    return A


FOLDER = (
    "https://raw.githubusercontent.com/boschresearch/causalAssembly/"
    "8da3729e6383f0e1cbe7740bb6ab7ac4977ac7f9/data"
)
TABLE = Part("assembly_line_500.csv", partial(csv_columns, names=NAMES), "952f2affab39")
GRAPH = Part("ground_truth.json", _parse_graph, "bdecf7f9eb5d")
TABLE_SOURCE = Source("the causalAssembly data", f"{FOLDER}/data_sets/n_500_synthdata/{TABLE.name}")
GRAPH_SOURCE = Source("the causalAssembly graph", f"{FOLDER}/ground_truth/{GRAPH.name}")


def check(*, station: int | str = "all", standardize: str | bool = "none") -> None:
    check_choice("station", station, ["all", 1, 2, 3, 4, 5])
    check_standardize(standardize)


def prepare(**options: object) -> None:
    TABLE_SOURCE.fetch(TABLE)
    GRAPH_SOURCE.fetch(GRAPH)


def seeds(**options: object) -> list[int]:
    return [0]


def generate(*, seed: int, station: int | str = "all", standardize: str | bool = "none") -> Dataset:
    check(station=station, standardize=standardize)
    (X,), (A,) = TABLE_SOURCE.read(TABLE), GRAPH_SOURCE.read(GRAPH)
    kept = np.array([station in ("all", own) for own in STATION_OF.tolist()])
    data = observed(Dataset(pd.DataFrame(X, columns=NAMES), A), kept)
    return rescaled(shuffled(data, seed), standardize)
