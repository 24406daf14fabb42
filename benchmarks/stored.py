"""The benchmarks' files. Each row says on what code and machine it was measured.

A run replaces the rows of its own cases, and keeps the others.
"""

import argparse
import csv
import io
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from score.workflow import provenance
from score.writing.files import write_file

OUT = Path(__file__).resolve().parent.parent / "results" / "benchmark"
Row = dict[str, Any]
_ORIGIN = ("commit", "processor", "versions")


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
    args.cases, args.out = args.cases or list(names), args.out.resolve()
    return args


def read(path: Path) -> list[Row]:
    return [*csv.DictReader(path.read_text("utf-8").splitlines())] if path.exists() else []


def keep(path: Path, case: str, rows: Iterable[Row]) -> None:
    software = provenance.software()
    origin = {
        "commit": (software["commit"] or "unknown")[:7] + ("+" if software["dirty"] else ""),
        "processor": provenance.hardware()["processor"],
        "versions": ", ".join(map(" ".join, software["versions"].items())),
    }
    every = [row for row in read(path) if row["case"] != case]
    for row in rows:
        row = {key: f"{v:.4g}" if isinstance(v, float) else v for key, v in row.items()}
        print(case, row, file=sys.stderr, flush=True)
        every.append({"case": case} | origin | row)
    fields = sorted({key: None for row in every for key in row}, key=lambda key: key in _ORIGIN)
    text = io.StringIO()
    writer = csv.DictWriter(text, fields, lineterminator="\n")
    writer.writeheader()
    writer.writerows(every)
    write_file(path, text.getvalue())


def table(path: Path, cases: Iterable[str], columns: Mapping[str, str]) -> str:
    """In Markdown. ``columns`` gives the field under each heading."""

    def text(cell: str) -> str:
        try:
            return f"{float(cell):,.0f}" if float(cell) >= 100 else f"{float(cell):.3g}"
        except ValueError:
            return cell

    lines, rows = [["Case", *columns, "Measured on"], ["---"] * (len(columns) + 2)], read(path)
    for case in cases:
        found = [
            [
                *(text(r.get(key, "")) for key in columns.values()),
                f"{r['processor']}, {r['commit']}",
            ]
            for r in rows
            if r["case"] == case
        ]
        lines += [[f"`{case}`", *each] for each in found or [[""] * len(columns) + ["not run"]]]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
