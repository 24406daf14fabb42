"""The outcome of one check, and the report on them all."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

PASSED, UNCHECKED, FAILED = OUTCOMES = ("passed", "unchecked", "failed")
_KINDS = ("rows", "labels", "data sets", "metric values", "tables", "figures", "refits")
_NAMED = 3  # Unchecked things often share a cause, and only this many of them are named.


@dataclass(frozen=True)
class Finding:
    """``kind`` is what was checked, and ``subject`` names the row, the data set or the file."""

    kind: str
    outcome: str
    cause: str = ""
    subject: str = ""


def report(findings: Sequence[Finding]) -> str:
    counts = Counter((finding.kind, finding.outcome) for finding in findings)
    lines = [" " * 14 + "".join(f"{outcome:>11}" for outcome in OUTCOMES)]
    for kind in _KINDS:
        if any(row := [counts[kind, outcome] for outcome in OUTCOMES]):
            lines.append(f"{kind:<14}" + "".join(f"{count:>11}" for count in row))
    unchecked: dict[tuple[str, str], list[str]] = defaultdict(list)
    for finding in findings:
        if finding.outcome == UNCHECKED:
            unchecked[finding.kind, finding.cause].append(finding.subject)
    for (kind, cause), subjects in sorted(unchecked.items()):
        named = sorted(set(subjects))
        more = [f"and {len(named) - _NAMED} more"] if len(named) > _NAMED else []
        lines.append(f"unchecked ({kind}, {len(subjects)}): {cause}")
        lines += [f"  {subject}" for subject in [*named[:_NAMED], *more]]
    failed = [finding for finding in findings if finding.outcome == FAILED]
    lines += sorted("failed: " + ": ".join(filter(None, [f.subject, f.cause])) for f in failed)
    return "\n".join(lines)
