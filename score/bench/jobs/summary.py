"""What to tell the user when a run has ended."""

import os
from collections import Counter
from pathlib import Path

from score.bench.jobs import aggregate, store
from score.bench.jobs.store import Record

_LISTED = 20


def shown(path: Path) -> str:
    """A path as the user would type it."""
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def summarise(plan: Record, retry: str) -> tuple[str, bool]:
    """The summary, and whether every fit succeeded. ``retry`` is the flag that retries the rest."""
    out = Path(plan["out"])
    rows = list(aggregate.rows(plan))
    failed = [row for row in rows if "log" in row]
    lines = []
    if failed:
        kinds = Counter("metric error" if r["status"] == "ok" else r["status"] for r in failed)
        counts = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
        by_method = Counter(row["method"] for row in failed)
        methods = ", ".join(f"{method} ({count})" for method, count in by_method.items())
        lines.append(f"{len(failed)} of {len(rows)} fits failed ({counts}): {methods}")
        options = {key: None for scenario in plan["scenarios"] for key in scenario["options"]}
        for row in failed[:_LISTED]:
            data = " ".join([row["generator"], *(f"{k}={row[k]}" for k in options if k in row)])
            lines.append(f"  {row['method']} on {data}, seed {row['seed']}: {row['note']}")
            lines.append(f"    log: {shown(out / row['log'])}")
        if len(failed) > _LISTED:
            lines.append(f"  ... and {len(failed) - _LISTED} more, listed in runs.csv")
        lines.append(f"To retry just these, run the same command with {retry}.")
    else:
        lines.append(f"All {len(rows)} fits are ok.")
    names = (name for rule in ("generate", "fit", "evaluate") for name in plan["jobs"][rule])
    if any(store.read(out / "jobs" / name).get("edited") for name in names):
        lines.append("Code was edited during the run. Run it again to redo the jobs concerned.")
    lines.append(f"Results: {shown(out / 'runs.csv')} and {shown(out / 'report.html')}")
    return "\n".join(lines), not failed
