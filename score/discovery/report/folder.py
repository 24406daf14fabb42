"""The files of ``score discover --out``."""

from pathlib import Path

import pandas as pd

from score.discovery.report.content import Content
from score.discovery.report.page import report_html
from score.discovery.report.picture import image
from score.writing.files import write_files
from score.writing.graph_files import dot_text, graphml
from score.writing.tables import edges_latex, matrix_csv, table_csv

# Tables that only some runs have, by how they start.
_OPTIONAL = {
    "stability.csv": b"cause,effect,stability,direction_stability\n",
    "agreement.csv": b"cause,effect,agreement,",
}
FILES = (
    *("edges.csv", "edges.tex", "order.csv", "adjacency.csv", "report.html", *_OPTIONAL),
    *("graph.graphml", "graph.dot", "graph.png", "graph.svg"),
)


def save(content: Content, folder: Path) -> None:
    edges, graph = content.edges, content.graph
    svg = image(graph, "svg")
    files: dict[str, str | bytes] = {
        "edges.csv": table_csv(edges),
        "edges.tex": edges_latex(edges, list(graph)),
        "order.csv": table_csv(pd.DataFrame({"variable": list(graph)})),
        "adjacency.csv": matrix_csv(content.adjacency.to_numpy(), list(content.adjacency)),
        "graph.graphml": graphml(graph),
        "graph.dot": dot_text(graph),
        "graph.png": image(graph, "png"),
        "graph.svg": svg,
        "report.html": report_html(content, svg),
    }
    optional = zip(_OPTIONAL, (content.stability, content.comparison), strict=True)
    files |= {name: table_csv(table) for name, table in optional if table is not None}
    write_files(folder, files)
    # An earlier run's would be taken for this graph's.
    for name in _OPTIONAL.keys() - files.keys():
        stale = folder / name
        if stale.is_file() and stale.read_bytes().startswith(_OPTIONAL[name]):
            stale.unlink()
