"""Tables, figures and report.html from a study's stored results. Nothing here fits a method."""

import sys
from functools import partial
from pathlib import Path

from score.results.records import StoredStudy

_QUIET = 90  # Up to so many methods times scenarios, it takes seconds and shows no progress.


def render(folder: Path | str, study: StoredStudy | None = None, force: bool = False) -> list[Path]:
    """Write ``tables/``, ``figures/`` and ``report.html`` into ``folder``, and list the files.

    ``study`` stands in for the rows that are stored there. ``force`` also replaces files of those
    names that were not drawn here.
    """
    # Imported here, so that a table alone does not wait for Matplotlib.
    from score.reports import contents, page
    from score.reports.grouping import summarise
    from score.results import derived
    from score.results.folder import read

    folder = Path(folder)
    summary = summarise(study or read(folder))
    tell = partial(print, file=sys.stderr, flush=True) if summary.size > _QUIET else str
    sections = contents.exhibits(summary, tell)
    files = contents.files(sections) | {"report.html": page.html(summary, sections)}
    derived.replace(folder, files, force=force)
    return [folder / name for name in files]
