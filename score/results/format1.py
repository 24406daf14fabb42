"""What only format 1 has: graphs.json, and tables and figures with no list of them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from score.core.errors import InputError
from score.results.records import StoredData, StoredFit, pairs

GRAPHS = "graphs.json"
#: The keys of each entry of its ``scenarios``.
GRAPH_KEYS = ("generator", "seed", "names", "truth", "estimates")
_TABLES = ("table3", "table6", "overview", "full", "comparison", "paired", "sortability")
_FIGURES = ("against_published", "accuracy_against_time")


def graphs(entries: Iterable[dict[str, Any]], path: Path) -> list[StoredData]:
    """The data sets of graphs.json, which has the first seed of each scenario."""
    try:
        return [
            StoredData(
                entry["generator"],
                dict(entry.get("options", {})),
                int(entry["seed"]),
                {
                    label: StoredFit("ok", edges=pairs(edges), whole=False)
                    for label, edges in entry["estimates"].items()
                },
                names=list(map(str, entry["names"])),
                truth=pairs(entry["truth"]),
            )
            for entry in entries
        ]
    except (TypeError, ValueError, AttributeError, OverflowError) as error:
        raise InputError(f"{path} cannot be read: {error}") from None


def drawn(folder: Path) -> list[str]:
    """The files that were drawn in a folder, if it is of format 1: each metric had a figure."""
    with suppress(FileNotFoundError), (folder / "runs.csv").open(errors="replace") as file:
        header = file.readline().strip()
        if header.endswith(",log,format_version"):
            metrics = header.partition("peak_mb,")[2].partition(",varsort")[0].split(",")
            figures = [*_FIGURES, *(re.sub(r"[^\w-]", "_", metric) for metric in metrics)]
            return [
                "report.html",
                *(f"tables/{name}.{ending}" for name in _TABLES for ending in ("md", "tex", "csv")),
                *(f"figures/{name}.{ending}" for name in figures for ending in ("png", "pdf")),
            ]
    return []
