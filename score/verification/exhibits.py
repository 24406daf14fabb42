"""Check that the tables, the figures and the report in a folder follow from its rows."""

import math
import re
from pathlib import Path

from score.results import derived
from score.results.records import FORMAT_VERSION, StoredStudy
from score.verification.findings import FAILED, PASSED, UNCHECKED, Finding

_NUMBER = re.compile(r"(\d+\.\d+(?:e[-+]?\d+)?|\d+e[-+]\d+)")
_IMAGE = re.compile(r"<figure style=.*?</figure>|<img [^>]*>", re.DOTALL)


def check(folder: Path, study: StoredStudy) -> list[Finding]:
    from score.reports import contents, page
    from score.reports.grouping import summarise

    paths = [*folder.glob("tables/*"), *folder.glob("figures/*"), *folder.glob("report.html")]
    names = [path.relative_to(folder).as_posix() for path in paths if path.is_file()]
    if not names or not study.data_sets:
        return []
    summary = summarise(study)
    only_tables = all(name.startswith("tables/") for name in names)
    sections = contents.sections(contents.steps(summary, str, "tables" if only_tables else None))
    made = contents.files(sections) | {"report.html": page.html(summary, sections)}
    ours, is_old = set(derived.listed(folder)), study.format_version < FORMAT_VERSION

    def finding(name: str) -> Finding:
        kind = "figures" if name.startswith("figures/") else "tables"
        if name not in made and name not in ours:
            return Finding(kind, UNCHECKED, "score did not write it", name)
        stored = (folder / name).read_bytes()
        how = _difference(stored, made[name]) if name in made else "the rows give no such file"
        if how is None:
            return Finding(kind, PASSED)
        if kind == "figures" or is_old:
            cause = "it comes out differently here, as it may if other software drew it"
            return Finding(kind, UNCHECKED, cause, name)
        return Finding(kind, FAILED, f"{how}. `score figures` makes it anew", name)

    return [finding(name) for name in sorted(names)]


def _difference(stored: bytes, made: str | bytes) -> str | None:
    """Numbers may differ in their last digits, and the report's pictures are left out."""
    if isinstance(made, bytes):
        return None if stored == made else "it differs"
    theirs, ours = (
        _IMAGE.sub("", text).splitlines() for text in (stored.decode(errors="replace"), made)
    )
    for number, (line, expected) in enumerate(zip(theirs, ours, strict=False), 1):
        if line != expected and not _is_close(line, expected):
            return f"line {number} does not follow from runs.csv"
    return None if len(theirs) == len(ours) else f"it has {len(theirs)} lines, not {len(ours)}"


def _is_close(a: str, b: str) -> bool:
    first, second = _NUMBER.split(a), _NUMBER.split(b)
    return first[::2] == second[::2] and all(
        math.isclose(float(x), float(y), rel_tol=1e-6, abs_tol=1e-12)
        for x, y in zip(first[1::2], second[1::2], strict=True)
    )
