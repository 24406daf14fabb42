"""The benchmarks' files: a row for each case, which says where and on what code it was measured."""

import argparse
import csv
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from score.bench.jobs import provenance
from score.writing.files import write_file

OUT = Path(__file__).resolve().parent.parent / "results" / "benchmark"
Row = dict[str, Any]


def choose(description: str | None, names: Sequence[str]) -> argparse.Namespace:
    """The command line. ``cases`` are the names to run."""
    parser = argparse.ArgumentParser(description=description, epilog=f"Cases: {', '.join(names)}")
    parser.add_argument("cases", nargs="*", metavar="CASE", help="default: all")
    parser.add_argument("--out", type=Path, default=OUT, metavar="DIR")
    parser.add_argument("--tiny", action="store_true", help="try the cases at toy sizes")
    args = parser.parse_args()
    if unknown := [name for name in args.cases if name not in names]:
        parser.error(f"no case is called {unknown[0]}")
    if args.tiny and args.out.resolve() == OUT:
        parser.error("--tiny needs --out, so that it replaces no real figure")
    args.cases = args.cases or list(names)
    return args


def keep(path: Path, names: Sequence[str], case: str, row: Row) -> None:
    """Put ``row`` in the place of the case's earlier one. Rows are in the order of ``names``."""
    hardware, software = provenance.hardware(), provenance.software()
    commit = (software["commit"] or "unknown")[:10] + ("+" if software["dirty"] else "")
    row = {key: float(f"{v:.4g}") if isinstance(v, float) else v for key, v in row.items()}
    row = {"case": case, **row, "commit": commit, "processor": hardware["processor"]}
    print(row, file=sys.stderr, flush=True)
    earlier = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    known = {each["case"]: each for each in csv.DictReader(earlier)} | {case: row}
    rows = [known[name] for name in names if name in known]
    fields = dict.fromkeys(key for each in rows for key in each)
    text = io.StringIO()
    ordered = sorted(fields, key=lambda key: key in ("commit", "processor"))
    writer = csv.DictWriter(text, ordered, lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    write_file(path, text.getvalue())
