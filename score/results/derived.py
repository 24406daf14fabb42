"""The files that are made from the rows: tables, figures and the report.

A list of them is kept, so that none outlives the rows that it shows, and a user's own files in
the same folders are left alone.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from score.writing.files import write_file, write_files

_LIST = ".drawn"
_OURS = re.compile(r"report\.html|(tables|figures)/[\w-]+\.\w+")
# Format 1 kept no list. It wrote these, and a figure for each metric.
_TABLES = ("table3", "table6", "overview", "full", "comparison", "paired", "sortability")
_FIGURES = ("against_published", "accuracy_against_time")


def replace(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Put these in the place of all earlier ones. At no moment do old and new stand together."""
    clear(folder)
    write_file(folder / _LIST, "".join(f"{name}\n" for name in files))
    write_files(folder, files)


def clear(folder: Path) -> None:
    listed = folder / _LIST
    names = listed.read_text("utf-8", "replace").split() if listed.exists() else _unlisted(folder)
    for name in filter(_OURS.fullmatch, names):
        (folder / name).unlink(missing_ok=True)


def file_stem(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name)


def _unlisted(folder: Path) -> list[str]:
    with suppress(FileNotFoundError), (folder / "runs.csv").open(errors="replace") as file:
        header = file.readline().partition("peak_mb,")[2].partition(",varsort")[0].split(",")
        figures = [*_FIGURES, *map(file_stem, header)]
        return [
            "report.html",
            *(f"tables/{name}.{suffix}" for name in _TABLES for suffix in ("md", "tex", "csv")),
            *(f"figures/{name}.{suffix}" for name in figures for suffix in ("png", "pdf")),
        ]
    return []
