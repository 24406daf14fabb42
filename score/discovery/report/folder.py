"""The files of ``score discover --out``."""

from itertools import compress
from pathlib import Path

import pandas as pd

from score.discovery.report.content import Content
from score.discovery.report.page import report_html
from score.discovery.report.picture import image
from score.writing.graph_files import dot_text, graphml
from score.writing.output_folder import OutputFolder
from score.writing.tables import edges_latex, matrix_csv, table_csv

_ALWAYS = (
    *("edges.csv", "edges.tex", "order.csv", "adjacency.csv", "curves.csv", "report.html"),
    *("graph.graphml", "graph.dot", "graph.png", "graph.svg"),
)
_OPTIONAL = ("stability.csv", "agreement.csv", "confounded.csv")
FILES = (*_ALWAYS, *_OPTIONAL)


def checked_folder(
    path: Path, *, stability: bool, agreement: bool, confounded: bool, force: bool
) -> OutputFolder:
    """The folder, unless a run that has these tables would overwrite a file of the user's."""
    folder = OutputFolder(path, "discover", force)
    folder.check([*_ALWAYS, *compress(_OPTIONAL, (stability, agreement, confounded))])
    return folder


def save(content: Content, path: Path, force: bool = False, command: str | None = None) -> None:
    """Write every file. The report names ``command`` as their origin."""
    folder = checked_folder(
        path,
        stability=content.stability is not None,
        agreement=content.comparison is not None,
        confounded=bool(content.confounded),
        force=force,
    )
    edges, graph, pairs = content.edges, content.graph, content.confounded
    svg = image(graph, "svg", pairs)
    files: dict[str, str | bytes] = {
        "edges.csv": table_csv(edges),
        "edges.tex": edges_latex(edges, list(graph)),
        "order.csv": table_csv(pd.DataFrame({"variable": list(graph)})),
        "adjacency.csv": matrix_csv(content.adjacency.to_numpy(), list(content.adjacency)),
        "curves.csv": _curves_csv(content),
        "graph.graphml": graphml(graph),
        "graph.dot": dot_text(graph, pairs),
        "graph.png": image(graph, "png", pairs),
        "graph.svg": svg,
        "report.html": report_html(content, svg, path, command),
    }
    confounded = pd.DataFrame(pairs, columns=["from", "to"]) if pairs else None
    optional = zip(_OPTIONAL, (content.stability, content.comparison, confounded), strict=True)
    files |= {name: table_csv(table) for name, table in optional if table is not None}
    # An earlier run's optional tables would be taken for this graph's.
    folder.write(files, obsolete=[name for name in _OPTIONAL if name not in files])


def _curves_csv(content: Content) -> str:
    """The points of each curve. For an effect that is a category, y is the share of ``level``."""
    rows = [
        # Numbers go in as text, because four digits could not tell years or prices apart.
        (cause, effect, fit.level, x, f"{y:.10g}", error)
        for (cause, effect), fit in sorted(content.effects.items())
        for x, y, error in zip(
            fit.levels or [f"{x:.10g}" for x in fit.x], fit.y, fit.error, strict=True
        )
    ]
    columns = ["cause", "effect", "level", "x", "y", "standard_error"]
    return table_csv(pd.DataFrame(rows, columns=columns))
