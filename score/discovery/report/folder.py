"""The files of ``score discover --out``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from score.discovery.report.page import report_html
from score.discovery.report.picture import image
from score.writing.files import write_files
from score.writing.graph_files import dot_text, graphml
from score.writing.tables import edges_latex, matrix_csv, table_csv

if TYPE_CHECKING:
    from score.discovery import Discovery

FILES = (
    *("edges.csv", "edges.tex", "order.csv", "adjacency.csv", "stability.csv", "report.html"),
    *("graph.graphml", "graph.dot", "graph.png", "graph.svg"),
)


def save(result: Discovery, folder: Path) -> None:
    edges, graph = result.to_frame(), result.to_networkx()
    svg = image(graph, "svg")
    files: dict[str, str | bytes] = {
        "edges.csv": table_csv(edges),
        "edges.tex": edges_latex(edges),
        "order.csv": table_csv(pd.DataFrame({"variable": result.order})),
        "adjacency.csv": matrix_csv(result.adjacency.to_numpy(), list(result.adjacency)),
        "graph.graphml": graphml(graph),
        "graph.dot": dot_text(graph),
        "graph.png": image(graph, "png"),
        "graph.svg": svg,
        "report.html": report_html(result, svg),
    }
    if result.stability is not None:
        files["stability.csv"] = table_csv(result.stability)
    write_files(folder, files)
    # An earlier run's stability would be taken for this graph's.
    stale = folder / "stability.csv"
    earlier = result.stability is None and stale.is_file()
    if earlier and stale.read_bytes().startswith(b"cause,effect,stability,direction_stability\n"):
        stale.unlink()
